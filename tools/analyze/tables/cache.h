/* Builds each of a profile's tables once, however often it is asked for. */
#ifndef TOOLS_ANALYZE_TABLES_CACHE_H
#define TOOLS_ANALYZE_TABLES_CACHE_H

#include "tools/table/table.h"

/* Set the profile, and zero the rest. */
struct table_cache {
    const struct profile *profile;
    LIST(struct table *) tables;
};

/* The name must be a table's. */
const struct table *table_cache_get(struct table_cache *cache, const char *name);
void table_cache_free(struct table_cache *cache);

#endif
