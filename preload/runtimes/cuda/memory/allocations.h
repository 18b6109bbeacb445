/* What is allocated, summed by the call that allocated it. Safe in any thread. */
#ifndef PRELOAD_RUNTIMES_CUDA_MEMORY_ALLOCATIONS_H
#define PRELOAD_RUNTIMES_CUDA_MEMORY_ALLOCATIONS_H

#include "include/recording_gpu.h"

#include <stdbool.h>

struct new_allocation {
    record_ref call;
    enum memory_kind kind;
    uint64_t address;
    uint64_t bytes;
    bool unsized;
    /* Only CUPTI showed the call. */
    bool is_unwrapped;
    /* NULL if it does not end with a context. */
    const void *context;
};

void allocations_add(const struct new_allocation *allocation);
void allocations_add_variable(const char *symbol, uint64_t address, uint64_t bytes);
/* After a successful call that began at `start_ticks`. */
void allocations_free(uint64_t address, uint64_t start_ticks);
void allocations_release_context(const void *context);
/* cuMemCreate's memory lasts until each hold on its handle is released and its last mapping is
 * gone. */
void allocations_retain(uint64_t handle);
void allocations_map(uint64_t handle, uint64_t address, uint64_t bytes);
void allocations_unmap(uint64_t address, uint64_t bytes);
/* A pool holds device memory unless it is said to hold another kind. */
void allocations_set_pool_kind(uint64_t pool, enum memory_kind kind);
enum memory_kind allocations_pool_kind(uint64_t pool);

/*
 * For when CUPTI is lost. If some frees would be out of sight and look like leaks, counts no more
 * and returns true.
 */
bool allocations_abandon_if_unwrapped(void);
/* For the child of a fork. */
void allocations_forget(void);

#endif
