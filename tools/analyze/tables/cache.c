#include "tools/analyze/tables/cache.h"

#include "tools/analyze/tables/tables.h"
#include "tools/support/text.h"

#include <stdlib.h>

const struct table *table_cache_get(struct table_cache *cache, const char *name)
{
    for (size_t i = 0; i < cache->tables.count; i++) {
        if (text_equals(cache->tables.items[i]->name, name)) {
            return cache->tables.items[i];
        }
    }
    struct table *table = memory_allocate(1, sizeof *table);
    *table = tables_build(tables_find(name), cache->profile);
    *LIST_PUSH(cache->tables) = table;
    return table;
}

void table_cache_free(struct table_cache *cache)
{
    for (size_t i = 0; i < cache->tables.count; i++) {
        table_free(cache->tables.items[i]);
        free(cache->tables.items[i]);
    }
    free(cache->tables.items);
}
