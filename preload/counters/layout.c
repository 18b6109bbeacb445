#include "preload/counters/layout.h"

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

static void give_slot(struct counter_plan *plan, struct planned_event *event)
{
    event->slot = plan->slot_count++;
    plan->fault_slots |= plan_counts_faults(event) ? MASK_BIT(event->slot) : 0;
    if (event->source == SOURCE_USAGE) {
        plan->usage_slots |= MASK_BIT(event->slot);
        plan->needs_cpu_time |= event->generic.usage == USAGE_CPU_NS;
    } else {
        plan->perf_slots |= MASK_BIT(event->slot);
    }
}

static void add_shares(const struct counter_plan *plan, int number, struct planned_group *group)
{
    int position = group->counter_count - 1;

    for (int i = 0; i < plan->event_count; i++) {
        const struct planned_event *event = &plan->events[i];
        for (int term = 0; is_in_group(event, number) && term < event->term_count; term++) {
            if (event->counters[term] == group->counters[position]) {
                group->shares[group->share_count++] =
                    (struct counter_share){position, event->slot, event->factors[term]};
            }
        }
    }
}

static void add_group(struct counter_plan *plan, int number)
{
    struct planned_group *group = &plan->groups[plan->group_count];
    int ordered[PLAN_MAX_COUNTERS];
    counter_mask counters = 0;

    for (int i = 0; i < plan->event_count; i++) {
        counters |= is_in_group(&plan->events[i], number) ? plan_counters_of(&plan->events[i]) : 0;
    }
    int count = layout_order(plan, counters, ordered);
    for (int i = 0; i < count; i++) {
        group->counters[group->counter_count++] = ordered[i];
        add_shares(plan, number, group);
    }
    plan->group_count += count > 0;
}

void layout_make(struct counter_plan *plan, int pass)
{
    int last_group = 1;

    for (int i = 0; i < plan->event_count; i++) {
        struct planned_event *event = &plan->events[i];
        if (event->source != SOURCE_NONE && (pass == 0 || is_in_group(event, pass))) {
            give_slot(plan, event);
        }
        last_group = event->group > last_group ? event->group : last_group;
    }
    if (pass > 0) {
        add_group(plan, pass);
        return;
    }
    for (int number = 1; number <= last_group; number++) {
        add_group(plan, number);
    }
}
