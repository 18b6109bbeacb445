#include "preload/unwind/memo.h"

#include <string.h>

static uint8_t *memo_set(struct memo *memo, struct memo_start start)
{
    struct index_key key = {(uintptr_t)start.frame, start.hint};

    return memo->sets[index_hash(key) % MEMO_SETS];
}

static uint32_t make_latest(struct memo *memo, uint8_t number)
{
    memo->entries[memo->latest].successor = number;
    memo->latest = number;
    return memo->entries[number].result;
}

uint32_t memo_search(struct memo *memo, struct memo_start start)
{
    const uint8_t *set = memo_set(memo, start);

    for (int way = 0; way < MEMO_WAYS; way++) {
        if (memo_entry_holds(&memo->entries[set[way]], start)) {
            return make_latest(memo, set[way]);
        }
    }
    /* The set may have lost track of it: many paths can share one start and hint. */
    for (uint32_t i = 0; i < MEMO_ENTRIES && i < memo->stored; i++) {
        if (memo_entry_holds(&memo->entries[i], start)) {
            return make_latest(memo, (uint8_t)i);
        }
    }
    return 0;
}

void memo_store(struct memo *memo, struct memo_start start, const struct walk *walk,
                uint32_t result)
{
    if (!walk->repeatable) {
        return;
    }
    uint8_t number = (uint8_t)(memo->stored++ % MEMO_ENTRIES);
    struct memo_entry *entry = &memo->entries[number];
    uint8_t *set = memo_set(memo, start);

    entry->frame = start.frame;
    entry->return_address = start.frame->return_address;
    entry->epoch = start.epoch;
    entry->result = result;
    entry->witness_count = (uint16_t)walk->witness_count;
    memcpy(entry->witnesses, walk->witnesses, walk->witness_count * sizeof *entry->witnesses);
    memmove(set + 1, set, MEMO_WAYS - 1);
    set[0] = number;
    make_latest(memo, number);
}

void memo_clear(struct memo *memo)
{
    for (uint32_t i = 0; i < MEMO_ENTRIES && i < memo->stored; i++) {
        memo->entries[i].frame = NULL;
    }
    memo->stored = 0;
}
