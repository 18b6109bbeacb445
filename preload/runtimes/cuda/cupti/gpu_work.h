/* Joins what the GPU did to the calls that asked for it. Safe in any thread. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_GPU_WORK_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_GPU_WORK_H

#include "include/recording_gpu.h"
#include "include/trace_format.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    /* An id is remembered until one that is a multiple of this later takes its place. */
    GPU_WORK_REMEMBERED_IDS = 1 << 18,
    /* In place of a call, for work that is not to be counted. */
    GPU_WORK_IGNORED = 1,
    GPU_WORK_BATCH = 32,
};

struct gpu_event {
    uint32_t correlation;
    enum gpu_work_kind kind;
    enum copy_direction direction;
    uint32_t context;
    uint32_t stream;
    uint16_t device;
    uint64_t start_ns;
    uint64_t end_ns;
    /* How many pieces of work the record stands for; 0 is one. */
    uint64_t batch_count;
    /* 0 unless a graph did it. */
    uint64_t graph_node;
    /* Copies and sets. */
    uint64_t bytes;
    enum trace_memory source;
    enum trace_memory destination;
    /* Kernels. */
    const char *name;
    struct gpu_launch_shape shape;
    uint16_t registers;
    /* Peer copies, as in record_gpu_work. */
    uint16_t source_device;
    uint16_t destination_device;
};

/* An id may be looked up any number of times: a graph's nodes all carry its launch's. */
void gpu_work_expect(uint32_t correlation, record_ref call, uint32_t bookmark);
/* 0 if the id is not known. */
record_ref gpu_work_call_of(uint32_t correlation);
/* Up to GPU_WORK_BATCH at a time, for which the locks are taken once. */
void gpu_work_add(const struct gpu_event *events, size_t count);

static inline bool gpu_event_is_timed(const struct gpu_event *event)
{
    return event->start_ns != 0 && event->end_ns >= event->start_ns;
}

#endif
