#include "preload/counters/perf_group.h"

#include "preload/support/descriptors.h"
#include "preload/support/system.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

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
    attributes.read_format = PERF_FORMAT_GROUP;
    attributes.disabled = leads;
    attributes.pinned = leads;
    int descriptor = perf_open(&attributes, leads ? -1 : group->descriptors[0]);
    if (descriptor < 0) {
        return errno;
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

/* A member that the program has taken over is gone from the reading, which is then too short. */
bool perf_group_read(const struct perf_group *group, struct group_reading *reading)
{
    size_t bytes = sizeof reading->count + (size_t)group->count * sizeof reading->values[0];

    return descriptor_is_ours(group->descriptors[0]) &&
           system_read(group->descriptors[0], reading, bytes) == (ssize_t)bytes;
}

void perf_group_close(struct perf_group *group)
{
    while (group->count > 0) {
        descriptor_release(group->descriptors[--group->count]);
    }
}
