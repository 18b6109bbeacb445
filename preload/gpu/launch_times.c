#include "preload/gpu/launch_times.h"

#include "preload/support/system.h"

#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX
#define MEMORY_BYTES (LAUNCH_TIMES_CAPACITY * (sizeof(struct launch) + sizeof(uint32_t)))

static int compare_starts(const void *one_item, const void *other_item)
{
    const struct launch *one = one_item;
    const struct launch *other = other_item;

    if (one->device != other->device) {
        return one->device < other->device ? -1 : 1;
    }
    return (one->start_ns > other->start_ns) - (one->start_ns < other->start_ns);
}

/*
 * Moves the `count` launches that ended first to the front, by quickselect. It takes linear time
 * and no memory, unlike qsort, and leaves launches that are in order as they are.
 */
static void select_earliest(struct launch *entries, int64_t total, int64_t count)
{
    uint64_t random = 1;

    for (int64_t low = 0, high = total - 1; low < high;) {
        random = random * 6364136223846793005U + 1;
        uint64_t pivot_ns = entries[low + (int64_t)(random >> 33) % (high - low + 1)].end_ns;
        int64_t left = low;
        int64_t right = high;
        while (left <= right) {
            while (entries[left].end_ns < pivot_ns) {
                left++;
            }
            while (entries[right].end_ns > pivot_ns) {
                right--;
            }
            if (left <= right) {
                struct launch moved = entries[left];
                entries[left++] = entries[right];
                entries[right--] = moved;
            }
        }
        low = right < count ? left : low;
        high = count < left ? right : high;
    }
}

/* From an entry that started no later than the time, down to one that had not ended by then. */
static uint32_t still_running(const struct launch_times *times, uint32_t position, uint64_t time_ns)
{
    while (position != NONE && times->entries[position].end_ns <= time_ns) {
        position = times->beneath[position];
    }
    return position;
}

static uint32_t before_on_device(const struct launch_times *times, uint32_t position,
                                 unsigned device)
{
    return position > 0 && times->entries[position - 1].device == device ? position - 1 : NONE;
}

/* Several GPUs' launches interleave, and sorting them all again for each buffer would be slow. */
static void merge_in_newcomers(struct launch_times *times)
{
    struct launch *entries = times->entries;
    uint32_t old = times->ordered_count;
    uint32_t left = times->count - old;
    struct launch *newcomers = malloc(left * sizeof *newcomers);

    if (!newcomers) {
        qsort(entries, times->count, sizeof *entries, compare_starts);
        times->ordered_count = 0;
        return;
    }
    memcpy(newcomers, &entries[old], left * sizeof *newcomers);
    qsort(newcomers, left, sizeof *newcomers, compare_starts);
    while (left > 0) {
        struct launch *place = &entries[old + left - 1];
        bool old_is_later = old > 0 && compare_starts(&entries[old - 1], &newcomers[left - 1]) > 0;
        *place = old_is_later ? entries[--old] : newcomers[--left];
    }
    times->ordered_count = old;
    free(newcomers);
}

static void put_in_order(struct launch_times *times)
{
    for (uint32_t i = times->ordered_count > 0 ? times->ordered_count : 1; i < times->count; i++) {
        if (compare_starts(&times->entries[i - 1], &times->entries[i]) > 0) {
            merge_in_newcomers(times);
            break;
        }
    }
    for (; times->ordered_count < times->count; times->ordered_count++) {
        struct launch *entry = &times->entries[times->ordered_count];
        uint32_t previous = before_on_device(times, times->ordered_count, entry->device);
        times->beneath[times->ordered_count] = still_running(times, previous, entry->start_ns);
    }
}

bool launch_times_are_full(const struct launch_times *times)
{
    return times->count == LAUNCH_TIMES_CAPACITY;
}

bool launch_times_add(struct launch_times *times, const struct launch *launch)
{
    if (!times->entries) {
        times->entries = system_allocate(MEMORY_BYTES);
        if (!times->entries) {
            return false;
        }
        times->beneath = (uint32_t *)(times->entries + LAUNCH_TIMES_CAPACITY);
    }
    if (launch_times_are_full(times)) {
        select_earliest(times->entries, times->count, times->count / 2);
        times->count /= 2;
        memmove(times->entries, times->entries + times->count, times->count * sizeof *launch);
        times->ordered_count = 0;
    }
    times->entries[times->count++] = *launch;
    times->last_device = launch->device > times->last_device ? launch->device : times->last_device;
    return true;
}

void launch_times_free(struct launch_times *times)
{
    if (times->entries) {
        system_free(times->entries, MEMORY_BYTES);
    }
    *times = (struct launch_times){0};
}

/* Where a launch that started just after the time would go. */
static uint32_t place_after(struct launch_times *times, unsigned device, uint64_t time_ns)
{
    struct launch wanted = {.device = (uint16_t)device, .start_ns = time_ns};
    uint32_t low = 0;
    uint32_t high = times->count;

    if (!times->entries) {
        return 0;
    }
    put_in_order(times);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_starts(&times->entries[middle], &wanted) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const struct launch *launch_times_find(struct launch_times *times, uint16_t device,
                                       uint64_t time_ns, bool *is_one_of_several)
{
    bool is_any = device == RECORDING_NO_DEVICE;
    unsigned last = is_any ? times->last_device : device;
    const struct launch *found = NULL;

    for (unsigned tried = is_any ? 0 : device; tried <= last; tried++) {
        uint32_t latest = before_on_device(times, place_after(times, tried, time_ns), tried);
        uint32_t position = still_running(times, latest, time_ns);
        if (position == NONE) {
            continue;
        }
        const struct launch *entry = &times->entries[position];
        *is_one_of_several =
            found || still_running(times, times->beneath[position], time_ns) != NONE;
        found = !found || entry->start_ns > found->start_ns ? entry : found;
    }
    return found;
}

const struct launch *launch_times_next(struct launch_times *times, uint16_t device,
                                       uint64_t time_ns)
{
    bool is_any = device == RECORDING_NO_DEVICE;
    unsigned last = is_any ? times->last_device : device;
    const struct launch *found = NULL;

    for (unsigned tried = is_any ? 0 : device; tried <= last; tried++) {
        uint32_t position = place_after(times, tried, time_ns);
        const struct launch *next = position < times->count ? &times->entries[position] : NULL;
        if (next && next->device == tried && (!found || next->start_ns < found->start_ns)) {
            found = next;
        }
    }
    return found;
}
