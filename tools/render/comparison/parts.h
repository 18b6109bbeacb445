/* The blocks of a comparison's screen, and what they share. */
#ifndef TOOLS_RENDER_COMPARISON_PARTS_H
#define TOOLS_RENDER_COMPARISON_PARTS_H

#include "tools/compare/comparison.h"
#include "tools/render/screen/labels.h"
#include "tools/table/grid.h"

struct screen {
    const struct comparison *comparison;
    FILE *stream;
    /* It has more than one benchmark. */
    bool is_suite;
    /* The marks that were printed, and so need explaining. */
    bool marked_noise;
    bool marked_estimate;
    bool showed_gpu_ratios;
    struct pool pool;
};

/* It lives in the screen's pool. */
struct rows {
    struct row *items;
    size_t count;
};

/* The rows with that text in that column; with no column, all. */
struct rows screen_rows(struct screen *screen, enum comparison_table table, const char *column,
                        const char *text);
struct rows screen_narrow(struct screen *screen, struct rows rows, const char *column,
                          const char *text);
/* The first row with each text in that column. Rows without one are left out. */
struct rows screen_distinct(struct screen *screen, struct rows rows, const char *column);
/* The row of the benchmarks table for a row's baseline. */
struct row screen_baseline(struct screen *screen, struct row row);

__attribute__((format(printf, 2, 3))) void screen_line(struct screen *screen, const char *format,
                                                       ...);
/* A variant's name, short enough to head a column. */
const char *screen_heading(struct screen *screen, const char *variant);
/* The same for a row's baseline, and never like its variant's. */
const char *screen_base_heading(struct screen *screen, struct row row);
/* Frees the grid. */
void screen_grid(struct screen *screen, struct grid *grid);
const char *screen_cell(struct screen *screen, struct row row, const char *column);
const char *screen_number(struct screen *screen, struct cell ratio);
/* The row's ratio, in parentheses if it is noise. */
const char *screen_ratio(struct screen *screen, struct row row);
const char *screen_interval(struct screen *screen, struct row row);
/* "wall time" for "wall_ns". */
const char *screen_basis(const char *basis);

/* Each begins with a blank line, if it prints anything. */
void screen_print_suite(struct screen *screen, const char *variant);
void screen_print_bandwidths(struct screen *screen);
void screen_print_quantities(struct screen *screen, const char *benchmark, bool in_full);
void screen_print_differences(struct screen *screen, const char *variant);

#endif
