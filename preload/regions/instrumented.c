/* What code that was compiled with -finstrument-functions calls. */
#include "preload/recorder/calibration.h"
#include "preload/recorder/function_calls.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"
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

/* Inline, so that the frame is the hook's own. */
static inline __attribute__((always_inline)) void enter(void *function, void *return_address,
                                                        hook_function *next)
{
    if (current_thread && session_running) {
        function_calls_enter(current_thread, (uintptr_t)function, (uintptr_t)return_address,
                             MACHINE_FRAME());
    } else if (session_running && acquaintance == THREAD_MET) {
        explain_lack_of_thread();
    }
    if (next) {
        next(function, return_address);
    }
}

static inline __attribute__((always_inline)) void leave(void *function, void *return_address,
                                                        hook_function *next)
{
    if (current_thread && session_running) {
        function_calls_leave(current_thread, (uintptr_t)function, MACHINE_FRAME());
    }
    if (next) {
        next(function, return_address);
    }
}

void __cyg_profile_func_enter(void *function, void *return_address)
{
    if (!libc_has_started && is_too_early()) {
        return;
    }
    if (acquaintance == THREAD_UNMET) {
        meet_thread();
    }
    enter(function, return_address, next_enter);
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
    if (libc_has_started) {
        leave(function, return_address, next_exit);
    }
}

static void ignore(void *function, void *return_address)
{
    (void)function;
    (void)return_address;
}

/* The hooks as they cost, but without telling another tracer of a call that is not the program's.
 */
static hook_function *volatile next_in_rehearsal = ignore;

static __attribute__((noinline)) void enter_in_rehearsal(void *function, void *return_address)
{
    enter(function, return_address, next_in_rehearsal);
}

static __attribute__((noinline)) void leave_in_rehearsal(void *function, void *return_address)
{
    leave(function, return_address, next_in_rehearsal);
}

static void make_empty_call(void)
{
    enter_in_rehearsal((void *)(uintptr_t)make_empty_call, __builtin_return_address(0));
    leave_in_rehearsal((void *)(uintptr_t)make_empty_call, __builtin_return_address(0));
    /* A tail call would cost less than a program's call does. */
    __asm__ __volatile__("");
}

__attribute__((constructor)) static void measure_overhead(void)
{
    if (session_start()) {
        calibrate(CALL_FUNCTION, make_empty_call);
    }
}
