#include "preload/runtimes/cuda/memory/page_sharing.h"

#include "preload/runtimes/cuda/memory/managed_ranges.h"
#include "preload/state/recording.h"
#include "preload/support/index.h"

enum {
    PAGE_BYTES = 4 << 10,
    /* The driver moves no more at once. */
    MAX_EVENT_BYTES = 2 << 20,
};

static struct index share_records;

static void add_sharer(void *context, record_ref site, uint64_t bytes)
{
    struct page_sharers *sharers = context;
    uint32_t position = 0;

    while (position < sharers->count && sharers->items[position].site != site) {
        position++;
    }
    if (position < sharers->count) {
        sharers->items[position].bytes += bytes;
    } else if (position < MAX_PAGE_SHARERS) {
        sharers->items[position].site = site;
        sharers->items[position].bytes = bytes;
        sharers->count++;
    }
}

void page_sharing_find(struct page_sharers *sharers, uint32_t range, uint64_t address,
                       uint64_t bytes, uint64_t time_ns)
{
    bytes = bytes < PAGE_BYTES ? PAGE_BYTES : (bytes > MAX_EVENT_BYTES ? MAX_EVENT_BYTES : bytes);
    sharers->count = 0;
    managed_ranges_visit(range, address & ~(uint64_t)(PAGE_BYTES - 1), bytes, time_ns, add_sharer,
                         sharers);
}

uint64_t page_sharing_key(const struct page_sharers *sharers)
{
    uint64_t key = 0;

    /* A sum, so that their order does not matter. */
    for (uint32_t i = 1; i < sharers->count; i++) {
        uint64_t mixed = sharers->items[i].site * 0x9e3779b97f4a7c15U;
        key += (mixed ^ mixed >> 32) * 0xc2b2ae3d27d4eb4fU;
    }
    return key;
}

void page_sharing_record(const struct page_sharers *sharers, record_ref paging)
{
    for (uint32_t i = 0; sharers->count > 1 && i < sharers->count; i++) {
        struct index_key key = {paging, sharers->items[i].site};
        record_ref known = index_find(&share_records, key);
        struct record_paging_share *share =
            known ? recording_at(known) : recording_append(sizeof *share);
        if (share && !known) {
            share->paging = paging;
            share->allocation = sharers->items[i].site;
            index_insert(&share_records, key, recording_publish(share, RECORD_PAGING_SHARE));
        }
        if (share) {
            share->bytes += sharers->items[i].bytes;
        }
    }
}
