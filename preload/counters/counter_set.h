/*
 * One thread's running counters for the events of a plan. They only ever count up: an event whose
 * group is off stands still. All of this is safe in signal handlers.
 *
 * A full check makes sure that the descriptor is still ours, and is then trusted for a short while.
 * Only getrusage sees page faults inside system calls, so a reading also asks that, unless it comes
 * too soon after the last for there to have been one. A thread whose calls are frequent makes its
 * other readings with no system call, where the kernel allows it.
 */
#ifndef PRELOAD_COUNTERS_COUNTER_SET_H
#define PRELOAD_COUNTERS_COUNTER_SET_H

#include "preload/counters/mapped_counters.h"
#include "preload/counters/papi_sets.h"
#include "preload/counters/plan.h"
#include "preload/counters/usage_source.h"

enum mapping_state {
    MAPPING_NOT_WANTED,
    /* Calls have become frequent, so it is time for counter_set_map. */
    MAPPING_WANTED,
    MAPPING_MADE,
    MAPPING_IMPOSSIBLE,
};

enum reading_check {
    CHECK_NONE,
    CHECK_USAGE,
    CHECK_FULL,
    CHECK_COUNT,
};

struct counter_set {
    /* Until then readings get no full check. The first is 0 unless the ring is all there is to
     * read.
     */
    uint64_t ring_suffices_until_ticks;
    uint64_t trusted_until_ticks;
    uint64_t trusted_ticks;
    /* No fault had been missed by then, and none can be within `brief_ticks` of it. */
    uint64_t complete_at_ticks;
    uint64_t brief_ticks;
    /* So many readings by API calls are still to be as exact as those of other calls. */
    uint32_t exact_readings_owed;
    /* That of the latest reading. */
    enum reading_check last_check;
    /* For measuring what readings cost: they all get this check. */
    bool is_check_forced;
    enum reading_check forced_check;
    enum mapping_state mapping;
    /* How many readings by calls in a row came within the trusted time of the one before. */
    uint32_t frequent_readings;
    uint64_t called_at_ticks;
    /* There is a counter of page faults, and the offsets below are for it. */
    bool has_offsets;
    /* For each completed slot: what to add to its counter, and its latest value. */
    struct completion {
        uint64_t offset;
        uint64_t latest;
    } completions[RECORDING_MAX_EVENTS];
    struct mapped_counters mapped;

    const struct counter_plan *plan;
    /* Slots whose source has failed. Their values mean nothing. */
    slot_mask broken_slots;
    /* Once there are any: the cause and the remedy. */
    const char *failure;
    struct usage_thread thread;
    /* The group that is on, and what the others have added to each slot. */
    int current;
    uint64_t resting[RECORDING_MAX_EVENTS];
    struct perf_group groups[PLAN_MAX_GROUPS];
    struct perf_group spare;
    struct papi_sets event_sets;
};

enum counter_reader {
    READER_OTHER_THREAD,
    READER_OWN_THREAD,
    /* The same, as a call begins or ends. Only these go unchecked, or through PAPI's event sets. */
    READER_CALL,
    /*
     * A launch takes a few microseconds, and seldom faults inside a system call. So it asks
     * getrusage only at full checks, or for a while after one of them has found such faults.
     */
    READER_API_CALL,
};

/* These are for the thread that is counted. Groups count from 0 here. */
void counter_set_open(struct counter_set *set, const struct counter_plan *plan, int first_group);
void counter_set_switch(struct counter_set *set, int group);
/* Makes unchecked readings free of system calls, if that is possible; or undoes it. */
void counter_set_map(struct counter_set *set);
void counter_set_unmap(struct counter_set *set);
/* Gives up all perf events that have no spare counter. */
void counter_set_lose_groups(struct counter_set *set, const char *failure);
void counter_set_close(struct counter_set *set);
/* For the child of a fork, which has neither the parent's descriptors nor its mappings. */
void counter_set_abandon(struct counter_set *set);
void counter_set_forget_mappings(struct counter_set *set);

/* Fills one value for each slot of the plan. */
void counter_set_read(struct counter_set *set, enum counter_reader reader, uint64_t now_ticks,
                      uint64_t *values);
/* The same from any thread, but with 0 for what getrusage counts or completes. */
void counter_set_read_groups(struct counter_set *set, uint64_t *values);

static inline bool counter_set_is_brief(const struct counter_set *set, uint64_t now_ticks)
{
    return (int64_t)(now_ticks - set->complete_at_ticks) < (int64_t)set->brief_ticks;
}

/* A call's reading by one load, for a plan whose only event is page faults. False if that won't do.
 */
static inline bool counter_set_read_ring(struct counter_set *set, enum counter_reader reader,
                                         uint64_t now_ticks, uint64_t *faults)
{
    if (now_ticks >= set->ring_suffices_until_ticks) {
        return false;
    }
    if (counter_set_is_brief(set, now_ticks)) {
        set->complete_at_ticks = now_ticks;
    } else if (reader != READER_API_CALL || set->exact_readings_owed > 0) {
        return false;
    }
    *faults = mapped_counters_faults(&set->mapped) + set->completions[0].offset;
    set->completions[0].latest = *faults;
    return true;
}

#endif
