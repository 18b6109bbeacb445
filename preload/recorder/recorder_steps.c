#include "preload/recorder/recorder_steps.h"

#include "preload/output/outputs.h"
#include "preload/thread/overhead.h"

#include <string.h>

struct slow_work {
    struct thread_state *thread;
    void (*action)(void *argument);
    void *argument;
};

static void work_uncounted(void *argument)
{
    const struct slow_work *work = argument;
    uint64_t events[RECORDING_MAX_EVENTS];
    uint64_t start_ticks = clock_ticks();

    thread_read_events(work->thread, events);
    if (!work->thread->is_in_incidental_call && !work->thread->is_rehearsing) {
        outputs_require_report();
    }
    work->action(work->argument);
    overhead_discount_since(work->thread, events);
    excuse_function_since(work->thread, start_ticks);
}

COLD void recorder_work_aside(struct thread_state *thread, void (*action)(void *), void *argument)
{
    int saved_errno = errno;
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);

    /* No sample needs its stack while the thread is busy. */
    thread_call_on_own_stack(thread, work_uncounted, &(struct slow_work){thread, action, argument});
    system_change_signal_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}

static void map_counters(void *counters)
{
    counter_set_map(counters);
}

uint64_t recorder_read_events_slowly(struct thread_state *thread, enum call_kind kind,
                                     enum call_edge edge, uint64_t now_ticks, uint64_t *events)
{
    bool is_in_function = thread->calls.functions.count > 0;
    uint64_t charged_until_ticks = thread->calls.charged_until_ticks;

    if (UNLIKELY(thread->counters.mapping == MAPPING_WANTED && edge == CALL_BEGINS)) {
        recorder_work_aside(thread, map_counters, &thread->counters);
    }
    uint64_t start_ticks = is_in_function && edge == CALL_ENDS ? clock_ticks() : now_ticks;
    overhead_read_events(thread, kind, edge, start_ticks, events);
    if (edge == CALL_ENDS && !is_in_function) {
        return now_ticks;
    }
    uint64_t end_ticks = clock_ticks();
    thread->calls.charged_until_ticks = charged_until_ticks + (end_ticks - start_ticks);
    return end_ticks;
}

void recorder_finish_search(struct call_search *search)
{
    struct thread_state *thread = search->thread;

    if (search->path) {
        search->call =
            call_tree_add_call(thread, search->path, innermost_region(thread), search->operation);
    }
    if (search->call == 0) {
        __atomic_fetch_add(&recording->lost_calls, 1, __ATOMIC_RELAXED);
    }
}

static void search_slowly(void *argument)
{
    struct call_search *search = argument;
    struct thread_state *thread = search->thread;
    struct memo_start start = search->start;

    if (search->path == 0) {
        walk_from_frame(&thread->walk, start.frame, thread->stack, start.epoch);
        search->path = call_tree_add_walk(thread, false);
        memo_store(&thread->memo, start, &thread->walk, search->path);
    }
    recorder_finish_search(search);
    /* Its first use may fault, which must not happen after the call's events have been read. */
    memset(&thread->open[thread->open_count], 0, sizeof thread->open[0]);
}

COLD record_ref recorder_find_call_slowly(struct thread_state *thread,
                                          const struct operation *operation,
                                          struct memo_start start, record_ref path)
{
    struct call_search search = {
        .thread = thread, .operation = operation, .start = start, .path = path};

    recorder_work_aside(thread, search_slowly, &search);
    return search.call;
}
