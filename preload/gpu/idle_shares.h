/*
 * Shares out a gap in a GPU's work among the things that a thread did meanwhile: the thread whose
 * work ended the gap. The library and the importers share it.
 */
#ifndef PRELOAD_GPU_IDLE_SHARES_H
#define PRELOAD_GPU_IDLE_SHARES_H

#include "include/recording_gpu.h"
#include "preload/gpu/host_history.h"

struct idle_gap {
    uint16_t device;
    uint64_t ns;
    /* Its end on the history's clock, and that clock's rate. */
    uint64_t end_ticks;
    double ns_per_tick;
    /* NULL if the thread is not known. */
    const struct host_history *history;
    /* The call that submitted the work, and its place in the history. 0 if no call did. */
    uint32_t call;
    uint64_t position;
};

/* As a record_gpu_idle, with the history's numbers for references. */
struct idle_share {
    uint16_t device;
    enum idle_place place;
    uint32_t call;
    uint32_t subject;
    uint32_t wait;
    uint64_t ns;
};

/* The shares add up to the gap, apart from those of samples. */
void idle_gap_share_out(const struct idle_gap *gap,
                        void (*charge)(void *context, const struct idle_share *share),
                        void *context);

#endif
