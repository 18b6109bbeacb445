#include "preload/counters/perf_group.h"

#include "preload/support/descriptors.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A gap must pass both to count as one. */
enum {
    HARMLESS_GAP_NS = 50 * 1000,
    HARMLESS_GAP_PERCENT = 1,
};

/* Less than a program needs to close its descriptors and to open files up to our numbers. */
enum {
    TRUSTED_NS = 20 * 1000
};

int perf_open(const struct perf_event_attr *attributes, int leader)
{
    return descriptor_adopt(
        (int)syscall(SYS_perf_event_open, attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC));
}

int perf_group_add(struct perf_group *group, const struct perf_event_attr *counter)
{
    struct perf_event_attr attributes = *counter;
    bool leads = group->count == 0;

    if (group->count == GROUP_MAX_COUNTERS) {
        return ENOSPC;
    }
    attributes.size = sizeof attributes;
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.disabled = leads;
    attributes.pinned = leads;
    int descriptor = perf_open(&attributes, leads ? -1 : group->descriptors[0]);
    if (descriptor < 0) {
        return errno;
    }
    if (leads) {
        group->trusted_ticks = (uint64_t)(TRUSTED_NS / clock_ns_per_tick());
    }
    group->descriptors[group->count++] = descriptor;
    return 0;
}

bool perf_group_switch(const struct perf_group *group, bool on)
{
    return descriptor_is_ours(group->descriptors[0]) &&
           syscall(SYS_ioctl, group->descriptors[0],
                   on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) == 0;
}

bool perf_group_has_gaps(const struct group_reading *reading)
{
    int64_t gap_ns = (int64_t)(reading->enabled_ns - reading->running_ns);

    return gap_ns > HARMLESS_GAP_NS &&
           (uint64_t)gap_ns > reading->enabled_ns / 100 * HARMLESS_GAP_PERCENT;
}

void perf_group_close(struct perf_group *group)
{
    while (group->count > 0) {
        descriptor_release(group->descriptors[--group->count]);
    }
}
