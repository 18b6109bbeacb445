/* dlopen is left alone: it looks at its caller to expand $ORIGIN and to find the run path. */
#include "preload/state/module_records.h"
#include "preload/state/running_flag.h"
#include "preload/support/libc.h"
#include "preload/support/system.h"
#include "preload/thread/overhead.h"
#include "preload/thread/thread_state.h"
#include "preload/unwind/modules.h"

/* The page faults and other events of copying a file are ours, not the program's. */
static void run_uncounted(void (*action)(void))
{
    if (!session_running) {
        return;
    }
    int saved_errno = errno;
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    struct thread_state *thread = current_thread && !current_thread->busy ? current_thread : NULL;
    uint64_t events[RECORDING_MAX_EVENTS];

    if (thread) {
        thread_read_events(thread, events);
    }
    action();
    if (thread) {
        overhead_discount_since(thread, events);
    }
    system_change_signal_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}

EXPORTED int dlclose(void *handle)
{
    modules_begin_unload();
    run_uncounted(module_records_before_unload);
    int result = libc()->dlclose(handle);
    run_uncounted(module_records_after_unload);
    modules_end_unload();
    return result;
}
