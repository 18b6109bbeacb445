/* What code that was compiled with -finstrument-functions calls. */
#include "preload/core/function_calls.h"
#include "preload/core/notes.h"
#include "preload/core/session.h"
#include "preload/support/libc.h"

#include <errno.h>
#include <unistd.h>

typedef void hook_function(void *function, void *return_address);

enum acquaintance {
    THREAD_UNMET,
    THREAD_BEING_MET,
    THREAD_MET,
};

EXPORTED hook_function __cyg_profile_func_enter;
EXPORTED hook_function __cyg_profile_func_exit;

/* libc's, which do nothing, or those of a tracing library that the program was linked with. */
static hook_function *next_enter;
static hook_function *next_exit;

static bool libc_has_started;
static THREAD_LOCAL enum acquaintance acquaintance;

/*
 * IFUNC resolvers and .preinit_array run before libc has started, and a library's resolvers even
 * before we are relocated. Until then, only this file's own static variables can be used.
 */
static COLD bool is_too_early(void)
{
    static const volatile void *volatile own_address = &own_address;

    if (own_address != &own_address || !__atomic_load_n(&environ, __ATOMIC_RELAXED)) {
        return true;
    }
    libc_has_started = true;
    return false;
}

/* The program may clear its environment before its first instrumented call. */
__attribute__((constructor)) static void note_start(void)
{
    libc_has_started = true;
}

static COLD void explain_lack_of_thread(void)
{
    NOTE_ONCE("some calls of instrumented functions are not counted: their thread was ending, or "
              "could not be measured");
}

/* Once for each thread: what it calls may be instrumented too, as a program's own malloc is. */
static COLD void meet_thread(void)
{
    int saved_errno = errno;

    acquaintance = THREAD_BEING_MET;
    if (!next_enter || !next_exit) {
        LOAD_FUNCTION(next_enter, RTLD_NEXT, "__cyg_profile_func_enter");
        LOAD_FUNCTION(next_exit, RTLD_NEXT, "__cyg_profile_func_exit");
    }
    session_thread();
    acquaintance = THREAD_MET;
    errno = saved_errno;
}

void __cyg_profile_func_enter(void *function, void *return_address)
{
    if (!libc_has_started && is_too_early()) {
        return;
    }
    if (acquaintance == THREAD_UNMET) {
        meet_thread();
    }
    if (current_thread && session_running) {
        function_calls_enter(current_thread, (uintptr_t)function, (uintptr_t)return_address,
                             MACHINE_FRAME());
    } else if (session_running && acquaintance == THREAD_MET) {
        explain_lack_of_thread();
    }
    if (next_enter) {
        next_enter(function, return_address);
    }
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
    if (!libc_has_started) {
        return;
    }
    if (current_thread && session_running) {
        function_calls_leave(current_thread, (uintptr_t)function, MACHINE_FRAME());
    }
    if (next_exit) {
        next_exit(function, return_address);
    }
}
