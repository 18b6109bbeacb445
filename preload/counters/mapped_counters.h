/*
 * Reads the calling thread's counters with no system call, from pages that the kernel keeps up to
 * date. Hardware counters need `rdpmc`. Page faults are read from a ring buffer that gains one
 * record for each, and that nobody drains. Safe in signal handlers.
 */
#ifndef PRELOAD_COUNTERS_MAPPED_COUNTERS_H
#define PRELOAD_COUNTERS_MAPPED_COUNTERS_H

#include "preload/counters/perf_group.h"

#include <stdatomic.h>

typedef const volatile struct perf_event_mmap_page counter_page;

/* Zeroed is unmapped. A fork's child does not inherit the pages. */
struct mapped_counters {
    counter_page *fault_ring;
    /* In the group's order; NULL for the counter that the ring stands in for. */
    counter_page *pages[GROUP_MAX_COUNTERS];
    int count;
};

/*
 * `counters` has the attributes of the group's members, and the group may be empty. False, with
 * nothing mapped, unless all can be read this way.
 */
bool mapped_counters_open(struct mapped_counters *mapped, const struct perf_group *group,
                          const struct perf_event_attr *const *counters, bool counts_faults);
void mapped_counters_close(struct mapped_counters *mapped);
/* For a fork's child, which may resume halfway through a reading: puts zeroes where the pages were.
 */
void mapped_counters_blank(const struct mapped_counters *mapped);
/* False while a hardware counter is off the PMU. Page faults are left at 0. */
bool mapped_counters_read(const struct mapped_counters *mapped, uint64_t *counts);

/* Those in user mode, since the ring was mapped. */
static inline uint64_t mapped_counters_faults(const struct mapped_counters *mapped)
{
    return mapped->fault_ring->data_head / sizeof(struct perf_event_header);
}

/*
 * The protocol of perf_event_open(2). The kernel changes `lock` whenever it moves the counter, as
 * it does at a context switch, and the register holds only the low bits of the count.
 */
static inline bool counter_page_read(counter_page *page, uint64_t (*read_register)(uint32_t),
                                     uint64_t *count)
{
    uint32_t lock;

    do {
        lock = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index;
        unsigned width = page->pmc_width;
        if (!page->cap_user_rdpmc || index == 0 || width == 0 || width > 64) {
            return false;
        }
        uint64_t sign = (uint64_t)1 << (width - 1);
        uint64_t low_bits = read_register(index - 1) & (2 * sign - 1);
        *count = (uint64_t)page->offset + ((low_bits ^ sign) - sign);
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != lock);
    return true;
}

#endif
