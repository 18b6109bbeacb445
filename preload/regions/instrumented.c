/* What code that was compiled with -finstrument-functions calls. */
#include "preload/core/function_calls.h"
#include "preload/core/session.h"
#include "preload/support/libc.h"

#include <errno.h>

typedef void hook_function(void *function, void *return_address);

EXPORTED hook_function __cyg_profile_func_enter;
EXPORTED hook_function __cyg_profile_func_exit;

/* libc's, which do nothing, or those of a tracing library that the program was linked with. */
static hook_function *next_enter;
static hook_function *next_exit;

/* Once for each thread: what it calls may be instrumented too, as a program's own malloc is. */
static COLD void meet_thread(void)
{
    int saved_errno = errno;

    if (!next_exit) {
        LOAD_FUNCTION(next_enter, RTLD_NEXT, "__cyg_profile_func_enter");
        LOAD_FUNCTION(next_exit, RTLD_NEXT, "__cyg_profile_func_exit");
    }
    session_thread();
    errno = saved_errno;
}

void __cyg_profile_func_enter(void *function, void *return_address)
{
    static THREAD_LOCAL bool is_met;

    if (!is_met) {
        is_met = true;
        meet_thread();
    }
    if (current_thread && session_running) {
        function_calls_enter(current_thread, (uintptr_t)function, (uintptr_t)return_address,
                             __builtin_frame_address(0));
    }
    if (next_enter) {
        next_enter(function, return_address);
    }
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
    if (current_thread && session_running) {
        function_calls_leave(current_thread, (uintptr_t)function, __builtin_frame_address(0));
    }
    if (next_exit) {
        next_exit(function, return_address);
    }
}
