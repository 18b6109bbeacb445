/* The tables that can be computed from a profile. */
#ifndef TOOLS_ANALYZE_TABLES_TABLES_H
#define TOOLS_ANALYZE_TABLES_TABLES_H

#include "tools/analyze/builder.h"

/* Ends with NULL. */
extern const struct table_definition *const table_definitions[];

/* NULL if there is none of that name. */
const struct table_definition *tables_find(const char *name);
/* The table borrows texts from the profile. */
struct table tables_build(const struct table_definition *definition, const struct profile *profile);
/* The same, for a table whose rows are read only by table_for_each_row, and need not be kept. */
struct table tables_open(const struct table_definition *definition, const struct profile *profile);

#endif
