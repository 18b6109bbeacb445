/*
 * The buffers that CUPTI fills with records. It holds one back while any work in it is unfinished,
 * so on a GPU that is never idle a flush brings only the full ones. They are therefore sized to
 * hold a fraction of a second of the GPU's work. Safe in any thread.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_BUFFERS_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_BUFFERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As CUPTI's callback for requests. */
void buffers_lend(uint8_t **buffer, size_t *bytes, size_t *max_records);
/* With the number of kernels, copies and sets that it held, and how long they took together. */
void buffers_take_back(uint8_t *buffer, size_t bytes, uint64_t work_count, uint64_t work_ns);
bool buffers_are_all_back(void);
/* Whether any work has come back since the last time that this was asked. */
bool buffers_brought_work(void);

#endif
