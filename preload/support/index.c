#include "preload/support/index.h"

#include "preload/support/system.h"

#include <signal.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 128
};

/* Without signals, or a cancelled thread could leave the next one a table that has been freed. */
static void replace(struct index *index, struct index replacement)
{
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);

    system_free(index->entries, index->capacity * sizeof *index->entries);
    *index = replacement;
    system_change_signal_mask(SIG_SETMASK, mask);
}

static bool grow(struct index *index)
{
    struct index larger = {
        .capacity = index->capacity ? index->capacity * 2 : FIRST_CAPACITY,
        .count = index->count,
    };

    larger.entries = system_allocate(larger.capacity * sizeof *larger.entries);
    if (!larger.entries) {
        return false;
    }
    for (uint32_t i = 0; i < index->capacity; i++) {
        if (index->entries[i].value != 0) {
            *index_probe(&larger, index->entries[i].key) = index->entries[i];
        }
    }
    replace(index, larger);
    return true;
}

bool index_insert(struct index *index, struct index_key key, uint32_t value)
{
    if (index->count >= index->capacity / 2 && !grow(index)) {
        return false;
    }
    struct index_entry *entry = index_probe(index, key);
    if (entry->value == 0) {
        index->count++;
    }
    *entry = (struct index_entry){key, value};
    return true;
}

void index_remove(struct index *index, struct index_key key)
{
    if (index_find(index, key) == 0) {
        return;
    }
    struct index_entry *removed = index_probe(index, key);
    uint32_t position = (uint32_t)(removed - index->entries);

    removed->value = 0;
    index->count--;
    /* The gap would hide the entries that were pushed past it, so they are placed anew. */
    for (;;) {
        struct index_entry *next = &index->entries[++position & (index->capacity - 1)];
        struct index_entry displaced = *next;
        if (displaced.value == 0) {
            return;
        }
        next->value = 0;
        *index_probe(index, displaced.key) = displaced;
    }
}

void index_clear(struct index *index)
{
    if (index->entries) {
        replace(index, (struct index){0});
    }
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0xff51afd7ed558ccdU;
    hash = (hash ^ (hash >> 32)) * 0xc4ceb9fe1a85ec53U;
    return hash ^ (hash >> 29);
}

uint64_t index_hash_bytes(const char *text, size_t length)
{
    size_t left = length;
    uint64_t hash = mix(0, left);
    uint64_t word = 0;

    for (; left >= sizeof word; left -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; left > 0; left--) {
        word = word << 8 | (unsigned char)*text++;
    }
    return mix(hash, word);
}

uint64_t index_hash_text(const char *text)
{
    return index_hash_bytes(text, strlen(text));
}
