#include "preload/gpu/interval_set.h"

#include "preload/support/system.h"

#include <string.h>

struct interval_entry {
    struct interval bounds;
    /* 0 unless it was merged from several. */
    uint64_t gaps_ns;
    /* Of the earliest interval in it. */
    uint64_t tag;
};

static struct interval_entry *first_at_back(const struct interval_set *set)
{
    return &set->entries[INTERVAL_SET_CAPACITY - set->back_count];
}

static uint32_t count_of(const struct interval_set *set)
{
    return set->front_count + set->back_count;
}

static const struct interval_entry *entry_at(const struct interval_set *set, uint32_t position)
{
    return position < set->front_count ? &set->entries[position]
                                       : first_at_back(set) + (position - set->front_count);
}

/* Leaves at the front what ends no later than the time. Records come in runs, so this is short. */
static void move_gap(struct interval_set *set, uint64_t time_ns)
{
    while (set->front_count > 0 && set->entries[set->front_count - 1].bounds.end_ns > time_ns) {
        set->back_count++;
        *first_at_back(set) = set->entries[--set->front_count];
    }
    while (set->back_count > 0 && first_at_back(set)->bounds.end_ns <= time_ns) {
        set->entries[set->front_count++] = *first_at_back(set);
        set->back_count--;
    }
}

static COLD void merge_older_half(struct interval_set *set)
{
    const size_t half = INTERVAL_SET_CAPACITY / 2;
    struct interval_entry *entries = set->entries;

    for (size_t i = 0; i < half; i += 2) {
        struct interval_entry one = entries[i];
        struct interval_entry next = entries[i + 1];
        entries[i / 2] = (struct interval_entry){
            .bounds = interval_hull(one.bounds, next.bounds),
            .gaps_ns = one.gaps_ns + (next.bounds.start_ns - one.bounds.end_ns) + next.gaps_ns,
            .tag = one.tag,
        };
    }
    memmove(&entries[half / 2], &entries[half], half * sizeof *entries);
    set->front_count = (uint32_t)(half / 2 + half);
    set->back_count = 0;
}

/* Where a merged entry's gaps lie is forgotten, so they are taken to be spread evenly. */
static uint64_t gaps_within(struct interval_set *set, const struct interval_entry *entry,
                            uint64_t overlap_ns)
{
    if (entry->gaps_ns == 0 || overlap_ns == interval_ns(entry->bounds)) {
        return entry->gaps_ns;
    }
    uint64_t most_ns = entry->gaps_ns < overlap_ns ? entry->gaps_ns : overlap_ns;
    double ns = (double)entry->gaps_ns * (double)overlap_ns / (double)interval_ns(entry->bounds);

    set->doubt_ns += most_ns;
    return ns < (double)most_ns ? (uint64_t)ns : most_ns;
}

static void cut_off(struct interval *interval, struct interval covered)
{
    if (covered.start_ns <= interval->start_ns) {
        interval->start_ns = covered.end_ns < interval->end_ns ? covered.end_ns : interval->end_ns;
    } else if (covered.end_ns >= interval->end_ns) {
        interval->end_ns = covered.start_ns;
    }
}

uint64_t interval_set_add(struct interval_set *set, struct interval *interval, uint64_t tag)
{
    const struct interval added = *interval;
    struct interval_entry joined = {.bounds = added, .tag = tag};
    uint64_t new_ns = interval_ns(added);

    if (new_ns == 0) {
        return 0;
    }
    if (!set->entries &&
        !(set->entries = system_allocate(INTERVAL_SET_CAPACITY * sizeof *set->entries))) {
        set->doubt_ns += new_ns;
        return new_ns;
    }
    if (count_of(set) == INTERVAL_SET_CAPACITY) {
        merge_older_half(set);
    }
    move_gap(set, added.start_ns);
    for (; set->back_count > 0 && first_at_back(set)->bounds.start_ns < added.end_ns;
         set->back_count--) {
        const struct interval_entry *entry = first_at_back(set);
        uint64_t overlap_ns = interval_overlap_ns(added, entry->bounds);
        uint64_t filled_ns = gaps_within(set, entry, overlap_ns);
        new_ns -= overlap_ns - filled_ns;
        joined.tag = entry->bounds.start_ns <= joined.bounds.start_ns ? entry->tag : joined.tag;
        joined.bounds = interval_hull(joined.bounds, entry->bounds);
        joined.gaps_ns += entry->gaps_ns - filled_ns;
        if (entry->gaps_ns == 0) {
            cut_off(interval, entry->bounds);
        }
    }
    set->entries[set->front_count++] = joined;
    set->covered_ns += new_ns;
    return new_ns;
}

uint64_t interval_set_merge_horizon(const struct interval_set *set)
{
    return count_of(set) == INTERVAL_SET_CAPACITY
               ? set->entries[INTERVAL_SET_CAPACITY / 2].bounds.start_ns
               : 0;
}

void interval_set_visit_gaps(const struct interval_set *set, struct interval ends,
                             void (*visit)(void *context, struct interval_gap gap), void *context)
{
    uint32_t low = 1;

    for (uint32_t high = count_of(set); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (entry_at(set, middle)->bounds.start_ns <= ends.start_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < count_of(set) && entry_at(set, low)->bounds.start_ns <= ends.end_ns; low++) {
        const struct interval_entry *next = entry_at(set, low);
        struct interval time = {entry_at(set, low - 1)->bounds.end_ns, next->bounds.start_ns};
        if (interval_ns(time) > 0) {
            visit(context, (struct interval_gap){time, next->tag});
        }
    }
}

void interval_set_copy(struct interval_set *copy, const struct interval_set *set)
{
    *copy = (struct interval_set){.covered_ns = set->covered_ns, .doubt_ns = set->doubt_ns};
    if (set->entries &&
        !(copy->entries = system_allocate(INTERVAL_SET_CAPACITY * sizeof *set->entries))) {
        copy->doubt_ns += set->covered_ns;
        return;
    }
    for (; copy->front_count < count_of(set); copy->front_count++) {
        copy->entries[copy->front_count] = *entry_at(set, copy->front_count);
    }
}

void interval_set_free(struct interval_set *set)
{
    if (set->entries) {
        system_free(set->entries, INTERVAL_SET_CAPACITY * sizeof *set->entries);
    }
    *set = (struct interval_set){0};
}
