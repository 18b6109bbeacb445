/* A table whose rows merge by key as they are added. Every output format renders these. */
#ifndef TOOLS_TABLE_TABLE_H
#define TOOLS_TABLE_TABLE_H

#include "tools/profile/profile.h"
#include "tools/support/interner.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_FILE,
    /* A number that names something, such as a line or a pid. */
    COLUMN_LABEL,
    COLUMN_ADDRESS,
    COLUMN_COUNT,
    COLUMN_NS,
    COLUMN_BYTES,
    /* Bytes a second. */
    COLUMN_RATE,
    COLUMN_PERCENT,
    COLUMN_RATIO,
    /* Of any size, and exact if it is a count. */
    COLUMN_GPU_METRIC,
    /* The same, for a CPU metric or a series' value. */
    COLUMN_METRIC,
    /* An event that is not counted in whole units, such as energy. */
    COLUMN_AMOUNT,
};

enum column_merge {
    MERGE_KEY,
    MERGE_SUM,
    MERGE_MIN,
    MERGE_MAX,
    /* A text, or TABLE_SEVERAL if rows disagree. */
    MERGE_AGREE,
    /* Keeps the first value, or is worked out after all rows are in. */
    MERGE_NONE,
};

#define TABLE_SEVERAL "(several)"

struct column {
    const char *name;
    enum column_type type;
    enum column_merge merge;
    /* For working out other columns; never shown. */
    bool hidden;
};

/* What is known of a column that depends on the profile. */
struct column_traits {
    /* It is scaled up from groups of events that took turns. */
    bool estimated;
    /* Too much detail for the one-screen report. */
    bool quiet;
    /* It follows the events, but is none: see rank_columns.h. */
    bool is_about_ranks;
    /* The user named it, so it is printed even if it is empty. */
    bool is_asked_for;
    /* Metrics only. */
    const char *unit;
    const char *parent;
};

enum cell_state {
    /* There is nothing to measure here. It adds nothing to a sum. */
    CELL_EMPTY,
    CELL_VALUE,
    /* There is, but it was not measured. It makes a sum unknown too. */
    CELL_UNKNOWN,
};

struct cell {
    enum cell_state state;
    /* Percentages, ratios, metrics and amounts use `real`. */
    union {
        const char *text;
        int64_t number;
        double real;
    };
};

struct table;
typedef void row_visitor(const struct table *table, const struct cell *row, void *context);

/* Zeroed is empty. Texts are borrowed, unless they are in the pool. */
struct table {
    const char *name;
    LIST(struct column) columns;
    /* One for each column. */
    LIST(struct column_traits) traits;
    /* The columns from here on are events and what follows from them. */
    size_t first_event_column;
    LIST(struct cell *) rows;
    struct interner keys;
    struct pool pool;
    /* For texts that each process makes anew. */
    struct interner texts;
    /* Set if its rows are not kept, but made on demand from the definition and the profile. */
    void (*list_rows)(const struct table *table, row_visitor *visit, void *context);
    const struct table_definition *definition;
    const struct profile *profile;
};

bool column_holds_text(const struct column *column);
bool column_holds_reals(const struct column *column);

/* NULL is empty. */
struct cell cell_text(const char *text);
/* MISSING is empty for a label, and unknown for a measurement. */
struct cell cell_label(int64_t number);
struct cell cell_measured(int64_t number);
struct cell cell_real(double real);
void cell_add(struct cell *sum, struct cell cell);
/* Empty when the count is 0. */
struct cell cell_mean(struct cell total, struct cell count);
/* 0 unless it has a value. */
int64_t cell_number(struct cell cell);
/* MISSING unless it has a value. */
int64_t cell_amount(struct cell cell);

void table_add_columns(struct table *table, const struct column *columns, size_t count);
/* Returns its position. */
size_t table_add_column(struct table *table, struct column column, struct column_traits traits);
/* The position of the column with that name, or -1. */
int table_find_column(const struct table *table, const char *name);
/* The same for a column that must be there. A misspelt name ends the tool, so that tests see it. */
size_t table_column(const struct table *table, const char *name);

/* A cell with the table's own copy of the text. */
struct cell table_keep_text(struct table *table, const char *text);
/* Merges one cell for each column into the row with the same key, and returns its position. */
size_t table_add_row(struct table *table, const struct cell *cells);
/* Largest first, by the largest of the named columns; ties keep their order. Add no rows after. */
void table_sort(struct table *table, const char *const *column_names, size_t count);
/* Also for rows that are made on demand. A row lasts only until the visitor returns. */
void table_for_each_row(const struct table *table, row_visitor *visit, void *context);
void table_free(struct table *table);

/* A finished table's row, which is read by its columns' names. */
struct row {
    const struct table *table;
    const struct cell *cells;
};

/* The column must be there, as for table_column. */
struct cell cell_in(struct row row, const char *column);
const char *text_in(struct row row, const char *column);
/* For a column that only some tables or profiles have. Without it, these give empty or NULL. */
struct cell optional_cell_in(struct row row, const char *column);
const char *optional_text_in(struct row row, const char *column);

#endif
