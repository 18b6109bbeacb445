#include "preload/counters/counter_set.h"

#include "preload/support/system.h"

#define NOT_KEPT "a thread could not open or keep its counters; "
#define NOT_OPENED NOT_KEPT "raise `ulimit -n`, or ask for fewer events"
#define LOST NOT_KEPT "did the program or another profiler take them?"
#define WITH_GAPS                                                                                  \
    "a thread ran on a kind of core that does not count them; keep it on the others with "         \
    "`taskset -c $(cat /sys/devices/cpu_core/cpus)`"

static bool has_working(const struct counter_set *set, slot_mask slots)
{
    return slots != 0 && (set->broken_slots & slots) == 0;
}

COLD void counter_set_give_up(struct counter_set *set, slot_mask slots, const char *failure)
{
    set->failure = failure;
    __atomic_fetch_or(&set->broken_slots, slots, __ATOMIC_RELEASE);
}

static bool open_groups(struct counter_set *set)
{
    const struct counter_plan *plan = set->plan;
    bool opened = true;

    for (int number = 0; number < plan->group_count; number++) {
        const struct planned_group *group = &plan->groups[number];
        for (int i = 0; opened && i < group->counter_count; i++) {
            opened = perf_group_add(&set->groups[number], &plan->counters[group->counters[i]]) == 0;
        }
    }
    return opened;
}

void counter_set_open(struct counter_set *set, const struct counter_plan *plan, int first_group)
{
    *set = (struct counter_set){
        .plan = plan,
        .thread = usage_source_this_thread(),
        .current = first_group,
    };
    if (plan->group_count > 0 &&
        !(open_groups(set) && perf_group_switch(&set->groups[first_group], true))) {
        counter_set_give_up(set, plan->perf_slots, NOT_OPENED);
        counter_set_close(set);
    }
}

void counter_set_close(struct counter_set *set)
{
    for (int number = 0; number < set->plan->group_count; number++) {
        perf_group_close(&set->groups[number]);
    }
}

/* With a sign of -1, takes the group's counts away instead. */
static inline __attribute__((always_inline)) void add_group(struct counter_set *set, int number,
                                                            int64_t sign, uint64_t *values)
{
    const struct planned_group *group = &set->plan->groups[number];
    struct group_reading reading;

    if (!has_working(set, set->plan->perf_slots)) {
        return;
    }
    if (!perf_group_read(&set->groups[number], &reading)) {
        counter_set_give_up(set, set->plan->perf_slots, LOST);
        return;
    }
    if (perf_group_has_gaps(&reading)) {
        counter_set_give_up(set, set->plan->perf_slots, WITH_GAPS);
        return;
    }
    for (int i = 0; i < group->share_count; i++) {
        const struct counter_share *share = &group->shares[i];
        values[share->slot] += (uint64_t)(sign * share->factor) * reading.values[share->position];
    }
}

void counter_set_switch(struct counter_set *set, int group)
{
    if (group == set->current || !has_working(set, set->plan->perf_slots)) {
        return;
    }
    /* Each is read while it is off, so that nothing falls between the two. */
    add_group(set, group, -1, set->resting);
    if (!perf_group_switch(&set->groups[set->current], false) ||
        !perf_group_switch(&set->groups[group], true)) {
        counter_set_give_up(set, set->plan->perf_slots, LOST);
    }
    add_group(set, set->current, 1, set->resting);
    set->current = group;
}

void counter_set_read_groups(struct counter_set *set, uint64_t *values)
{
    for (int slot = 0; slot < set->plan->slot_count; slot++) {
        values[slot] = 0;
    }
    for (int number = 0; number < set->plan->group_count; number++) {
        add_group(set, number, 1, values);
    }
}

static void read_usage(struct counter_set *set, bool is_own_thread, uint64_t *values)
{
    uint64_t fields[USAGE_FIELD_COUNT];

    if (usage_source_read(set->thread, is_own_thread, set->plan->needs_cpu_time, fields)) {
        plan_add_usage(set->plan, fields, values);
    } else {
        counter_set_give_up(set, set->plan->usage_slots,
                            "a thread's usage could not be read from /proc");
    }
}

void counter_set_read(struct counter_set *set, bool is_own_thread, uint64_t *values)
{
    if (is_own_thread) {
        for (int slot = 0; slot < set->plan->slot_count; slot++) {
            values[slot] = set->resting[slot];
        }
        add_group(set, set->current, 1, values);
    } else {
        counter_set_read_groups(set, values);
    }
    if (has_working(set, set->plan->usage_slots)) {
        read_usage(set, is_own_thread, values);
    }
}
