/*
 * One thread's memory of recent walks. Recognising one takes a comparison for each witness, which
 * is what makes a call's full path cheap.
 */
#ifndef PRELOAD_UNWIND_MEMO_H
#define PRELOAD_UNWIND_MEMO_H

#include "preload/support/index.h"
#include "preload/unwind/walk.h"

enum {
    MEMO_SETS = 64,
    MEMO_WAYS = 8,
    MEMO_ENTRIES = 128,
};

/* Where a walk begins. */
struct memo_start {
    const struct machine_frame *frame;
    /* Anything that tends to differ between paths that begin at the same depth. */
    uint64_t hint;
    uint64_t epoch;
};

struct memo_entry {
    const struct machine_frame *frame;
    uintptr_t return_address;
    uint64_t epoch;
    uint32_t result;
    uint16_t witness_count;
    /* The entry that was found after this one last time. Loops make it a good guess. */
    uint8_t successor;
    struct walk_witness witnesses[WALK_MAX_WITNESSES];
};

/* Zeroed is empty. Entries are handed out in order, so that unused ones cost no memory. */
struct memo {
    uint8_t sets[MEMO_SETS][MEMO_WAYS];
    uint32_t stored;
    uint8_t latest;
    struct memo_entry entries[MEMO_ENTRIES];
};

/* In order, so that it reads only slots that a walk would have read too. */
static inline bool memo_entry_holds(const struct memo_entry *entry, struct memo_start start)
{
    if (entry->frame != start.frame || entry->epoch != start.epoch ||
        entry->return_address != start.frame->return_address) {
        return false;
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < entry->witness_count; i++) {
        if (*entry->witnesses[i].slot != entry->witnesses[i].value) {
            return false;
        }
    }
    return true;
}

uint32_t memo_search(struct memo *memo, struct memo_start start);

/* What was stored for the walk that would now be made from `start`, or 0. */
static inline uint32_t memo_find(struct memo *memo, struct memo_start start)
{
    uint8_t guess = memo->entries[memo->latest].successor;

    if (!memo_entry_holds(&memo->entries[guess], start)) {
        return memo_search(memo, start);
    }
    memo->latest = guess;
    return memo->entries[guess].result;
}

void memo_store(struct memo *memo, struct memo_start start, const struct walk *walk,
                uint32_t result);
void memo_clear(struct memo *memo);

#endif
