#include "preload/unwind/detours.h"

#include "preload/support/index.h"
#include "preload/support/system.h"

#include <stdatomic.h>

enum {
    /* Never more than half full, so that every search ends, and soon. */
    BUCKET_COUNT = 2 * DETOUR_COUNT
};

uintptr_t detours_code;
uintptr_t detours_code_bytes;
struct detour detours[DETOUR_COUNT];

/* A detour's number plus 1. They are handed out in order, so that unused ones cost no memory. */
static _Atomic uint16_t buckets[BUCKET_COUNT];
static _Atomic uint32_t taken;
static uintptr_t common_frame_shift;

void detours_start(const void *code, uintptr_t frame_shift)
{
    common_frame_shift = frame_shift;
    detours_code = (uintptr_t)code;
    atomic_thread_fence(memory_order_release);
    detours_code_bytes = (uintptr_t)DETOUR_COUNT * DETOUR_BYTES;
}

static uintptr_t code_of(uint32_t number)
{
    return detours_code + (uintptr_t)number * DETOUR_BYTES;
}

/* Threads that race may give one address two detours, which is only a waste. */
static COLD uintptr_t take(uintptr_t return_address, uint32_t position)
{
    uint32_t number = taken < DETOUR_COUNT ? taken++ : DETOUR_COUNT;
    uint16_t empty = 0;

    if (number >= DETOUR_COUNT) {
        return 0;
    }
    detours[number] = (struct detour){return_address, common_frame_shift};
    while (!atomic_compare_exchange_strong(&buckets[position++ % BUCKET_COUNT], &empty,
                                           (uint16_t)(number + 1))) {
        empty = 0;
    }
    /* Its page may fault, which must not happen after the call's events have been read. */
    (void)*(const volatile char *)code_of(number);
    return code_of(number);
}

uintptr_t detours_find(uintptr_t return_address)
{
    for (uint32_t position = index_hash((struct index_key){return_address, 0});; position++) {
        uint32_t entry = buckets[position % BUCKET_COUNT];
        if (entry == 0) {
            return take(return_address, position);
        }
        if (detours[entry - 1].return_address == return_address) {
            return code_of(entry - 1);
        }
    }
}
