#include "preload/counters/perf_group.h"

#include "preload/support/descriptors.h"
#include "preload/support/system.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int perf_open(struct perf_event_attr *attributes, int cpu, int leader)
{
    attributes->size = sizeof *attributes;
    return (int)syscall(SYS_perf_event_open, attributes, cpu == PERF_THIS_THREAD ? 0 : -1, cpu,
                        leader, PERF_FLAG_FD_CLOEXEC);
}

static size_t mapped_bytes(size_t ring_pages)
{
    return (1 + ring_pages) * (size_t)getpagesize();
}

struct perf_event_mmap_page *perf_map(int descriptor, size_t ring_pages, bool is_writable)
{
    long address =
        syscall(SYS_mmap, NULL, mapped_bytes(ring_pages),
                is_writable ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, descriptor, 0L);

    return address == -1 ? NULL : (struct perf_event_mmap_page *)address;
}

void perf_unmap(const volatile struct perf_event_mmap_page *page, size_t ring_pages)
{
    if (page) {
        syscall(SYS_munmap, page, mapped_bytes(ring_pages));
    }
}

int perf_group_add_on(struct perf_group *group, const struct perf_event_attr *counter, int cpu)
{
    struct perf_event_attr attributes = *counter;
    bool leads = group->count == 0;

    if (group->count == GROUP_MAX_COUNTERS) {
        return ENOSPC;
    }
    attributes.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.disabled = leads;
    attributes.pinned = leads;
    int descriptor =
        descriptor_adopt(perf_open(&attributes, cpu, leads ? -1 : group->descriptors[0]));
    if (descriptor < 0) {
        return errno;
    }
    group->descriptors[group->count++] = descriptor;
    return 0;
}

int perf_group_add(struct perf_group *group, const struct perf_event_attr *counter)
{
    return perf_group_add_on(group, counter, PERF_THIS_THREAD);
}

bool perf_group_switch(const struct perf_group *group, bool on)
{
    return descriptor_is_ours(group->descriptors[0]) &&
           syscall(SYS_ioctl, group->descriptors[0],
                   on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) == 0;
}

void perf_group_close(struct perf_group *group)
{
    while (group->count > 0) {
        descriptor_release(group->descriptors[--group->count]);
    }
}
