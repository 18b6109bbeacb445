/* The headers and rows of nvprof's tables, aligned or as CSV, and the values in their cells. */
#ifndef TOOLS_IMPORT_NVPROF_TABLE_H
#define TOOLS_IMPORT_NVPROF_TABLE_H

#include "tools/import/common/importer.h"
#include "tools/import/text/fields.h"

enum nvprof_table_kind {
    NVPROF_NO_TABLE,
    NVPROF_SUMMARY,
    NVPROF_UNIFIED_MEMORY,
    NVPROF_TRACE,
    NVPROF_METRICS,
    NVPROF_METRIC_TRACE,
};

/* Zeroed, with the import set, has no header yet. */
struct nvprof_table {
    struct import *import;
    enum nvprof_table_kind kind;
    /* A space for aligned text. */
    char separator;
    struct cells headings;
    struct cells units;
    struct cells row;
    int64_t line;
    struct number_evidence evidence;
    /* A cell of the row could not be read, which has been said. */
    bool failed;
};

enum nvprof_unit {
    UNIT_NONE,
    UNIT_NS,
    UNIT_BYTES,
    UNIT_RATE,
    UNIT_PERCENT,
    UNIT_LEVEL,
};

struct nvprof_quantity {
    double value;
    enum nvprof_unit unit;
};

bool nvprof_is_header(const char *line);
/* These change nothing that matters, and give false, for a line of another sort. */
bool nvprof_take_header(struct nvprof_table *table, const char *line);
bool nvprof_take_units(struct nvprof_table *table, const char *line);
bool nvprof_take_row(struct nvprof_table *table, const char *line);
void nvprof_table_free(struct nvprof_table *table);

/* 0 if the line ends inside quotes. */
size_t nvprof_count_cells(const char *line, char separator);
/* The header that a row must have had, told from its shape. NULL if it is no row of nvprof's. */
const char *nvprof_lost_header(const char *line);

/* The row's cell under a heading. NULL if there is no such column, or the cell is empty or "-". */
const char *nvprof_cell(const struct nvprof_table *table, const char *heading);
/* These give MISSING for such a cell. For a bad one they also complain, and set `failed`. */
int64_t nvprof_whole(struct nvprof_table *table, const char *heading);
/* In nanoseconds or bytes, by the unit in the cell or else in the row of units. */
int64_t nvprof_amount(struct nvprof_table *table, const char *heading, enum nvprof_unit unit);
/* False for no value, and for a bad one. */
bool nvprof_quantity(struct nvprof_table *table, const char *heading,
                     struct nvprof_quantity *quantity);
/* Says once what is wrong with a cell. Returns MISSING. */
int64_t nvprof_reject(struct nvprof_table *table, const char *heading, const char *expected);
/* UNIT_NONE if the text is no unit. */
enum nvprof_unit nvprof_unit_of(const char *text, double *factor);
/* Its position, or -1. */
int nvprof_column(const struct nvprof_table *table, const char *heading);

#endif
