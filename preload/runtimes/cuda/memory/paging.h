/*
 * Charges unified memory's migrations and faults to allocations, kernels and faulting instructions,
 * in memory that does not grow with their number. Safe in any thread.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_MEMORY_PAGING_H
#define PRELOAD_RUNTIMES_CUDA_MEMORY_PAGING_H

#include "include/recording_gpu.h"

#include <stdbool.h>

struct paging_event {
    enum paging_counter counter;
    enum paging_cause cause;
    uint16_t device;
    uint64_t address;
    /* Bytes; for a GPU fault group, its faults; for a CPU fault, the program counter. */
    uint64_t value;
    uint64_t start_ns;
    /* start_ns for an event without duration. */
    uint64_t end_ns;
};

/* Until then, all else does nothing. The clock is that of the events. */
void paging_start(uint64_t (*now_ns)(void));

/* Returns what to end it with, or 0. */
uint32_t paging_begin_range(const struct record_allocation *site, uint64_t address, uint64_t bytes);
void paging_end_range(uint32_t range);
void paging_add(const struct paging_event *event);

/* After a batch of records. */
void paging_settle(void);
/* After the last: gives up waiting for events' allocations and kernels. */
void paging_finish(void);
/* For when the clock may no longer be read. */
void paging_stop(void);

/* For the child of a fork. */
void paging_forget(void);

#endif
