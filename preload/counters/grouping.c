#include "preload/counters/grouping.h"

#include "preload/counters/layout.h"
#include "preload/counters/sources.h"

#include <stdio.h>

struct grouper {
    struct counter_plan *plan;
    /* In every group. */
    counter_mask common;
    counter_mask groups[PLAN_MAX_GROUPS];
    int group_count;
};

/* Opening is not enough: the watchdog, or another program, may hold one of the counters. */
static bool fits(const struct counter_plan *plan, counter_mask counters)
{
    int ordered[PLAN_MAX_COUNTERS];
    int count = layout_order(plan, counters, ordered);
    struct perf_group trial = {0};
    struct group_reading reading;
    bool works = true;

    for (int i = 0; works && i < count; i++) {
        works = perf_group_add(&trial, &plan->counters[ordered[i]]) == 0;
    }
    works = works && perf_group_switch(&trial, true) && perf_group_read(&trial, true, &reading);
    perf_group_close(&trial);
    return works;
}

static counter_mask counters_in_use(const struct counter_plan *plan, bool software_only)
{
    counter_mask counters = 0;

    for (int i = 0; i < plan->event_count; i++) {
        counters |= plan_counters_of(&plan->events[i]);
    }
    for (int i = 0; software_only && i < plan->counter_count; i++) {
        counters &= plan->counters[i].type == PERF_TYPE_SOFTWARE ? counters : ~MASK_BIT(i);
    }
    return counters;
}

/* The plan's event that means the same, or else a new one. */
static struct planned_event *need_event(struct counter_plan *plan, const char *name)
{
    struct planned_event *known = plan_find_generic(plan, name);

    return known ? known : sources_add_event(plan, name, name, EVENT_INPUT);
}

static bool leaves_room(const struct counter_plan *plan, counter_mask common)
{
    for (int i = 0; i < plan->event_count; i++) {
        counter_mask own = plan_counters_of(&plan->events[i]);
        if (own != 0 && !fits(plan, common | own) && fits(plan, own)) {
            return false;
        }
    }
    return fits(plan, common);
}

/* Cycles and instructions go into every group, as far as they leave room for the others. */
static struct planned_event *choose_whole(struct grouper *grouper)
{
    struct counter_plan *plan = grouper->plan;
    struct planned_event *cycles = need_event(plan, "cycles");
    counter_mask instructions = plan_counters_of(need_event(plan, "instructions"));

    grouper->common = counters_in_use(plan, true) | plan_counters_of(cycles);
    if (cycles->term_count > 0 && leaves_room(plan, grouper->common | instructions)) {
        grouper->common |= instructions;
        return cycles;
    }
    if (cycles->term_count > 0 && leaves_room(plan, grouper->common)) {
        return cycles;
    }
    struct planned_event *clock = need_event(plan, "task-clock");
    grouper->common = counters_in_use(plan, true);
    return clock;
}

static bool is_unplaced(const struct grouper *grouper, const struct planned_event *event)
{
    return event->group == 0 && (plan_counters_of(event) & ~grouper->common) != 0;
}

/* `group` counts from 1, and may be the next new one. */
static bool try_group(struct grouper *grouper, int group, event_bundle bundle)
{
    struct counter_plan *plan = grouper->plan;

    if (group > PLAN_MAX_GROUPS) {
        return false;
    }
    counter_mask counters = grouper->common | grouper->groups[group - 1];
    for (event_bundle rest = bundle; rest != 0; rest &= rest - 1) {
        counters |= plan_counters_of(&plan->events[__builtin_ctzll(rest)]);
    }
    if (!fits(plan, counters)) {
        return false;
    }
    for (event_bundle rest = bundle; rest != 0; rest &= rest - 1) {
        plan->events[__builtin_ctzll(rest)].group = group;
    }
    grouper->groups[group - 1] = counters;
    grouper->group_count = group > grouper->group_count ? group : grouper->group_count;
    return true;
}

static bool place_together(struct grouper *grouper, event_bundle bundle, int preferred_group)
{
    bool placed = preferred_group > 0 && try_group(grouper, preferred_group, bundle);

    for (int group = 1, last = grouper->group_count + 1; !placed && group <= last; group++) {
        placed = group != preferred_group && try_group(grouper, group, bundle);
    }
    return placed;
}

static void refuse(struct planned_event *event, const char *reason)
{
    event->source = SOURCE_NONE;
    event->term_count = 0;
    event->refusal = reason;
}

static void place_bundle(struct grouper *grouper, event_bundle bundle)
{
    struct planned_event *events = grouper->plan->events;
    event_bundle unplaced = 0;
    int home = 0;

    for (; bundle != 0; bundle &= bundle - 1) {
        int position = __builtin_ctzll(bundle);
        unplaced |= is_unplaced(grouper, &events[position]) ? MASK_BIT(position) : 0;
        home = events[position].group > 0 ? events[position].group : home;
    }
    if (unplaced == 0 || place_together(grouper, unplaced, home)) {
        return;
    }
    for (; unplaced != 0; unplaced &= unplaced - 1) {
        int position = __builtin_ctzll(unplaced);
        if (!place_together(grouper, MASK_BIT(position), home)) {
            refuse(&events[position],
                   grouper->group_count == PLAN_MAX_GROUPS
                       ? "too many groups of events; count it in another run"
                       : "no counter is free for it; is another profiler running?");
        }
    }
}

static void add_basis(struct counter_plan *plan, const struct planned_event *whole, int group)
{
    struct planned_event *basis = &plan->events[plan->event_count++];

    *basis = *whole;
    snprintf(basis->name, sizeof basis->name, "[basis of group %d]", group);
    basis->role = EVENT_BASIS;
    basis->group = group;
    basis->is_whole = false;
}

static void split(struct grouper *grouper, const event_bundle *bundles, int bundle_count, int pass)
{
    struct counter_plan *plan = grouper->plan;
    struct planned_event *whole = choose_whole(grouper);

    for (int i = 0; i < bundle_count; i++) {
        place_bundle(grouper, bundles[i]);
    }
    for (int i = 0; i < plan->event_count; i++) {
        place_bundle(grouper, MASK_BIT(i));
    }
    /* What did not fit was refused, and the rest needs no turns after all. */
    if (grouper->group_count <= 1) {
        for (int i = 0; i < plan->event_count; i++) {
            plan->events[i].group = 0;
        }
        return;
    }
    whole->is_whole = true;
    for (int group = 1; pass == 0 && group <= grouper->group_count; group++) {
        add_basis(plan, whole, group);
    }
}

void grouping_finish(struct counter_plan *plan, const event_bundle *bundles, int bundle_count,
                     int pass)
{
    struct grouper grouper = {.plan = plan};
    counter_mask all = counters_in_use(plan, false);

    if (all != counters_in_use(plan, true) && !fits(plan, all)) {
        split(&grouper, bundles, bundle_count, pass);
    }
    layout_make(plan, pass);
}
