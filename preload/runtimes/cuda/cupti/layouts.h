/*
 * What newer CUPTI releases added. It is spelled out here so that a build against CUDA 12.1's
 * headers can use it too; a test holds it against the newer headers.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_LAYOUTS_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_LAYOUTS_H

#include <cupti_activity.h>

enum {
    /* As cuptiGetVersion gives them. */
    CUPTI_OF_CUDA_12_4 = 22,
    CUPTI_OF_CUDA_12_8 = 26,

    KIND_DECOMPRESS = 54,
    OVERHEAD_QUEUE_FULL = 6 << 16,
    DOMAIN_STATE = 6,
    STATE_FATAL_ERROR = 1,
    STATE_WARNING = 3,
    HOLDER_NAME_BYTES = 64,
};

/* CUpti_ActivityMemcpy6, from 12.8. */
struct batched_copy_record {
    CUpti_ActivityMemcpy5 copy;
    uint64_t count;
};

/* CUpti_ActivityOverhead3, from 12.4. */
struct overhead_record {
    uint32_t kind;
    uint32_t overhead_kind;
    uint32_t object[4];
    uint64_t start;
    uint64_t end;
    uint32_t correlationId;
    /* Ours to free. */
    void *details;
};

/* CUpti_ActivityMemDecompress, from 12.8. */
struct decompress_record {
    uint32_t kind;
    uint32_t deviceId;
    uint32_t contextId;
    uint32_t streamId;
    uint32_t channel[2];
    uint32_t correlationId;
    uint32_t count;
    uint64_t source_bytes;
    void *reserved;
    uint64_t start;
    uint64_t end;
};

/* CUpti_StateData. */
struct state_notification {
    CUptiResult result;
    /* May be NULL. */
    const char *message;
};

/* CUpti_SubscriberParams, from 13.0. */
struct subscriber_names {
    size_t bytes;
    const char *own;
    char *holder;
    size_t holder_bytes;
};

#endif
