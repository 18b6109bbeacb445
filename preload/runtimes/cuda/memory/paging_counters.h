/* CUPTI's unified-memory counters: switching them on, and reading their records. */
#ifndef PRELOAD_RUNTIMES_CUDA_MEMORY_PAGING_COUNTERS_H
#define PRELOAD_RUNTIMES_CUDA_MEMORY_PAGING_COUNTERS_H

#include "preload/runtimes/cuda/cupti/library.h"

/* After the driver's start. A refusal at the last chance is kept for the report. */
void paging_counters_start(bool is_last_chance);
void paging_counters_read(const CUpti_Activity *record);

#endif
