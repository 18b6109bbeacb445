/* When the latest kernels ran, on each GPU. One thread at a time. */
#ifndef PRELOAD_GPU_LAUNCH_TIMES_H
#define PRELOAD_GPU_LAUNCH_TIMES_H

#include "include/recording_gpu.h"

#include <stdbool.h>

enum {
    LAUNCH_TIMES_CAPACITY = 1 << 18
};

struct launch {
    uint64_t start_ns;
    uint64_t end_ns;
    /* The caller's number for the kernel and its site. */
    uint32_t work;
    uint16_t device;
};

/* Zeroed is empty. */
struct launch_times {
    /* The first `ordered_count` go by device, then start. */
    struct launch *entries;
    /*
     * For each of those: the last earlier one on its device to be running when it started. Apart,
     * so that a run without page faults never touches this memory.
     */
    uint32_t *beneath;
    uint32_t count;
    uint32_t ordered_count;
    uint16_t last_device;
};

/* Whether the next addition makes it forget the half that ended first. */
bool launch_times_are_full(const struct launch_times *times);
/* False when out of memory. */
bool launch_times_add(struct launch_times *times, const struct launch *launch);
void launch_times_free(struct launch_times *times);

/*
 * The last to start of the kernels that were running, or NULL; valid until the next addition.
 * Here and below, RECORDING_NO_DEVICE stands for any device.
 */
const struct launch *launch_times_find(struct launch_times *times, uint16_t device,
                                       uint64_t time_ns, bool *is_one_of_several);
/* The first to start after the time, or NULL. */
const struct launch *launch_times_next(struct launch_times *times, uint16_t device,
                                       uint64_t time_ns);

#endif
