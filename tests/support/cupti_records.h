/* The newest layouts in the CUPTI headers at hand. The library reads the oldest. */
#ifndef TESTS_SUPPORT_CUPTI_RECORDS_H
#define TESTS_SUPPORT_CUPTI_RECORDS_H

#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/state/recording.h"
#include "preload/support/libc.h"

#include <cupti_version.h>

#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif
typedef CUpti_ActivityUnifiedMemoryCounter3 counter_record;

/* Begins a recording, and has buffers walked by that version's real CUPTI. */
static inline bool start_reading_records(void)
{
    void *library = dlopen(CUDA_LIBRARIES "/libcupti.so", RTLD_NOW);

    /* Kept in memory, or the first record would make a file in the current folder. */
    return library && recording_start() && recording_settle(-1) == 0 &&
           LOAD_FUNCTION(cupti.ActivityGetNextRecord, library, "cuptiActivityGetNextRecord");
}

static inline kernel_record kernel(uint32_t correlation, uint64_t start_ns, uint64_t end_ns)
{
    return (kernel_record){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                           .name = "_Z1kv",
                           .correlationId = correlation,
                           .start = start_ns,
                           .end = end_ns};
}

#endif
