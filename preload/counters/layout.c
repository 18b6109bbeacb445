#include "preload/counters/layout.h"

#include "preload/counters/papi_sets.h"

#include <string.h>

/* A hardware counter leads, since the leader decides which PMU schedules the group. */
int layout_order(const struct counter_plan *plan, counter_mask counters,
                 int ordered[PLAN_MAX_COUNTERS])
{
    int count = 0;

    for (int software = 0; software <= 1; software++) {
        for (int i = 0; i < plan->counter_count; i++) {
            if ((counters & MASK_BIT(i)) &&
                (plan->counters[i].type == PERF_TYPE_SOFTWARE) == software) {
                ordered[count++] = i;
            }
        }
    }
    return count;
}

static bool is_in_group(const struct planned_event *event, int group)
{
    return event->group == 0 || event->group == group;
}

static bool uses_hardware(const struct counter_plan *plan, const struct planned_event *event)
{
    bool found = false;

    for (int term = 0; term < event->term_count; term++) {
        found |= plan->counters[event->counters[term]].type != PERF_TYPE_SOFTWARE;
    }
    return found;
}

static void give_slot(struct counter_plan *plan, struct planned_event *event)
{
    event->slot = plan->slot_count++;
    plan->usage_of_slot[event->slot] = event->generic.usage;
    if (event->source == SOURCE_USAGE) {
        plan->usage_slots |= MASK_BIT(event->slot);
        plan->needs_cpu_time |= event->generic.usage == USAGE_CPU_NS;
    } else {
        if (usage_is_faults(event->generic.usage) && !event->names_modes) {
            plan->completed_slots |= MASK_BIT(event->slot);
        }
        plan->perf_slots |= MASK_BIT(event->slot);
        plan->hardware_slots |= uses_hardware(plan, event) ? MASK_BIT(event->slot) : 0;
    }
}

static bool has_slot_among(const struct planned_event *event, slot_mask slots)
{
    return event->slot >= 0 && (slots & MASK_BIT(event->slot));
}

static slot_mask slots_of_group(const struct counter_plan *plan, int number)
{
    slot_mask slots = 0;

    for (int i = 0; i < plan->event_count; i++) {
        const struct planned_event *event = &plan->events[i];
        if (has_slot_among(event, plan->perf_slots) && is_in_group(event, number)) {
            slots |= MASK_BIT(event->slot);
        }
    }
    return slots;
}

static counter_mask counters_of_slots(const struct counter_plan *plan, slot_mask slots)
{
    counter_mask counters = 0;

    for (int i = 0; i < plan->event_count; i++) {
        counters |=
            has_slot_among(&plan->events[i], slots) ? plan_counters_of(&plan->events[i]) : 0;
    }
    return counters;
}

static void add_shares(const struct counter_plan *plan, slot_mask slots, int position,
                       struct planned_group *group)
{
    for (int i = 0; i < plan->event_count; i++) {
        const struct planned_event *event = &plan->events[i];
        for (int term = 0; has_slot_among(event, slots) && term < event->term_count; term++) {
            if (event->counters[term] == group->counters[position]) {
                group->shares[group->share_count++] =
                    (struct counter_share){position, event->slot, event->factors[term]};
            }
        }
    }
}

/* PAPI opens a counter twice if it knows it by two names. Only the first adds to the slots. */
static void share_out(const struct counter_plan *plan, slot_mask slots, struct planned_group *group)
{
    counter_mask shared = 0;

    for (int position = 0; position < group->counter_count; position++) {
        if (!(shared & MASK_BIT(group->counters[position]))) {
            add_shares(plan, slots, position, group);
        }
        shared |= MASK_BIT(group->counters[position]);
    }
}

static bool has_same_terms(const struct planned_event *one, const struct planned_event *other)
{
    size_t count = (size_t)one->term_count;

    return one->term_count == other->term_count &&
           memcmp(one->counters, other->counters, count * sizeof one->counters[0]) == 0 &&
           memcmp(one->factors, other->factors, count * sizeof one->factors[0]) == 0;
}

static void add_members(const struct counter_plan *plan, slot_mask slots,
                        struct planned_group *group)
{
    for (int i = 0; i < plan->event_count; i++) {
        const struct planned_event *event = &plan->events[i];
        int member = 0;
        if (!has_slot_among(event, slots)) {
            continue;
        }
        while (member < group->member_count && !has_same_terms(group->members[member], event)) {
            member++;
        }
        if (member == group->member_count) {
            group->members[group->member_count++] = event;
        }
        group->member_shares[group->member_share_count++] =
            (struct counter_share){member, event->slot, 1};
    }
}

/* Puts the group's counters in the order in which PAPI opens them. False if it opens others. */
static bool order_as_event_set(const struct counter_plan *plan, slot_mask slots,
                               struct planned_group *group)
{
    struct perf_event_attr opened[GROUP_MAX_COUNTERS];
    counter_mask found = 0;

    add_members(plan, slots & plan->hardware_slots, group);
    add_members(plan, slots & ~plan->hardware_slots, group);
    group->counter_count = papi_sets_try(group, opened);
    for (int position = 0; position < group->counter_count; position++) {
        int counter = 0;
        while (counter < plan->counter_count &&
               !encoding_is_same_counter(&plan->counters[counter], &opened[position])) {
            counter++;
        }
        if (counter == plan->counter_count) {
            return false;
        }
        group->counters[position] = counter;
        found |= MASK_BIT(counter);
    }
    return found == counters_of_slots(plan, slots);
}

static void fill_group(const struct counter_plan *plan, slot_mask slots,
                       struct planned_group *group)
{
    group->counter_count = layout_order(plan, counters_of_slots(plan, slots), group->counters);
    share_out(plan, slots, group);
}

static void add_group(struct counter_plan *plan, int number)
{
    slot_mask slots = slots_of_group(plan, number);

    if (slots == 0) {
        return;
    }
    struct planned_group *group = &plan->groups[plan->group_count++];
    plan->uses_event_sets = plan->uses_event_sets && order_as_event_set(plan, slots, group);
    if (plan->uses_event_sets) {
        share_out(plan, slots, group);
    } else {
        fill_group(plan, slots, group);
    }
}

void layout_make(struct counter_plan *plan, int pass)
{
    int last_group = 1;

    for (int i = 0; i < plan->event_count; i++) {
        struct planned_event *event = &plan->events[i];
        if (event->source != SOURCE_NONE && !plan_is_process_wide(event) &&
            (pass == 0 || is_in_group(event, pass))) {
            give_slot(plan, event);
        }
        last_group = event->group > last_group ? event->group : last_group;
    }
    /* getrusage alone is then enough, until the thread's calls are frequent enough for a ring. */
    if (plan->perf_slots == plan->completed_slots && !plan->uses_event_sets) {
        plan->perf_slots = 0;
    }
    for (int number = 1; number <= last_group || number <= pass; number++) {
        if (pass == 0 || pass == number) {
            add_group(plan, number);
        }
    }
    if (plan->hardware_slots != 0) {
        plan->spare_slots = slots_of_group(plan, 0) & ~plan->hardware_slots;
        fill_group(plan, plan->spare_slots, &plan->spare);
    }
}
