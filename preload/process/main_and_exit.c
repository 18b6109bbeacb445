/* The beginning of the program, and its ways of ending. */
#include "preload/output/ending.h"
#include "preload/process/environment.h"
#include "preload/recorder/calibration.h"
#include "preload/recorder/recorder.h"
#include "preload/session/session.h"
#include "preload/support/libc.h"

#include <errno.h>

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
