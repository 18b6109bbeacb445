/*
 * The events of a run, and what counts each: counters that PAPI chose, else those of perf's names,
 * else getrusage. Made by one thread; a finished plan is read-only and shared by all.
 */
#ifndef PRELOAD_COUNTERS_PLAN_H
#define PRELOAD_COUNTERS_PLAN_H

#include "include/recording_format.h"
#include "preload/counters/encoding.h"
#include "preload/counters/event_names.h"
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
    enum counter_source source;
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
};

/* Zeroed is empty. */
struct counter_plan {
    struct planned_event events[RECORDING_MAX_EVENTS];
    int event_count;
    struct perf_event_attr counters[PLAN_MAX_COUNTERS];
    int counter_count;

    /* The rest is made by grouping_finish. With several groups, they take turns. */
    int group_count;
    int slot_count;
    slot_mask perf_slots;
    slot_mask usage_slots;
    /* Those of page faults, of which our own bookkeeping leaves none in the counts. */
    slot_mask fault_slots;
    bool needs_cpu_time;
    struct planned_group groups[PLAN_MAX_GROUPS];
};

/* `library` is a path, "none", or NULL to search. Returns NULL, or why there is no PAPI. */
const char *plan_load_papi(const char *library);

/* NULL if it has no event of that name. */
struct planned_event *plan_find(struct counter_plan *plan, const char *name);
/* The same for one of perf's generic events, under whichever of its names. */
struct planned_event *plan_find_generic(struct counter_plan *plan, const char *name);
/* Those of cycles, instructions and task-clock that it has do not count towards the limit. */
bool plan_has_room(struct counter_plan *plan);
/* Tries the event alone, under its spelling. The plan must have room. */
struct planned_event *plan_add(struct counter_plan *plan, const char *name, const char *spelling,
                               enum event_role role);

bool plan_counts_faults(const struct planned_event *event);
counter_mask plan_counters_of(const struct planned_event *event);
/* Adds getrusage's figures to the slots that it fills. */
void plan_add_usage(const struct counter_plan *plan, const uint64_t fields[USAGE_FIELD_COUNT],
                    uint64_t *values);
const char *plan_source_name(enum counter_source source);

#endif
