#include "tools/import/cray_keys.h"

#include "tools/profile/profile.h"

#include <stdlib.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const char *text, size_t length, int64_t number)
{
    uint64_t hash = mix(length, (uint64_t)number);
    uint64_t word = 0;
    size_t i = 0;

    for (; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        hash = mix(hash, word);
    }
    if (length >= sizeof word) {
        memcpy(&word, text + length - sizeof word, sizeof word);
        return mix(hash, word);
    }
    for (; i < length; i++) {
        word = word << 8 | (unsigned char)text[i];
    }
    return mix(hash, word);
}

static void grow(struct cray_keys *keys)
{
    size_t capacity = keys->capacity ? 2 * keys->capacity : 8;
    struct cray_key *slots = memory_allocate(capacity, sizeof *slots);

    for (size_t i = 0; i < keys->capacity; i++) {
        if (!keys->slots[i].text) {
            continue;
        }
        size_t slot = keys->slots[i].hash & (capacity - 1);
        while (slots[slot].text) {
            slot = (slot + 1) & (capacity - 1);
        }
        slots[slot] = keys->slots[i];
    }
    free(keys->slots);
    keys->slots = slots;
    keys->capacity = capacity;
}

struct cray_key *cray_keys_find(struct cray_keys *keys, struct scan text, int64_t number)
{
    const char *bytes = text.next ? text.next : "";
    size_t length = text.next ? scan_length(text) : 0;
    uint64_t hash = hash_of(bytes, length, number);

    if (2 * keys->count >= keys->capacity) {
        grow(keys);
    }
    for (size_t slot = hash;; slot++) {
        struct cray_key *key = &keys->slots[slot & (keys->capacity - 1)];
        if (!key->text) {
            *key = (struct cray_key){hash, memory_allocate(length + 1, 1), length, number, MISSING};
            memcpy(key->text, bytes, length);
            keys->count++;
            return key;
        }
        if (key->hash == hash && key->number == number && key->length == length &&
            (length == 0 || memcmp(key->text, bytes, length) == 0)) {
            return key;
        }
    }
}

void cray_keys_free(struct cray_keys *keys)
{
    for (size_t i = 0; i < keys->capacity; i++) {
        free(keys->slots[i].text);
    }
    free(keys->slots);
    *keys = (struct cray_keys){0};
}
