/* A hash map from two words to a non-zero number. One thread at a time; never calls malloc. */
#ifndef PRELOAD_SUPPORT_INDEX_H
#define PRELOAD_SUPPORT_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index_key {
    uint64_t high;
    uint64_t low;
};

struct index_entry {
    struct index_key key;
    uint32_t value;
};

/* Zeroed is empty. */
struct index {
    struct index_entry *entries;
    uint32_t capacity;
    uint32_t count;
};

static inline uint32_t index_hash(struct index_key key)
{
    uint64_t mixed = key.high * 0x9e3779b97f4a7c15U ^ key.low * 0xc2b2ae3d27d4eb4fU;

    return (uint32_t)(mixed >> 32) ^ (uint32_t)(mixed >> 52);
}

/* The entry that holds the key, or the empty one where it belongs. */
static inline struct index_entry *index_probe(const struct index *index, struct index_key key)
{
    for (uint32_t position = index_hash(key);; position++) {
        struct index_entry *entry = &index->entries[position & (index->capacity - 1)];
        if (entry->value == 0 || (entry->key.high == key.high && entry->key.low == key.low)) {
            return entry;
        }
    }
}

/* 0 when absent. */
static inline uint32_t index_find(const struct index *index, struct index_key key)
{
    return index->entries ? index_probe(index, key)->value : 0;
}

/* Lets the cache misses of several look-ups overlap. */
static inline void index_prefetch(const struct index *index, struct index_key key)
{
    if (index->entries) {
        __builtin_prefetch(&index->entries[index_hash(key) & (index->capacity - 1)]);
    }
}

/* False when out of memory. */
bool index_insert(struct index *index, struct index_key key, uint32_t value);
void index_remove(struct index *index, struct index_key key);
void index_clear(struct index *index);

/* 64 bits, enough to stand for the text in a key. */
uint64_t index_hash_text(const char *text);
uint64_t index_hash_bytes(const char *text, size_t length);

#endif
