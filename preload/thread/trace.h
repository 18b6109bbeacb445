/* A thread's own entries in the trace. Its events do not include the cost of writing them. */
#ifndef PRELOAD_THREAD_TRACE_H
#define PRELOAD_THREAD_TRACE_H

#include "preload/thread/thread_state.h"

/* The thread must be busy. */
void trace_add_call(struct thread_state *thread, record_ref call, uint64_t start_ticks,
                    uint64_t end_ticks, uint64_t bytes);
/* From inside an API call, with the time on the GPU's clock. */
void trace_add_link(struct thread_state *thread, uint32_t correlation, uint64_t gpu_ns);

#endif
