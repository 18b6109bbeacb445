/* Sandboxes and replay debuggers have the CPU's counter fault when it is read. */
#include "preload/support/clock.h"

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

EXPORTED int prctl(int option, ...)
{
    unsigned long words[4];
    va_list arguments;

    va_start(arguments, option);
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        words[i] = va_arg(arguments, unsigned long);
    }
    va_end(arguments);
    if (option == PR_SET_TSC && (unsigned)words[0] == PR_TSC_SIGSEGV) {
        clock_forbid_counter();
    }
    return (int)syscall(SYS_prctl, option, words[0], words[1], words[2], words[3]);
}
