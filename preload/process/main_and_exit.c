/* The beginning of the program, and its ways of ending. */
#include "preload/output/ending.h"
#include "preload/recorder/calibration.h"
#include "preload/recorder/recorder.h"
#include "preload/session/session.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

static size_t count_variables(char *const *list)
{
    size_t count = 0;

    while (list[count]) {
        count++;
    }
    return count;
}

static const ElfW(auxv_t) * find_auxiliary_vector(char **original)
{
    char **word = original + count_variables(original);

    /* Each unsetenv leaves one more. */
    while (!*word) {
        word++;
    }
    return (const void *)word;
}

static void append_auxiliary_vector(char **original, size_t count)
{
    const ElfW(auxv_t) *vector = find_auxiliary_vector(original);
    size_t list_bytes = (count + 1) * sizeof *environ;
    size_t vector_bytes = sizeof *vector;

    for (size_t i = 0; vector[i].a_type != AT_NULL; i++) {
        vector_bytes += sizeof *vector;
    }
    char **list = system_allocate(list_bytes + vector_bytes);
    if (list) {
        memcpy(list, environ, list_bytes);
        memcpy(list + count + 1, vector, vector_bytes);
        environ = list;
    }
}

/* The kernel's variables lie at the top of the stack, above any that were set since. */
static void put_highest_last(size_t count)
{
    size_t highest = 0;

    for (size_t i = 1; i < count; i++) {
        if ((uintptr_t)environ[i] > (uintptr_t)environ[highest]) {
            highest = i;
        }
    }
    char *variable = environ[highest];
    memmove(environ + highest, environ + highest + 1, (count - highest - 1) * sizeof *environ);
    environ[count - 1] = variable;
}

/*
 * Hides what setenv has done to the layout of the list that the kernel made. Programs look for the
 * auxiliary vector after it, and overwrite everything up to its last variable to set their title.
 */
static void environment_restore_layout(char **original)
{
    size_t count = environ ? count_variables(environ) : 0;

    if (count == 0) {
        return;
    }
    if (environ != original) {
        append_auxiliary_vector(original, count);
    }
    put_highest_last(count);
}

static main_function *programs_main;
static THREAD_LOCAL int quick_exit_status;

static void finish_at_quick_exit(void)
{
    session_finish(quick_exit_status);
}

__attribute__((constructor)) static void start_shim(void)
{
    if (session_start()) {
        at_quick_exit(finish_at_quick_exit);
        calibrate_common_kinds();
    }
    FOR_EACH_RUNTIME (runtime) {
        session_start_runtime(runtime);
    }
}

static void before_exit(int status)
{
    session_end_main();
    ending_before_exit(status);
}

static int measured_main(int argc, char **argv, char **environment)
{
    int saved_errno = errno;
    struct thread_state *thread = session_thread();

    if (thread) {
        recorder_begin_main(thread, (uintptr_t)programs_main);
    }
    errno = saved_errno;
    int status = programs_main(argc, argv, environment);
    before_exit(status);
    return status;
}

EXPORTED int __libc_start_main(main_function *main, int argc, char **argv, main_function *init,
                               void (*fini)(void), void (*loader_fini)(void), void *stack_end)
{
    programs_main = main;
    environment_restore_layout(argv + argc + 1);
    return libc()->__libc_start_main(measured_main, argc, argv, init, fini, loader_fini, stack_end);
}

EXPORTED void exit(int status)
{
    before_exit(status);
    libc()->exit(status);
    __builtin_unreachable();
}

EXPORTED void quick_exit(int status)
{
    static atomic_flag is_called = ATOMIC_FLAG_INIT;

    quick_exit_status = status;
    session_end_main();
    /* The handler is the first caller's; with none left, libc would end the process at once. */
    if (atomic_flag_test_and_set(&is_called)) {
        session_finish(status);
    }
    libc()->quick_exit(status);
    __builtin_unreachable();
}

EXPORTED void _exit(int status)
{
    session_finish(status);
    libc()->_exit(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}
