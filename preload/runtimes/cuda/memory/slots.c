#include "preload/runtimes/cuda/memory/slots.h"

#include "preload/support/system.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 256,
    MAX_CAPACITY = 1 << 30,
};

static void *item_at(const struct slots *slots, uint32_t slot)
{
    return (char *)slots->items + slot * slots->item_bytes;
}

static bool grow(struct slots *slots)
{
    uint32_t capacity = slots->capacity ? 2 * slots->capacity : FIRST_CAPACITY;
    void *items = capacity <= MAX_CAPACITY ? system_allocate(capacity * slots->item_bytes) : NULL;

    if (!items) {
        return false;
    }
    if (slots->items) {
        memcpy(items, slots->items, slots->capacity * slots->item_bytes);
        system_free(slots->items, slots->capacity * slots->item_bytes);
    } else {
        slots->used = 1;
    }
    slots->items = items;
    slots->capacity = capacity;
    return true;
}

uint32_t slots_take(struct slots *slots, size_t item_bytes)
{
    uint32_t slot = slots->first_free;

    slots->item_bytes = item_bytes;
    if (slot != 0) {
        memcpy(&slots->first_free, item_at(slots, slot), sizeof slot);
        return slot;
    }
    return slots->used < slots->capacity || grow(slots) ? slots->used++ : 0;
}

void slots_give_back(struct slots *slots, uint32_t slot)
{
    memcpy(item_at(slots, slot), &slots->first_free, sizeof slot);
    slots->first_free = slot;
}
