/* Remembers what was worked out for a pair of addresses or numbers. It owns none of the results. */
#ifndef TOOLS_SYMBOLS_MEMO_H
#define TOOLS_SYMBOLS_MEMO_H

#include "preload/support/index.h"
#include "tools/support/memory.h"

#define MEMO_KEY(one, other) ((struct index_key){(uintptr_t)(one), (uintptr_t)(other)})

/* Zeroed is empty. */
struct memo {
    LIST(void *) results;
    struct index positions;
};

/* NULL if nothing was kept. */
void *memo_find(const struct memo *memo, struct index_key key);
/* Returns `result`. */
void *memo_keep(struct memo *memo, struct index_key key, void *result);
void memo_free(struct memo *memo);

#endif
