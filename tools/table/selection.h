/* The rows and columns of a table that a user asks for. */
#ifndef TOOLS_TABLE_SELECTION_H
#define TOOLS_TABLE_SELECTION_H

#include "tools/table/table.h"

/* Zeroed is all of them. */
struct table_selection {
    /* A pattern for the column `function`. */
    const char *function;
    const char *sort;
    int64_t top;
    /* With commas between them. */
    const char *columns;
};

enum selection_outcome {
    SELECTION_MADE,
    SELECTION_HAS_BAD_COLUMN,
    SELECTION_MATCHES_NOTHING,
};

bool table_selection_is_set(const struct table_selection *selection);
/* For a finished table that has its rows. Complains on failure. */
enum selection_outcome table_select(struct table *table, const struct table_selection *selection);

#endif
