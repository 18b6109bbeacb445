/* CUPTI's activity records, turned into GPU work. */
#ifndef PRELOAD_CUDA_ACTIVITY_H
#define PRELOAD_CUDA_ACTIVITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* After subscribing. On failure, says why in a note. */
bool activity_start(void);
/* Forcing also brings out unfinished work, without its times. Never from a resource callback. */
bool activity_flush(bool force);
/* Stops for good, and leaves GPU time n/a. */
void activity_abandon(void);

void activity_read_buffer(uint8_t *buffer, size_t bytes);

#endif
