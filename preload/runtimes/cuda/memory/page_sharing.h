/*
 * The driver packs small managed allocations side by side, so one fault or migration may be of
 * several. One thread at a time.
 */
#ifndef PRELOAD_RUNTIMES_CUDA_MEMORY_PAGE_SHARING_H
#define PRELOAD_RUNTIMES_CUDA_MEMORY_PAGE_SHARING_H

#include "include/recording_gpu.h"

enum {
    MAX_PAGE_SHARERS = 128
};

struct page_sharers {
    uint32_t count;
    /* The record_allocations, each once. The first is the one at the event's address, if any is. */
    struct {
        record_ref site;
        uint64_t bytes;
    } items[MAX_PAGE_SHARERS];
};

/* `range` is what managed_ranges_find gave. Without a size, the event is of one page. */
void page_sharing_find(struct page_sharers *sharers, uint32_t range, uint64_t address,
                       uint64_t bytes, uint64_t time_ns);
/* Tells sets of sharers apart, and is 0 for fewer than two. */
uint64_t page_sharing_key(const struct page_sharers *sharers);
/* Adds to the shares of a record_paging. All its events must have the same key. */
void page_sharing_record(const struct page_sharers *sharers, record_ref paging);

#endif
