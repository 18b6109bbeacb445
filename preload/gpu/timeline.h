/*
 * What only the times of all of a process's GPU records together can tell: how long each GPU was
 * busy, how long it waited for pages, and which kernel did. The library and the importers share it.
 * Records may come in any order. One thread at a time.
 */
#ifndef PRELOAD_GPU_TIMELINE_H
#define PRELOAD_GPU_TIMELINE_H

#include "preload/gpu/running_kernels.h"

enum {
    /* Higher numbers are taken for a device that is not known. */
    TIMELINE_MAX_DEVICES = 1024
};

struct timeline_paging {
    /* The caller's number for events of its sort. */
    uint32_t paging;
    uint16_t device;
    enum paging_counter counter;
    enum paging_cause cause;
    struct interval time;
    uint64_t value;
};

static inline bool paging_counter_is_migration(enum paging_counter counter)
{
    return counter == PAGING_H2D || counter == PAGING_D2H || counter == PAGING_D2D;
}

struct device_timeline;

/* Zeroed is empty, but for what `kernels` needs. */
struct timeline {
    struct running_kernels kernels;
    /* The last is for the device that is not known. */
    struct device_timeline *devices[TIMELINE_MAX_DEVICES + 1];
};

/* A copy or a set. */
void timeline_add_work(struct timeline *timeline, uint16_t device, struct interval time);
void timeline_add_kernel(struct timeline *timeline, const struct launch *launch, bool may_page);
/* Returns its time. Faults overlap, so a fault has only what no earlier one on its GPU had. */
uint64_t timeline_add_paging(struct timeline *timeline, const struct timeline_paging *event);

/* False if the device has done nothing. */
bool timeline_totals(const struct timeline *timeline, uint16_t device, struct gpu_times *totals);
void timeline_free(struct timeline *timeline);

#endif
