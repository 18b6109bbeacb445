#include "preload/recorder/regions.h"

#include "preload/recorder/busy.h"
#include "preload/state/notes.h"

enum {
    /* main has a place too. */
    DEEPEST_LEVEL = MAX_OPEN_REGIONS + 1,
    NOT_OPEN = -1,
};

void region_begin(struct thread_state *thread, const char *name, uint64_t token, const void *caller)
{
    struct operation region = region_named(name);
    struct call_origin origin = {.caller = caller};

    if (thread_is_busy(thread)) {
        busy_explain_missed_call();
        return;
    }
    start_being_busy(thread);
    if (thread->open_count >= DEEPEST_LEVEL) {
        NOTE_ONCE("regions nested deeper than %d are not measured; is a profshim_end() missing?",
                  MAX_OPEN_REGIONS);
        thread->unrecorded_regions += !region_token_is_unique(token);
    } else {
        record_ref call = find_call(thread, &region, origin, MACHINE_FRAME());
        thread->open[thread->open_count].token = token;
        open_call(thread, call, CALL_REGION);
    }
    stop_being_busy(thread);
}

/* Those beneath main or an API call are out of reach. */
static ALWAYS_INLINE int level_of(const struct thread_state *thread, uint64_t token)
{
    for (uint32_t level = thread->open_count;
         level-- > 0 && thread->open[level].kind == CALL_REGION;) {
        if (thread->open[level].token == token) {
            return (int)level;
        }
    }
    return NOT_OPEN;
}

void regions_leave_to_others(struct thread_state *thread)
{
    if (thread_is_busy(thread)) {
        return;
    }
    start_being_busy(thread);
    region_ends_leave_to_others(thread);
    stop_being_busy(thread);
}

static COLD void explain_stray_end(uint64_t token)
{
    if (token == REGION_TOKEN_HEADER) {
        NOTE_ONCE("a profshim_end() had no region to end and was ignored; end a region in the "
                  "thread that began it");
    } else {
        NOTE_ONCE("an nvtxRangePop had no range to end and was ignored; pop a range in the thread "
                  "and domain that pushed it");
    }
}

void region_end(struct thread_state *thread, uint64_t token)
{
    bool is_unique = region_token_is_unique(token);

    if (thread_is_busy(thread)) {
        return;
    }
    start_being_busy(thread);
    int level = level_of(thread, token);
    bool may_be_unrecorded = level == NOT_OPEN || thread->open_count >= DEEPEST_LEVEL;
    if (thread->unrecorded_regions > 0 && may_be_unrecorded && !is_unique) {
        thread->unrecorded_regions--;
    } else if (level != NOT_OPEN) {
        close_region(thread, (uint32_t)level, clock_ticks());
    } else if (is_unique) {
        region_ends_elsewhere(thread, token);
    } else {
        explain_stray_end(token);
    }
    stop_being_busy(thread);
}
