/*
 * Which managed allocation held an address at a time. Records come late and addresses are reused,
 * so ended ranges are kept too, up to a limit. One thread at a time.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_MEMORY_MANAGED_RANGES_H
#define PRELOAD_RUNTIMES_CUDA_MEMORY_MANAGED_RANGES_H

#include "include/recording_format.h"

#include <stdbool.h>

enum {
    MANAGED_RANGES_KEPT_ENDED = 1 << 16
};

/* What has ever happened to a page. */
enum page_mark {
    PAGE_WENT_TO_GPU,
    PAGE_WENT_TO_GPU_TWICE,
    /* Evictions do not count. */
    PAGE_WENT_TO_HOST,
    PAGE_WENT_TO_HOST_TWICE,
    /* The CPU faulted on it after it had been on a GPU. */
    PAGE_WAS_CALLED_BACK,
    PAGE_MARK_COUNT,
};

/* Returns the range's number, or 0 when out of memory. */
uint32_t managed_ranges_begin(record_ref site, uint64_t address, uint64_t bytes, uint64_t time_ns);
void managed_ranges_end(uint32_t range, uint64_t time_ns);

/* The range that holds the address, or else part of its page; or 0. */
uint32_t managed_ranges_find(uint64_t address, uint64_t time_ns);
/*
 * Calls `visit` for what lay in so many bytes from the address at that time, with its site and its
 * number of bytes there: first for `known`, which may be 0, and perhaps twice for the others.
 */
void managed_ranges_visit(uint32_t known, uint64_t address, uint64_t bytes, uint64_t time_ns,
                          void (*visit)(void *context, record_ref site, uint64_t bytes),
                          void *context);
bool managed_ranges_has_mark(uint32_t range, enum page_mark mark, uint64_t address);
/* Marks at least the address's own page. */
void managed_ranges_mark(uint32_t range, enum page_mark mark, uint64_t address, uint64_t bytes);

/* Hints to the cache, ahead of a search and of the use of marks. The range may be 0. */
void managed_ranges_prefetch(uint64_t address);
void managed_ranges_prefetch_marks(uint32_t range, uint64_t address);

#endif
