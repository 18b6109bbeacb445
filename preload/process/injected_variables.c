/* The variables by which runtimes find us give way to the program's own defaults for them. */
#include "preload/output/reporter.h"
#include "preload/state/runtime.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"

#include <string.h>

static bool holds_only_us(const char *name)
{
    FOR_EACH_RUNTIME (runtime) {
        if (name && runtime->variable && strcmp(name, runtime->variable) == 0) {
            const char *value = libc()->getenv(name);
            return value && value[0] != '\0' && strcmp(value, reporter_library_path()) == 0;
        }
    }
    return false;
}

/* libc's header promises a name, but its setenv answers NULL with EINVAL. */
EXPORTED int set_variable(const char *name, const char *value, int replace) __asm__("setenv");

int set_variable(const char *name, const char *value, int replace)
{
    return libc()->setenv(name, value, replace || holds_only_us(name));
}
