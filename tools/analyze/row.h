/* A finished table's row, read by its columns' names. */
#ifndef TOOLS_ANALYZE_ROW_H
#define TOOLS_ANALYZE_ROW_H

#include "tools/analyze/table.h"

struct row {
    const struct table *table;
    const struct cell *cells;
};

/* Empty, or NULL, if the table has no such column. */
struct cell cell_in(struct row row, const char *column);
const char *text_in(struct row row, const char *column);

#endif
