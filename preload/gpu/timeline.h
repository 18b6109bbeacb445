/*
 * What only the times of all of a process's GPU records together can tell: how long each GPU was
 * busy, where its gaps were, how long it waited for pages, and which kernel did. The library and
 * the importers share it. Records may come in any order. One thread at a time.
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

/* In place of a submission, for work that no call asked for. */
#define TIMELINE_MIGRATION UINT64_MAX

struct timeline_kernel {
    struct launch launch;
    const char *name;
    /* The caller's number for the call that gave the GPU this very launch. */
    uint64_t submission;
    bool may_page;
};

/* A time between two pieces of work in which a GPU had none. */
struct timeline_gap {
    uint16_t device;
    struct interval time;
    /* Of the work that ended it. */
    uint64_t submission;
};

struct device_timeline;

/* Zeroed is empty, but for `on_gap` and what `kernels` needs. */
struct timeline {
    struct running_kernels kernels;
    /* Gets each gap once: when it is closed, or just before there is no more room to keep it. */
    void (*on_gap)(void *context, const struct timeline_gap *gap);
    void *context;
    /* When the process started. */
    uint64_t origin_ns;
    /* The last is for the device that is not known. */
    struct device_timeline *devices[TIMELINE_MAX_DEVICES + 1];
};

/* Such as ncclDevKernel_AllReduce_Sum_f32_RING_LL, mangled or not. NULL is none. */
bool kernel_is_communication(const char *name);

/* A copy or a set. */
void timeline_add_work(struct timeline *timeline, uint16_t device, struct interval time,
                       uint64_t submission);
void timeline_add_kernel(struct timeline *timeline, const struct timeline_kernel *kernel);
/* Returns its time. Faults overlap, so a fault has only what no earlier one on its GPU had. */
uint64_t timeline_add_paging(struct timeline *timeline, const struct timeline_paging *event);

/* Hands over the gaps that ended by then. Work that comes later can no longer fill them. */
void timeline_close_gaps(struct timeline *timeline, uint64_t until_ns);

/* False if the device has done nothing. */
bool timeline_totals(const struct timeline *timeline, uint16_t device, struct gpu_times *totals);
void timeline_free(struct timeline *timeline);

#endif
