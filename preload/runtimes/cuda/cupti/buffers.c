#include "preload/runtimes/cuda/cupti/buffers.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MIN_RECORDS = 4,
    MAX_RECORDS = 1024,
    /* More than a kernel's record, which is the largest. */
    RECORD_BYTES = 256,
    MIN_BYTES = 8 << 10,
    MAX_BYTES = MAX_RECORDS * RECORD_BYTES,
    SPARE_COUNT = 4,
    WANTED_SPAN_NS = 250 * 1000 * 1000,
    /* A GPU queues about 1,000 launches. With more records than that out, they are brief ones. */
    SMALLEST_BUFFERS_IN_QUEUE = 1024 / MIN_RECORDS,
};

/* Nothing is known of the first work, which may well be a long queue of slow kernels. */
static _Atomic uint64_t wanted_records = MIN_RECORDS;
static _Atomic uint64_t lent_count;
static atomic_bool brought_work;
/* Of the largest size. malloc may give a freed one's pages back, and launches would fault on them.
 */
static uint8_t *_Atomic spares[SPARE_COUNT];

static uint8_t *allocate(size_t bytes)
{
    uint8_t *buffer = NULL;

    for (size_t i = 0; i < SPARE_COUNT && bytes == MAX_BYTES && !buffer; i++) {
        buffer = atomic_exchange(&spares[i], NULL);
    }
    return buffer ? buffer : malloc(bytes);
}

static void release(uint8_t *buffer, size_t bytes)
{
    for (size_t i = 0; i < SPARE_COUNT && bytes == MAX_BYTES && buffer; i++) {
        buffer = atomic_exchange(&spares[i], buffer);
    }
    free(buffer);
}

static uint64_t within_limits(uint64_t records)
{
    return records < MIN_RECORDS ? MIN_RECORDS : (records > MAX_RECORDS ? MAX_RECORDS : records);
}

void buffers_lend(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    uint64_t out = lent_count;
    uint64_t excess = out > SMALLEST_BUFFERS_IN_QUEUE ? out - SMALLEST_BUFFERS_IN_QUEUE : 0;
    uint64_t records = within_limits(wanted_records + excess * MIN_RECORDS);
    size_t wanted_bytes = records * RECORD_BYTES > MIN_BYTES ? records * RECORD_BYTES : MIN_BYTES;

    *buffer = allocate(wanted_bytes);
    *bytes = *buffer ? wanted_bytes : 0;
    *max_records = records;
    lent_count += *buffer != NULL;
}

void buffers_take_back(uint8_t *buffer, size_t bytes, uint64_t work_count, uint64_t work_ns)
{
    /* At most twice what was seen: a few brief copies at the start say little about the kernels. */
    if (work_count > 0) {
        uint64_t fitting = WANTED_SPAN_NS / (work_ns / work_count + 1);
        uint64_t trusted = 2 * work_count > wanted_records ? 2 * work_count : wanted_records;
        wanted_records = within_limits(fitting < trusted ? fitting : trusted);
        brought_work = true;
    }
    lent_count -= buffer != NULL;
    release(buffer, bytes);
}

bool buffers_are_all_back(void)
{
    return lent_count == 0;
}

bool buffers_brought_work(void)
{
    return atomic_exchange(&brought_work, false);
}
