#include "preload/counters/plan.h"

#include <stdio.h>
#include <string.h>

const char *plan_load_papi(const char *library, papi_component_filter *is_wanted)
{
    return library && strcmp(library, "none") == 0 ? "it is turned off"
                                                   : papi_library_load(library, is_wanted);
}

const char *plan_use_event_sets(struct counter_plan *plan)
{
    const char *failure = papi_library_component_failure(PAPI_CPU_COMPONENT);

    plan->uses_event_sets = failure == NULL;
    return failure;
}

/* -1 when the plan is full. */
static int number_counter(struct counter_plan *plan, const struct perf_event_attr *counter)
{
    for (int i = 0; i < plan->counter_count; i++) {
        if (encoding_is_same_counter(&plan->counters[i], counter)) {
            return i;
        }
    }
    if (plan->counter_count == PLAN_MAX_COUNTERS) {
        return -1;
    }
    plan->counters[plan->counter_count] = *counter;
    return plan->counter_count++;
}

void plan_add_terms(struct counter_plan *plan, struct planned_event *event,
                    const struct encoding *encoding)
{
    for (int i = 0; i < encoding->term_count; i++) {
        event->counters[i] = number_counter(plan, &encoding->counters[i]);
        event->factors[i] = encoding->factors[i];
        if (event->counters[i] < 0) {
            event->source = SOURCE_NONE;
            event->refusal = "too many counters; count it in another run";
            return;
        }
    }
    event->term_count = encoding->term_count;
}

struct planned_event *plan_find(struct counter_plan *plan, const char *name)
{
    for (int i = 0; i < plan->event_count; i++) {
        if (strncmp(plan->events[i].name, name, EVENT_NAME_BYTES - 1) == 0) {
            return &plan->events[i];
        }
    }
    return NULL;
}

struct planned_event *plan_find_generic(struct counter_plan *plan, const char *name)
{
    for (int i = 0; i < plan->event_count; i++) {
        const char *generic_name = plan->events[i].generic.name;
        if (generic_name && strcmp(generic_name, name) == 0) {
            return &plan->events[i];
        }
    }
    return NULL;
}

bool plan_has_room(struct counter_plan *plan)
{
    int exempt = (plan_find_generic(plan, "cycles") != NULL) +
                 (plan_find_generic(plan, "instructions") != NULL) +
                 (plan_find_generic(plan, "task-clock") != NULL);

    return plan->event_count - exempt < PLAN_MAX_EVENTS;
}

bool plan_is_process_wide(const struct planned_event *event)
{
    return event->scope != EVENT_SCOPE_THREAD;
}

counter_mask plan_counters_of(const struct planned_event *event)
{
    counter_mask counters = 0;

    for (int i = 0; i < event->term_count; i++) {
        counters |= MASK_BIT(event->counters[i]);
    }
    return counters;
}

void plan_add_usage(const struct counter_plan *plan, const uint64_t fields[USAGE_FIELD_COUNT],
                    uint64_t *values)
{
    for (slot_mask slots = plan->usage_slots | plan->completed_slots; slots != 0;
         slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);
        values[slot] += fields[plan->usage_of_slot[slot]];
    }
}

static const char *papi_source_name(const struct counter_plan *plan,
                                    const struct planned_event *event)
{
    static char name[64];
    const char *const details[] = {
        [EVENT_SCOPE_THREAD] = plan->uses_event_sets ? " event sets" : "",
        [EVENT_SCOPE_PROCESS] = " for the whole process",
        [EVENT_SCOPE_NODE] = " for the whole node",
    };

    snprintf(name, sizeof name, "%s%s", papi_library_name(), details[event->scope]);
    return name;
}

const char *plan_source_name(const struct counter_plan *plan, const struct planned_event *event)
{
    switch (event->source) {
    case SOURCE_PAPI:
        return papi_source_name(plan, event);
    case SOURCE_PERF:
        return "perf_event_open";
    case SOURCE_USAGE:
        return "getrusage";
    default:
        return NULL;
    }
}
