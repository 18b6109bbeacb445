/* The tables of `nsys stats`, and the processes that they make. */
#ifndef TOOLS_IMPORT_NSYS_STATS_H
#define TOOLS_IMPORT_NSYS_STATS_H

#include "tools/import/common/importer.h"
#include "tools/import/nvidia/totals.h"
#include "tools/import/text/fields.h"

/* table.c: headers and rows, in the formats column, table, csv and tsv. */

enum nsys_column {
    NSYS_TOTAL_TIME,
    NSYS_TOTAL_SIZE,
    NSYS_MIN,
    NSYS_MAX,
    NSYS_DEVIATION,
    NSYS_CALLS,
    NSYS_INSTANCES,
    NSYS_COUNT,
    NSYS_NAME,
    NSYS_RANGE,
    NSYS_CATEGORY,
    NSYS_STYLE,
    NSYS_GRID,
    NSYS_SOURCE,
    NSYS_COLUMN_COUNT,
};

struct nsys_header {
    /* A space for aligned text, and NUL while there is no header. */
    char separator;
    size_t width;
    /* From 1; 0 for a column that the table lacks. */
    size_t places[NSYS_COLUMN_COUNT];
    /* What makes nanoseconds or bytes of a column's numbers; 0 if its heading has no unit. */
    double factors[NSYS_COLUMN_COUNT];
};

/* Zeroed, with the import set, has no header yet. Free the row's buffer. */
struct nsys_table {
    struct import *import;
    struct nsys_header header;
    struct cells row;
    int64_t line;
    struct number_evidence evidence;
    /* A cell could not be read, which has been said. */
    bool failed;
};

/* False unless it is a summary's, with a total, a count and a name. */
bool nsys_header_parse(const char *line, struct nsys_header *header);
/* The factor of a unit in brackets, such as "Total (MB)" or an old title's; 0 if there is none. */
double nsys_unit_in(const char *text);

/* False for a line that is no row of the table. */
bool nsys_take_row(struct nsys_table *table, const char *line);
/* NULL if the table lacks the column. */
const char *nsys_cell(const struct nsys_table *table, enum nsys_column column);
/* For a bad cell, these complain, set `failed` and give MISSING. */
int64_t nsys_count(struct nsys_table *table);
/* In nanoseconds or bytes; MISSING if there is no such column. */
double nsys_amount(struct nsys_table *table, enum nsys_column column);

/* runs.c: makes processes of the tables, which may repeat each other. */

enum nsys_subject {
    NSYS_API_CALLS,
    NSYS_KERNELS,
    NSYS_COPY_TIMES,
    NSYS_COPY_SIZES,
    NSYS_PUSHED_RANGES,
    NSYS_STARTED_RANGES,
    NSYS_OPENACC,
    NSYS_SUBJECT_COUNT,
};

/* What one table says of one subject. */
struct nsys_rows {
    LIST(struct nvidia_total) list;
    /* Of them all. */
    int64_t count;
    int64_t ns;
    /* Its table sums up other tables, or splits their rows, so it may well stand beside them. */
    bool is_another_view;
};

/* Zeroed, with the import set, is empty. */
struct nsys_run {
    struct import *import;
    struct nsys_rows subjects[NSYS_SUBJECT_COUNT];
    bool is_cut_short;
    bool has_cut_names;
};

void nsys_rows_add(struct nsys_rows *rows, struct nvidia_total total);
/* Takes over the lists of a table's rows. A table that belongs to a later run finishes this one. */
void nsys_run_add_table(struct nsys_run *run, struct nsys_rows table[NSYS_SUBJECT_COUNT]);
/* Adds its process, if it has rows, and leaves it empty. */
void nsys_run_finish(struct nsys_run *run);

#endif
