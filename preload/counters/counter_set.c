#include "preload/counters/counter_set.h"

#include "preload/support/clock.h"

#define NOT_KEPT "a thread could not open or keep its counters; "
#define NOT_OPENED NOT_KEPT "raise `ulimit -n`, or ask for fewer events"
#define LOST NOT_KEPT "did the program or another profiler take them?"
#define WITH_GAPS                                                                                  \
    "a thread ran on a kind of core that does not count them; keep it on the others with "         \
    "`taskset -c $(cat /sys/devices/cpu_core/cpus)`"

enum {
    /* Less than a program needs to close its descriptors and to open files up to our numbers. */
    TRUSTED_NS = 100 * 1000,
    /* Less than a system call with a page fault takes. */
    BRIEF_NS = 400,
    /* After so many readings in a row within the trusted time, a thread's calls count as frequent.
     */
    FREQUENT_READINGS = 64,
    /* Where there was one fault inside a system call, more tend to follow. */
    EXACT_READINGS_AT_FIRST = 256,
    EXACT_READINGS_AFTER_UNSEEN_FAULTS = 4096,
    /* The ring makes each fault a tenth slower, so it goes after so many between two checks. */
    MANY_FAULTS = 4096,
};

static bool has_working(const struct counter_set *set, slot_mask slots)
{
    return slots != 0 && (set->broken_slots & slots) == 0;
}

static COLD void give_up(struct counter_set *set, slot_mask slots, const char *failure)
{
    set->failure = failure;
    __atomic_fetch_or(&set->broken_slots, slots, __ATOMIC_RELEASE);
}

COLD void counter_set_lose_groups(struct counter_set *set, const char *failure)
{
    slot_mask kept = set->spare.count > 0 ? set->plan->spare_slots : 0;

    give_up(set, set->plan->perf_slots & ~kept, failure);
}

/* With a sign of -1, takes the counts away instead. */
static inline __attribute__((always_inline)) void add_shares(const struct counter_share *shares,
                                                             int share_count, int64_t sign,
                                                             const uint64_t *counts,
                                                             uint64_t *values)
{
    for (int i = 0; i < share_count; i++) {
        const struct counter_share *share = &shares[i];
        values[share->slot] += (uint64_t)(sign * share->factor) * counts[share->position];
    }
}

static inline __attribute__((always_inline)) void
add_group(struct counter_set *set, int number, int64_t sign, bool checks, uint64_t *values)
{
    const struct planned_group *group = &set->plan->groups[number];
    struct group_reading reading;

    if (!has_working(set, set->plan->perf_slots)) {
        return;
    }
    if (!perf_group_read(&set->groups[number], checks, &reading)) {
        counter_set_lose_groups(set, LOST);
    } else if (perf_group_has_gaps(&reading)) {
        counter_set_lose_groups(set, WITH_GAPS);
    } else {
        add_shares(group->shares, group->share_count, sign, reading.values, values);
    }
}

static __attribute__((noinline)) void add_event_set(struct counter_set *set, bool checks,
                                                    uint64_t *values)
{
    const struct planned_group *group = &set->plan->groups[set->current];
    uint64_t counts[RECORDING_MAX_EVENTS];

    if (!has_working(set, set->plan->perf_slots)) {
        return;
    }
    enum group_state state =
        papi_sets_read(&set->event_sets, set->current, &set->groups[set->current], checks, counts);
    if (state == GROUP_COUNTS) {
        add_shares(group->member_shares, group->member_share_count, 1, counts, values);
    } else {
        counter_set_lose_groups(set, state == GROUP_HAS_GAPS ? WITH_GAPS : LOST);
    }
}

static bool open_group(const struct counter_plan *plan, const struct planned_group *planned,
                       struct perf_group *group)
{
    bool opened = true;

    for (int i = 0; opened && i < planned->counter_count; i++) {
        opened = perf_group_add(group, &plan->counters[planned->counters[i]]) == 0;
    }
    return opened;
}

static bool open_groups(struct counter_set *set)
{
    const struct counter_plan *plan = set->plan;
    bool opened = !plan->uses_event_sets || papi_sets_open(&set->event_sets, plan, set->groups);

    for (int number = 0; opened && number < plan->group_count; number++) {
        if (!plan->uses_event_sets) {
            opened = open_group(plan, &plan->groups[number], &set->groups[number]);
        } else if (number != set->current) {
            /* It ran for a moment when PAPI started it. */
            add_group(set, number, 1, true, set->resting);
        }
    }
    return opened;
}

static void close_groups(struct counter_set *set)
{
    papi_sets_discard(&set->event_sets);
    for (int number = 0; number < set->plan->group_count; number++) {
        perf_group_close(&set->groups[number]);
    }
}

void counter_set_open(struct counter_set *set, const struct counter_plan *plan, int first_group)
{
    double ns_per_tick = clock_ns_per_tick();

    *set = (struct counter_set){
        .plan = plan,
        .thread = usage_source_this_thread(),
        .current = first_group,
        .trusted_ticks = (uint64_t)(TRUSTED_NS / ns_per_tick),
        .brief_ticks = (uint64_t)(BRIEF_NS / ns_per_tick),
        .exact_readings_owed = EXACT_READINGS_AT_FIRST,
    };
    if (plan->group_count == 0) {
        return;
    }
    bool has_spare = plan->spare_slots != 0 && open_group(plan, &plan->spare, &set->spare);
    bool has_groups = open_groups(set);
    /* The spare starts first, so that changing over to it cannot make a count go back. */
    if (!has_spare || !perf_group_switch(&set->spare, true)) {
        perf_group_close(&set->spare);
    }
    if (!has_groups || !perf_group_switch(&set->groups[first_group], true)) {
        counter_set_lose_groups(set, NOT_OPENED);
        close_groups(set);
    }
}

static void distrust(struct counter_set *set)
{
    set->ring_suffices_until_ticks = 0;
    set->trusted_until_ticks = 0;
}

/* The counter that the completions are added to changes, so they have to be found again. */
static void change_mapping(struct counter_set *set, enum mapping_state mapping)
{
    distrust(set);
    set->mapping = mapping;
    set->frequent_readings = 0;
    set->has_offsets = false;
}

static bool can_map(const struct counter_plan *plan)
{
    bool can = !plan->uses_event_sets && plan->group_count <= 1 && plan->usage_slots == 0;

    for (int slot = 0; can && slot < plan->slot_count; slot++) {
        can = plan->completed_slots & MASK_BIT(slot) ? plan->usage_of_slot[slot] == USAGE_FAULTS
                                                     : plan->hardware_slots & MASK_BIT(slot);
    }
    return can;
}

void counter_set_map(struct counter_set *set)
{
    const struct counter_plan *plan = set->plan;
    const struct perf_event_attr *counters[GROUP_MAX_COUNTERS];
    uint64_t values[RECORDING_MAX_EVENTS];

    for (int i = 0; i < set->groups[0].count; i++) {
        counters[i] = &plan->counters[plan->groups[0].counters[i]];
    }
    bool is_mapped =
        can_map(plan) && set->broken_slots == 0 &&
        mapped_counters_open(&set->mapped, &set->groups[0], counters, plan->completed_slots != 0);
    change_mapping(set, is_mapped ? MAPPING_MADE : MAPPING_IMPOSSIBLE);
    counter_set_read(set, READER_OWN_THREAD, clock_ticks(), values);
}

void counter_set_unmap(struct counter_set *set)
{
    change_mapping(set, MAPPING_NOT_WANTED);
    mapped_counters_close(&set->mapped);
}

void counter_set_close(struct counter_set *set)
{
    counter_set_unmap(set);
    close_groups(set);
    perf_group_close(&set->spare);
}

void counter_set_forget_mappings(struct counter_set *set)
{
    change_mapping(set, MAPPING_IMPOSSIBLE);
    mapped_counters_blank(&set->mapped);
}

void counter_set_abandon(struct counter_set *set)
{
    papi_sets_discard(&set->event_sets);
}

static COLD void read_spare(struct counter_set *set, uint64_t *values)
{
    const struct counter_plan *plan = set->plan;
    struct group_reading reading;

    if (has_working(set, plan->perf_slots) || !has_working(set, plan->spare_slots)) {
        return;
    }
    if (!perf_group_read(&set->spare, true, &reading)) {
        give_up(set, plan->spare_slots, LOST);
        return;
    }
    for (slot_mask slots = plan->spare_slots; slots != 0; slots &= slots - 1) {
        values[__builtin_ctzll(slots)] = 0;
    }
    add_shares(plan->spare.shares, plan->spare.share_count, 1, reading.values, values);
}

void counter_set_switch(struct counter_set *set, int group)
{
    if (group == set->current || !has_working(set, set->plan->perf_slots)) {
        return;
    }
    /* Each is read while it is off, so that nothing falls between the two. */
    add_group(set, group, -1, true, set->resting);
    if (!perf_group_switch(&set->groups[set->current], false) ||
        !perf_group_switch(&set->groups[group], true)) {
        counter_set_lose_groups(set, LOST);
    }
    add_group(set, set->current, 1, true, set->resting);
    set->current = group;
}

void counter_set_read_groups(struct counter_set *set, uint64_t *values)
{
    for (int slot = 0; slot < set->plan->slot_count; slot++) {
        values[slot] = 0;
    }
    for (int number = 0; number < set->plan->group_count; number++) {
        add_group(set, number, 1, true, values);
    }
    if (set->broken_slots != 0) {
        read_spare(set, values);
    }
    for (slot_mask slots = set->plan->completed_slots; slots != 0; slots &= slots - 1) {
        values[__builtin_ctzll(slots)] = 0;
    }
}

static bool read_usage(struct counter_set *set, bool is_own_thread,
                       uint64_t fields[USAGE_FIELD_COUNT])
{
    const struct counter_plan *plan = set->plan;
    slot_mask slots = plan->usage_slots | plan->completed_slots;

    if ((slots & ~set->broken_slots) == 0) {
        return false;
    }
    if (!usage_source_read(set->thread, is_own_thread, plan->needs_cpu_time, fields)) {
        give_up(set, slots, "a thread's usage could not be read from /proc");
        return false;
    }
    return true;
}

static bool add_mapped(struct counter_set *set, uint64_t *values)
{
    const struct planned_group *group = &set->plan->groups[0];
    uint64_t counts[GROUP_MAX_COUNTERS];

    if (set->mapping != MAPPING_MADE || !mapped_counters_read(&set->mapped, counts)) {
        return false;
    }
    add_shares(group->shares, group->share_count, 1, counts, values);
    return true;
}

static inline __attribute__((always_inline)) void
read_counters(struct counter_set *set, enum counter_reader reader, bool checks, uint64_t *values)
{
    for (int slot = 0; slot < set->plan->slot_count; slot++) {
        values[slot] = set->resting[slot];
    }
    if (UNLIKELY(set->plan->uses_event_sets && reader != READER_OWN_THREAD)) {
        add_event_set(set, checks, values);
    } else if (checks || !add_mapped(set, values)) {
        add_group(set, set->current, 1, checks, values);
    }
    if (set->broken_slots != 0) {
        read_spare(set, values);
    }
}

/* `usage` is NULL unless getrusage was asked. Returns the most faults that a slot has gained. */
static uint64_t complete_faults(struct counter_set *set, const uint64_t *usage, uint64_t *values)
{
    uint64_t most_gained = 0;

    for (slot_mask slots = set->plan->completed_slots; slots != 0; slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);
        struct completion *completion = &set->completions[slot];
        uint64_t counted =
            set->mapped.fault_ring ? mapped_counters_faults(&set->mapped) : values[slot];
        uint64_t value = counted + completion->offset;
        if (usage) {
            /* A counter also counts faults that end in a signal, and so may have run ahead. */
            uint64_t total = usage[set->plan->usage_of_slot[slot]];
            total = total > completion->latest ? total : completion->latest;
            if (total != value && set->has_offsets) {
                set->exact_readings_owed = EXACT_READINGS_AFTER_UNSEEN_FAULTS;
            }
            value = total;
            completion->offset = total - counted;
        }
        most_gained =
            value - completion->latest > most_gained ? value - completion->latest : most_gained;
        completion->latest = value;
        values[slot] = value;
    }
    return most_gained;
}

static void renew_trust(struct counter_set *set, uint64_t now_ticks)
{
    set->has_offsets = set->plan->perf_slots != 0 || set->mapping == MAPPING_MADE;
    distrust(set);
    if (set->has_offsets && set->broken_slots == 0) {
        set->trusted_until_ticks = now_ticks + set->trusted_ticks;
        if (set->mapped.fault_ring && set->plan->slot_count == 1) {
            set->ring_suffices_until_ticks = set->trusted_until_ticks;
        }
    }
}

static void note_call(struct counter_set *set, enum counter_reader reader, uint64_t now_ticks)
{
    bool is_soon = now_ticks - set->called_at_ticks < set->trusted_ticks;

    set->exact_readings_owed -= reader == READER_API_CALL && set->exact_readings_owed > 0;
    set->frequent_readings = is_soon ? set->frequent_readings + 1 : 0;
    set->called_at_ticks = now_ticks;
    /* In this order, frequent calls take the steps that were measured at start-up. */
    if (set->mapping == MAPPING_NOT_WANTED && set->frequent_readings >= FREQUENT_READINGS) {
        set->mapping = MAPPING_WANTED;
    }
}

static enum reading_check choose_check(const struct counter_set *set, enum counter_reader reader,
                                       uint64_t now_ticks)
{
    bool is_exact = reader == READER_CALL || set->exact_readings_owed > 0;
    bool may_have_missed = set->plan->completed_slots != 0 && !counter_set_is_brief(set, now_ticks);
    enum reading_check check = is_exact && may_have_missed ? CHECK_USAGE : CHECK_NONE;

    if (reader == READER_OWN_THREAD || now_ticks >= set->trusted_until_ticks) {
        check = CHECK_FULL;
    }
    return set->is_check_forced ? set->forced_check : check;
}

static __attribute__((noinline)) void read_other_thread(struct counter_set *set, uint64_t *values)
{
    uint64_t usage[USAGE_FIELD_COUNT];

    counter_set_read_groups(set, values);
    if (read_usage(set, false, usage)) {
        plan_add_usage(set->plan, usage, values);
    }
}

void counter_set_read(struct counter_set *set, enum counter_reader reader, uint64_t now_ticks,
                      uint64_t *values)
{
    if (UNLIKELY(reader == READER_OTHER_THREAD)) {
        read_other_thread(set, values);
        return;
    }
    uint64_t usage[USAGE_FIELD_COUNT];
    enum reading_check check = choose_check(set, reader, now_ticks);

    read_counters(set, reader, check == CHECK_FULL, values);
    bool has_usage =
        (check != CHECK_NONE || set->plan->usage_slots != 0) && read_usage(set, true, usage);
    for (slot_mask slots = has_usage ? set->plan->usage_slots : 0; slots != 0; slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);
        values[slot] = usage[set->plan->usage_of_slot[slot]];
    }
    uint64_t new_faults = complete_faults(set, has_usage ? usage : NULL, values);
    uint64_t unasked_ticks =
        counter_set_is_brief(set, now_ticks) ? now_ticks : set->complete_at_ticks;
    /* Asking takes about as long as the brief time itself. */
    set->complete_at_ticks = has_usage ? clock_ticks() : unasked_ticks;
    set->last_check = check;
    if (check == CHECK_FULL) {
        renew_trust(set, now_ticks);
    }
    if (reader != READER_OWN_THREAD) {
        note_call(set, reader, now_ticks);
    }
    if (UNLIKELY(new_faults > MANY_FAULTS && set->mapped.fault_ring)) {
        counter_set_unmap(set);
    }
}
