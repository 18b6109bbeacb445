/*
 * Counters of the calling thread that are switched and read as one. The group is pinned: it counts
 * all the time that it is on, or fails to read, so the kernel never scales it. But on a CPU with
 * two kinds of core it stands still on one of them, which only its times show. Safe in signal
 * handlers; another thread may read it.
 */
#ifndef PRELOAD_COUNTERS_PERF_GROUP_H
#define PRELOAD_COUNTERS_PERF_GROUP_H

#include "preload/support/descriptors.h"
#include "preload/support/system.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    GROUP_MAX_COUNTERS = 24,
    PERF_THIS_THREAD = -1,
};

/* A gap must pass both to count as one. */
enum {
    HARMLESS_GAP_NS = 50 * 1000,
    HARMLESS_GAP_PERCENT = 1,
};

/* Zeroed is empty, and off. */
struct perf_group {
    int count;
    int descriptors[GROUP_MAX_COUNTERS];
};

/* As the kernel gives it. */
struct group_reading {
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns;
    uint64_t values[GROUP_MAX_COUNTERS];
};

/* perf_event_open, close-on-exec. `leader` is -1 for none. */
int perf_open(struct perf_event_attr *attributes, int cpu, int leader);
/* An event's control page and the ring after it, or NULL. The kernel overwrites a read-only ring.
 */
struct perf_event_mmap_page *perf_map(int descriptor, size_t ring_pages, bool is_writable);
void perf_unmap(const volatile struct perf_event_mmap_page *page, size_t ring_pages);

/* Returns 0 or an errno value. */
int perf_group_add(struct perf_group *group, const struct perf_event_attr *counter);
/* The same for a counter of all tasks on one CPU, unless that is PERF_THIS_THREAD. */
int perf_group_add_on(struct perf_group *group, const struct perf_event_attr *counter, int cpu);
bool perf_group_switch(const struct perf_group *group, bool on);
void perf_group_close(struct perf_group *group);

static inline bool perf_group_has_gaps(const struct group_reading *reading)
{
    int64_t gap_ns = (int64_t)(reading->enabled_ns - reading->running_ns);

    return gap_ns > HARMLESS_GAP_NS &&
           (uint64_t)gap_ns > reading->enabled_ns / 100 * HARMLESS_GAP_PERCENT;
}

/*
 * With `checks`, it first asks the kernel whether the leader's number is still ours. A member that
 * the program has taken over is gone from the reading, which is then too short.
 * Inline, since each return after a system call is mispredicted.
 */
static inline bool perf_group_read(const struct perf_group *group, bool checks,
                                   struct group_reading *reading)
{
    size_t bytes =
        offsetof(struct group_reading, values) + (size_t)group->count * sizeof reading->values[0];
    int leader = group->descriptors[0];

    return (checks ? descriptor_is_ours(leader) : descriptor_is_listed(leader)) &&
           system_tally(IO_READS, syscall(SYS_read, leader, reading, bytes)) == (long)bytes;
}

#endif
