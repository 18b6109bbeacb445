/* Numbers distinct keys 0, 1, 2 and so on. A key is built part by part. Zeroed is empty. */
#ifndef TOOLS_SUPPORT_INTERNER_H
#define TOOLS_SUPPORT_INTERNER_H

#include "preload/support/index.h"
#include "tools/support/memory.h"

struct interner {
    /* The distinct keys as texts, one after another, and then the one being built. */
    char *keys;
    size_t finished_length;
    size_t length;
    size_t capacity;
    LIST(size_t) starts;
    /* From a key's hash, and how many earlier keys share that, to its number plus 1. */
    struct index numbers;
};

/* NULL is a value of its own. */
void interner_add_text(struct interner *interner, const char *text);
void interner_add_number(struct interner *interner, int64_t number);
/* The number of the key built since the last call. A new key gets the count of those before it. */
size_t interner_finish_key(struct interner *interner);
void interner_free(struct interner *interner);

#endif
