/* Texts in aligned columns, for a terminal. Control characters in them are made harmless. */
#ifndef TOOLS_TABLE_GRID_H
#define TOOLS_TABLE_GRID_H

#include "tools/support/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define GRID_ANY_WIDTH SIZE_MAX

enum {
    /* Blanks between columns. */
    GRID_GAP = 2,
    SCREEN_LEAST_WIDTH = 40,
};

/* The width that screens are made for: the terminal's, or 100 for anything else. */
size_t screen_width(void);
/* Says where the next screens will go. -1 is for a file. */
void screen_fit_to(int descriptor);
/* Overrides that, unless it is 0. */
void screen_force_width(size_t width);

struct grid_column {
    /* The heading, then one text for each row. */
    const char **texts;
    /* Names are aligned left and may be shortened; numbers are aligned right and never are. */
    bool holds_names;
    size_t width;
};

/* Set the number of rows, and zero the rest. */
struct grid {
    size_t row_count;
    LIST(struct grid_column) columns;
    /* So many of the last columns are left out rather than have the others give way. */
    size_t optional_columns;
    struct pool pool;
};

/* Returns the column's texts, to be filled in. */
const char **grid_add_column(struct grid *grid, const char *heading, bool holds_names);
/* Columns that do not fit go into further blocks, which repeat the leading names. Frees the grid.
 */
void grid_print(struct grid *grid, size_t max_width, FILE *stream);
void grid_free(struct grid *grid);

/* In a terminal's cells, as all widths here are. */
size_t grid_width_of(const char *text);
/* The text's start and end, of at most these widths, round two dots; or all if it is no wider. */
const char *grid_abridge(struct pool *pool, const char *text, size_t head_width, size_t tail_width);

/* Breaks at spaces, and indents the lines after the first. */
void print_wrapped(const char *text, size_t max_width, FILE *stream);
void print_indented(const char *text, size_t indent, size_t max_width, FILE *stream);

#endif
