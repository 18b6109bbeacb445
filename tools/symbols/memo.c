#include "tools/symbols/memo.h"

#include <stdlib.h>

void *memo_find(const struct memo *memo, struct index_key key)
{
    uint32_t position = index_find(&memo->positions, key);

    return position != 0 ? memo->results.items[position - 1] : NULL;
}

void *memo_keep(struct memo *memo, struct index_key key, void *result)
{
    *LIST_PUSH(memo->results) = result;
    index_insert(&memo->positions, key, (uint32_t)memo->results.count);
    return result;
}

void memo_free(struct memo *memo)
{
    free(memo->results.items);
    index_clear(&memo->positions);
    *memo = (struct memo){0};
}
