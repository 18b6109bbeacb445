/* An array whose places are taken and given back. Place 0 is never used. Zeroed is empty. */
#ifndef PRELOAD_RUNTIMES_CUDA_MEMORY_SLOTS_H
#define PRELOAD_RUNTIMES_CUDA_MEMORY_SLOTS_H

#include <stddef.h>
#include <stdint.h>

struct slots {
    /* Moves when a place is taken. */
    void *items;
    size_t item_bytes;
    /* Places from here on have never been taken. */
    uint32_t used;
    uint32_t capacity;
    uint32_t first_free;
};

/* 0 when out of memory. */
uint32_t slots_take(struct slots *slots, size_t item_bytes);
/* Overwrites the item's first four bytes. */
void slots_give_back(struct slots *slots, uint32_t slot);

#endif
