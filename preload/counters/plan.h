/*
 * The events of a run, and what counts each: counters that PAPI chose, else those of perf's names,
 * else getrusage. Made by one thread; a finished plan is read-only and shared by all.
 */
#ifndef PRELOAD_COUNTERS_PLAN_H
#define PRELOAD_COUNTERS_PLAN_H

#include "include/recording_format.h"
#include "preload/counters/encoding.h"
#include "preload/counters/event_names.h"
#include "preload/counters/papi_components.h"
#include "preload/counters/papi_library.h"
#include "preload/counters/perf_group.h"

enum {
    EVENT_NAME_BYTES = 160,
    PLAN_MAX_GROUPS = 16,
    /* The rest is for each group's basis, and for cycles, instructions and task-clock. */
    PLAN_MAX_EVENTS = RECORDING_MAX_EVENTS - PLAN_MAX_GROUPS - 3,
    PLAN_MAX_COUNTERS = 64,
    GROUP_MAX_SHARES = MAX_TERMS * RECORDING_MAX_EVENTS,
};

/* A bit for each of the plan's counters, or for each slot. */
typedef uint64_t counter_mask;
typedef uint64_t slot_mask;
#define MASK_BIT(position) ((uint64_t)1 << (position))

enum counter_source {
    SOURCE_NONE,
    SOURCE_PAPI,
    SOURCE_PERF,
    SOURCE_USAGE,
};

struct planned_event {
    char name[EVENT_NAME_BYTES];
    enum event_role role;
    struct generic_event generic;
    /* Its name ends in modes, such as `:u`. */
    bool names_modes;
    enum counter_source source;
    /* With SOURCE_PAPI: what to call it there. */
    char papi_name[EVENT_NAME_BYTES + sizeof "perf:::u=1:k=1"];
    /* Beyond a thread, it has no terms and no slot, and either a component or an encoding. */
    enum event_scope scope;
    const struct papi_component *component;
    struct encoding uncore;
    /* With SOURCE_NONE: the cause and the remedy. */
    const char *refusal;
    int term_count;
    int counters[MAX_TERMS];
    int64_t factors[MAX_TERMS];
    /* These two are as in record_event. */
    int group;
    bool is_whole;
    /* Its place in every array of counts, or -1. */
    int slot;
};

/* What one counter of a group adds to one slot. */
struct counter_share {
    int position;
    int slot;
    int64_t factor;
};

struct planned_group {
    int counter_count;
    int counters[PLAN_MAX_COUNTERS];
    int share_count;
    struct counter_share shares[GROUP_MAX_SHARES];

    /* With event sets: the events in this group's set, and what their counts add to the slots. */
    int member_count;
    const struct planned_event *members[RECORDING_MAX_EVENTS];
    int member_share_count;
    struct counter_share member_shares[RECORDING_MAX_EVENTS];
};

/* Zeroed is empty. */
struct counter_plan {
    /* Calls are counted through PAPI's own event sets. */
    bool uses_event_sets;
    struct planned_event events[RECORDING_MAX_EVENTS];
    int event_count;
    struct perf_event_attr counters[PLAN_MAX_COUNTERS];
    int counter_count;

    /* The rest is made by grouping_finish. With several groups, they take turns. */
    int group_count;
    int slot_count;
    slot_mask perf_slots;
    /* Those of them that use the PMU. */
    slot_mask hardware_slots;
    slot_mask usage_slots;
    /*
     * Those of page faults that a counter counts. It sees only user mode's, so getrusage completes
     * it with the faults inside system calls.
     */
    slot_mask completed_slots;
    /* What each slot counts, if getrusage or the thread's clock can tell. */
    enum usage_field usage_of_slot[RECORDING_MAX_EVENTS];
    bool needs_cpu_time;
    struct planned_group groups[PLAN_MAX_GROUPS];
    /*
     * Software counters stop with the group that they share with hardware ones. These copies run
     * by themselves, and are read only once that group is lost.
     */
    struct planned_group spare;
    slot_mask spare_slots;
};

/* `library` is a path, "none", or NULL to search. Returns NULL, or why there is no PAPI. */
const char *plan_load_papi(const char *library, papi_component_filter *is_wanted);
/* Comes before any event is added. Returns NULL, or why the loaded PAPI cannot count CPU events. */
const char *plan_use_event_sets(struct counter_plan *plan);

/* NULL if it has no event of that name. */
struct planned_event *plan_find(struct counter_plan *plan, const char *name);
/* The same for one of perf's generic events, under whichever of its names. */
struct planned_event *plan_find_generic(struct counter_plan *plan, const char *name);
/* Those of cycles, instructions and task-clock that it has do not count towards the limit. */
bool plan_has_room(struct counter_plan *plan);
/* Gives the event the counters that each thread is to open for it, or refuses it. */
void plan_add_terms(struct counter_plan *plan, struct planned_event *event,
                    const struct encoding *encoding);

bool plan_is_process_wide(const struct planned_event *event);
counter_mask plan_counters_of(const struct planned_event *event);
/* Adds getrusage's figures to the slots that it fills or completes. */
void plan_add_usage(const struct counter_plan *plan, const uint64_t fields[USAGE_FIELD_COUNT],
                    uint64_t *values);
/* NULL if nothing counts it. The text lasts until the next call. */
const char *plan_source_name(const struct counter_plan *plan, const struct planned_event *event);

#endif
