#include "tools/analyze/peaks.h"

#include "tools/analyze/site_numbers.h"
#include "tools/support/interner.h"

#include <stdlib.h>

struct group {
    int64_t count;
    int64_t lifetimes;
    /* The peak is at most the first, and at least each of the other three. */
    int64_t sum_of_peaks;
    int64_t largest_peak;
    int64_t live_at_end;
    int64_t peak_of_lifetimes;
    int64_t live_now;
};

struct change {
    int64_t time_ns;
    int64_t bytes;
    bool is_release;
    struct group *group;
};

static int compare_changes(const void *one_item, const void *other_item)
{
    const struct change *one = one_item;
    const struct change *other = other_item;

    if (one->time_ns != other->time_ns) {
        return one->time_ns < other->time_ns ? -1 : 1;
    }
    return other->is_release - one->is_release;
}

static void replay_lifetimes(const struct process *process, struct group *groups,
                             const size_t *group_of)
{
    struct change *changes = memory_allocate(2 * process->lifetimes.count, sizeof *changes);
    size_t count = 0;

    for (size_t i = 0; i < process->lifetimes.count; i++) {
        const struct profile_lifetime *life = &process->lifetimes.items[i];
        struct group *group = &groups[group_of[life->allocation]];
        group->lifetimes++;
        changes[count++] = (struct change){life->start_ns, life->bytes, false, group};
        if (life->end_ns != MISSING) {
            changes[count++] = (struct change){life->end_ns, life->bytes, true, group};
        }
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    for (size_t i = 0; i < count; i++) {
        struct group *group = changes[i].group;
        group->live_now = changes[i].is_release
                              ? amount_remainder(group->live_now, changes[i].bytes)
                              : amount_sum(group->live_now, changes[i].bytes);
        group->peak_of_lifetimes = amount_larger(group->peak_of_lifetimes, group->live_now);
    }
    free(changes);
}

static int64_t peak_of(const struct group *group)
{
    int64_t at_least = amount_larger(group->peak_of_lifetimes,
                                     amount_larger(group->largest_peak, group->live_at_end));

    return group->lifetimes == group->count || at_least == group->sum_of_peaks ? at_least : MISSING;
}

int64_t *peaks_of_sites(const struct process *process)
{
    size_t count = process->allocations.count;
    size_t *sites = count > 0 ? site_numbers_of(process) : NULL;
    size_t *group_of = memory_allocate(count, sizeof *group_of);
    struct group *groups = memory_allocate(count, sizeof *groups);
    int64_t *peaks = memory_allocate(count, sizeof *peaks);
    struct interner interner = {0};

    for (size_t i = 0; i < count; i++) {
        const struct profile_allocation *allocation = &process->allocations.items[i];
        interner_add_number(&interner, (int64_t)sites[allocation->path]);
        interner_add_text(&interner, allocation->kind);
        group_of[i] = interner_finish_key(&interner);

        struct group *group = &groups[group_of[i]];
        group->count = amount_sum(group->count, allocation->count);
        group->sum_of_peaks = amount_sum(group->sum_of_peaks, allocation->peak_bytes);
        group->largest_peak = amount_larger(group->largest_peak, allocation->peak_bytes);
        group->live_at_end = amount_sum(group->live_at_end, allocation->live_bytes);
    }
    replay_lifetimes(process, groups, group_of);
    for (size_t i = 0; i < count; i++) {
        peaks[i] = peak_of(&groups[group_of[i]]);
    }
    interner_free(&interner);
    free(groups);
    free(group_of);
    free(sites);
    return peaks;
}
