/* The header of pqos's monitoring output, as text or CSV, and the cells of a row under it. */
#ifndef TOOLS_IMPORT_PQOS_COLUMNS_H
#define TOOLS_IMPORT_PQOS_COLUMNS_H

#include "tools/import/text/fields.h"

enum {
    PQOS_NAME_BYTES = 32
};

struct pqos_column {
    /* As the text format has it: MISSES also for CSV's "LLC Misses". */
    char name[PQOS_NAME_BYTES];
    char unit[PQOS_NAME_BYTES];
    /* Text only: where its heading ends in the line. */
    size_t end;
    /* Not the time, what is monitored, the RMID, or a column that someone added. */
    bool has_values;
};

struct pqos_columns {
    struct pqos_column items[MAX_FIELDS];
    size_t count;
    /* NULL for text. */
    const char *separator;
    /* CSV only: the column that has it. */
    size_t time;
    /* The column that says what is monitored, and a word for that: "core", "pid". */
    size_t scope;
    const char *scope_kind;
};

/* False if the line is no header; the columns are then of no use. */
bool pqos_columns_parse(const char *line, struct pqos_columns *columns);
/* One cell for each column, empty where nothing was monitored. False if the line is no such row. */
bool pqos_columns_split(const struct pqos_columns *columns, const char *line, struct fields *cells);
/* Only a decimal or a "k" shows that a number has all its digits. */
bool pqos_shows_its_end(struct slice cell);
/* Whether it counts events, where the others are levels and rates. */
bool pqos_is_count(const char *name);

#endif
