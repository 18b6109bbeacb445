#include "preload/counters/perf_group.h"

#include "preload/support/descriptors.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A gap must pass both to count as one. */
enum {
    HARMLESS_GAP_NS = 50 * 1000,
    HARMLESS_GAP_PERCENT = 1,
};

/* The usual soft limit is too low for many threads' groups. The program keeps seeing its own. */
static int copy_past_soft_limit(int descriptor)
{
    struct rlimit programs;
    struct rlimit found;

    if (getrlimit(RLIMIT_NOFILE, &programs) != 0 || programs.rlim_cur == programs.rlim_max) {
        return -1;
    }
    struct rlimit raised = {programs.rlim_max, programs.rlim_max};
    if (prlimit(0, RLIMIT_NOFILE, &raised, &programs) != 0) {
        return -1;
    }
    int copy = descriptor_copy(descriptor);
    /* Another thread may have set a limit meanwhile, which is then the one to keep. */
    if (prlimit(0, RLIMIT_NOFILE, &programs, &found) == 0 && found.rlim_cur != raised.rlim_cur) {
        setrlimit(RLIMIT_NOFILE, &found);
    }
    return copy;
}

int perf_open(const struct perf_event_attr *attributes, int leader)
{
    int opened = (int)syscall(SYS_perf_event_open, attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);

    if (opened < 0) {
        return -1;
    }
    int copy = descriptor_copy(opened);
    copy = copy >= 0 ? copy : copy_past_soft_limit(opened);
    system_close(opened);
    if (copy < 0) {
        errno = EMFILE;
    }
    return copy;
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
