/*
 * The union of intervals of time that come in any order, in bounded memory. When it is full, its
 * oldest intervals are merged with their neighbours, and remember only how much of them was a gap.
 * One thread at a time.
 */
#ifndef PRELOAD_GPU_INTERVAL_SET_H
#define PRELOAD_GPU_INTERVAL_SET_H

#include <stdint.h>

enum {
    INTERVAL_SET_CAPACITY = 1 << 17
};

struct interval {
    uint64_t start_ns;
    uint64_t end_ns;
};

struct interval_entry;

/* Zeroed is empty. */
struct interval_set {
    uint64_t covered_ns;
    /* How far off that may be, because intervals began or ended among the merged ones. */
    uint64_t doubt_ns;
    /* A gap buffer, in order of time: so many entries at its front, and so many at its back. */
    struct interval_entry *entries;
    uint32_t front_count;
    uint32_t back_count;
};

struct interval_gap {
    struct interval time;
    /* That of the interval whose start ended it. */
    uint64_t tag;
};

/* Returns how much of the interval was not covered yet, and narrows it to the part that has this.
 */
uint64_t interval_set_add(struct interval_set *set, struct interval *interval, uint64_t tag);
/* The next addition may merge the intervals that start before this time. 0 while it will not. */
uint64_t interval_set_merge_horizon(const struct interval_set *set);
/* Visits, in order, the gaps that end after the start of `ends` and no later than its end. */
void interval_set_visit_gaps(const struct interval_set *set, struct interval ends,
                             void (*visit)(void *context, struct interval_gap gap), void *context);
/* Into an empty set. */
void interval_set_copy(struct interval_set *copy, const struct interval_set *set);
void interval_set_free(struct interval_set *set);

static inline uint64_t interval_overlap_ns(struct interval one, struct interval other)
{
    uint64_t start_ns = one.start_ns > other.start_ns ? one.start_ns : other.start_ns;
    uint64_t end_ns = one.end_ns < other.end_ns ? one.end_ns : other.end_ns;

    return end_ns > start_ns ? end_ns - start_ns : 0;
}

/* The shortest interval that holds both. */
static inline struct interval interval_hull(struct interval one, struct interval other)
{
    return (struct interval){one.start_ns < other.start_ns ? one.start_ns : other.start_ns,
                             one.end_ns > other.end_ns ? one.end_ns : other.end_ns};
}

static inline uint64_t interval_ns(struct interval interval)
{
    return interval.end_ns - interval.start_ns;
}

#endif
