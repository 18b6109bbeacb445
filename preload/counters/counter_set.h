/*
 * One thread's running counters for the events of a plan. They only ever count up: an event whose
 * group is off stands still. All of this is safe in signal handlers.
 *
 * A checked reading makes sure that the descriptor is still ours, and asks getrusage for the page
 * faults inside system calls. A thread whose calls are frequent trusts such a check for a short
 * while, and meanwhile reads with no system call where the kernel allows it.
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

struct counter_set {
    /* Until then readings are not checked. The first is 0 unless the ring is all there is to read.
     */
    uint64_t ring_suffices_until_ticks;
    uint64_t trusted_until_ticks;
    uint64_t trusted_ticks;
    /* So many readings by calls are still to be checked, however close together they come. */
    uint32_t checks_owed;
    /* A reading has been checked since its user last cleared this. */
    bool was_checked;
    /* For measuring what an unchecked reading costs. */
    bool never_checks;
    enum mapping_state mapping;
    /* Of the checked readings by calls, those in a row that came soon after the one before. */
    uint32_t frequent_checks;
    uint64_t checked_at_ticks;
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
    /* The same, as a measured call begins or ends. It alone may go unchecked, and it alone
     * goes through PAPI's event sets. */
    READER_CALL,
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

/* READER_CALL by one load, for a plan whose only event is page faults. False if that won't do. */
static inline bool counter_set_read_ring(struct counter_set *set, uint64_t now_ticks,
                                         uint64_t *faults)
{
    if (now_ticks >= set->ring_suffices_until_ticks) {
        return false;
    }
    *faults = mapped_counters_faults(&set->mapped) + set->completions[0].offset;
    set->completions[0].latest = *faults;
    return true;
}

#endif
