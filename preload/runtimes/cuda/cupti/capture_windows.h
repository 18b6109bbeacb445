/* When capture was on, by the GPU's clock, for records that belong to no call. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_CAPTURE_WINDOWS_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_CAPTURE_WINDOWS_H

#include <stdbool.h>
#include <stdint.h>

/* Capture has just been switched on or off. */
void capture_windows_mark(bool on);
/* Always true unless the program was asked to mark what to capture. */
bool capture_windows_cover(uint64_t time_ns);

#endif
