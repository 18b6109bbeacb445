#include "tools/support/interner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 4096
};

/* The key's number plus 1, or 0 with `slot` where it belongs. */
static uint32_t find(const struct interner *interner, const char *key, struct index_key *slot)
{
    uint32_t found = 0;

    *slot = (struct index_key){index_hash_text(key), 0};
    while ((found = index_find(&interner->numbers, *slot)) != 0 &&
           strcmp(interner->keys.items[found - 1], key) != 0) {
        slot->low++;
    }
    return found;
}

static const char *store(struct interner *interner, const char *key)
{
    size_t bytes = strlen(key) + 1;

    if (bytes > BLOCK_BYTES / 8) {
        return pool_copy(&interner->blocks, key);
    }
    if (bytes > interner->room_bytes) {
        interner->room = pool_allocate(&interner->blocks, BLOCK_BYTES, 1);
        interner->room_bytes = BLOCK_BYTES;
    }
    interner->room_bytes -= bytes;
    return memcpy(interner->room + interner->room_bytes, key, bytes);
}

size_t interner_number(struct interner *interner, const char *key)
{
    struct index_key slot;
    uint32_t found = find(interner, key, &slot);

    if (found != 0) {
        return found - 1;
    }
    *LIST_PUSH(interner->keys) = store(interner, key);
    if (!index_insert(&interner->numbers, slot, (uint32_t)interner->keys.count)) {
        memory_run_out();
    }
    return interner->keys.count - 1;
}

const char *interner_keep(struct interner *interner, const char *text)
{
    if (!text) {
        return NULL;
    }
    size_t number = interner_number(interner, text);
    return interner->keys.items[number];
}

static void append(struct interner *interner, const char *bytes, size_t length)
{
    if (interner->draft_length + length > interner->draft_capacity) {
        interner->draft_capacity = 2 * (interner->draft_length + length);
        interner->draft = memory_or_die(realloc(interner->draft, interner->draft_capacity));
    }
    memcpy(interner->draft + interner->draft_length, bytes, length);
    interner->draft_length += length;
}

/* Six bits to a byte, none of them NUL, with the top bit set on the last. */
void interner_add_number(struct interner *interner, int64_t number)
{
    char digits[11];
    size_t length = 0;
    uint64_t rest = (uint64_t)number + 1;

    do {
        digits[length++] = (char)((rest & 0x3f) | (rest >> 6 ? 0x40 : 0x80));
        rest >>= 6;
    } while (rest != 0);
    append(interner, digits, length);
}

void interner_add_text(struct interner *interner, const char *text)
{
    size_t length = text ? strlen(text) : 0;

    interner_add_number(interner, text ? (int64_t)length : -1);
    if (length > 0) {
        append(interner, text, length);
    }
}

size_t interner_finish_key(struct interner *interner)
{
    append(interner, "", 1);
    interner->draft_length = 0;
    return interner_number(interner, interner->draft);
}

void interner_free(struct interner *interner)
{
    index_clear(&interner->numbers);
    free(interner->keys.items);
    free(interner->draft);
    pool_free(&interner->blocks);
    *interner = (struct interner){0};
}

/* A copy in lower case, to be freed, or NULL if the map takes its keys as they are. */
static char *fold(const struct text_map *map, const char *key)
{
    char *folded = map->ignores_case ? memory_or_die(strdup(key)) : NULL;

    for (char *letter = folded; letter && *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return folded;
}

union map_value *text_map_find(const struct text_map *map, const char *key)
{
    if (!key) {
        return NULL;
    }
    char *folded = fold(map, key);
    struct index_key slot;
    uint32_t found = find(&map->keys, folded ? folded : key, &slot);

    free(folded);
    return found != 0 ? &map->values.items[found - 1] : NULL;
}

union map_value *text_map_put(struct text_map *map, const char *key)
{
    char *folded = fold(map, key);
    size_t number = interner_number(&map->keys, folded ? folded : key);

    free(folded);
    return number < map->values.count ? &map->values.items[number] : LIST_PUSH(map->values);
}

void *text_map_pointer(const struct text_map *map, const char *key)
{
    const union map_value *value = text_map_find(map, key);

    return value ? value->pointer : NULL;
}

void text_map_free(struct text_map *map)
{
    interner_free(&map->keys);
    free(map->values.items);
    *map = (struct text_map){.ignores_case = map->ignores_case};
}
