/* A hash table whose keys are a text and a number. A `numbering` is too slow for every line. */
#ifndef TOOLS_IMPORT_CRAY_KEYS_H
#define TOOLS_IMPORT_CRAY_KEYS_H

#include "tools/import/cray_scan.h"
#include "tools/support/memory.h"

struct cray_key {
    uint64_t hash;
    char *text;
    size_t length;
    int64_t number;
    /* The caller's. It starts as missing. */
    int64_t value;
};

/* Zeroed is empty. */
struct cray_keys {
    struct cray_key *slots;
    size_t capacity;
    size_t count;
};

#define CRAY_NO_TEXT ((struct scan){0})

/* Adds the key if it is new. The result is valid until the next search. */
struct cray_key *cray_keys_find(struct cray_keys *keys, struct scan text, int64_t number);
void cray_keys_free(struct cray_keys *keys);

#endif
