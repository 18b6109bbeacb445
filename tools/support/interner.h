/* The tool's hash tables: one that gives each distinct key a number, and a map on top of that. */
#ifndef TOOLS_SUPPORT_INTERNER_H
#define TOOLS_SUPPORT_INTERNER_H

#include "preload/support/index.h"
#include "tools/support/memory.h"

/* Zeroed is empty. A new key's number is the count of those before it. */
struct interner {
    /* By their numbers. The texts stay in place until the interner is freed. */
    LIST(const char *) keys;
    /* From a key's hash, and how many earlier keys share that, to its number plus 1. */
    struct index numbers;
    /* The blocks that hold the keys, and what is left of the last one. */
    struct pool blocks;
    char *room;
    size_t room_bytes;
    /* The key that is being built from parts. */
    char *draft;
    size_t draft_length;
    size_t draft_capacity;
};

size_t interner_number(struct interner *interner, const char *key);
/* The interner's one copy of the text. NULL stays NULL. */
const char *interner_keep(struct interner *interner, const char *text);

/* These build a key from parts. NULL is a value of its own. */
void interner_add_text(struct interner *interner, const char *text);
void interner_add_number(struct interner *interner, int64_t number);
/* The number of the key built since the last call. */
size_t interner_finish_key(struct interner *interner);

void interner_free(struct interner *interner);

union map_value {
    size_t number;
    const char *text;
    void *pointer;
};

/* Zeroed is empty. It copies its keys, and does not own what its values point to. */
struct text_map {
    bool ignores_case;
    struct interner keys;
    /* In the order of their keys' first use. */
    LIST(union map_value) values;
};

/* NULL if the key is NULL or absent. A value stays in place until a key is added. */
union map_value *text_map_find(const struct text_map *map, const char *key);
/* Adds the key, with a zeroed value, if it is absent. */
union map_value *text_map_put(struct text_map *map, const char *key);
/* The key's `pointer`, or NULL if it is absent. */
void *text_map_pointer(const struct text_map *map, const char *key);
void text_map_free(struct text_map *map);

#endif
