/* Arithmetic on times and counts, which are never negative. */
#ifndef PRELOAD_SUPPORT_AMOUNTS_H
#define PRELOAD_SUPPORT_AMOUNTS_H

#include <stdint.h>

static inline uint64_t lesser(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

/* A difference that stops at 0. */
static inline uint64_t excess(uint64_t amount, uint64_t over)
{
    return amount > over ? amount - over : 0;
}

#endif
