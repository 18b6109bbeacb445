/* One variant of a suite: a row for each benchmark, then the means. */
#include "tools/compare/statistics.h"
#include "tools/render/comparison/parts.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    ARITHMETIC,
    GEOMETRIC,
    PAIRS,
    MEAN_LINES,
};

struct block {
    struct screen *screen;
    struct rows rows;
    struct rows means;
    /* What the first row's ratio is of. */
    const char *basis;
    bool mixes_bases;
    struct grid grid;
};

static double weight_of(struct row row)
{
    struct cell ratio = cell_in(row, "ratio");

    return ratio.state == CELL_VALUE ? ratio.real : -1;
}

static int compare_ratios(const void *one_item, const void *other_item)
{
    struct row one = *(const struct row *)one_item;
    struct row other = *(const struct row *)other_item;

    if (weight_of(one) != weight_of(other)) {
        return weight_of(one) > weight_of(other) ? -1 : 1;
    }
    return strcmp(text_in(one, "benchmark"), text_in(other, "benchmark"));
}

static bool any_has(struct rows rows, const char *column)
{
    for (size_t i = 0; i < rows.count; i++) {
        struct cell cell = cell_in(rows.items[i], column);
        if (cell.state == CELL_VALUE && cell.real != 0) {
            return true;
        }
    }
    return false;
}

/* With `of`, the column ends with the means of that ratio. */
static const char **add_column(struct block *block, const char *heading, const char *of)
{
    struct screen *screen = block->screen;
    const char **texts = grid_add_column(&block->grid, heading, block->grid.columns.count == 0);
    struct rows means = screen_narrow(screen, block->means, "of", of);
    const char **below = texts + block->rows.count;

    for (size_t i = 0; i < block->grid.row_count; i++) {
        texts[i] = "";
    }
    if (means.count > 0) {
        below[ARITHMETIC] = screen_number(screen, cell_in(means.items[0], "arithmetic"));
        below[GEOMETRIC] = screen_number(screen, cell_in(means.items[0], "geometric"));
        below[PAIRS] = screen_cell(screen, means.items[0], "pairs");
    }
    return texts;
}

static const char *time_or_status(struct block *block, struct row row, const char *basis)
{
    const char *status = text_in(row, "status");
    const char *time = screen_cell(block->screen, row, basis ? basis : block->basis);

    if (text_equals(status, "ok")) {
        return time;
    }
    if (cell_number(cell_in(row, "runs")) == 0) {
        return status;
    }
    return pool_format(&block->screen->pool, "%s!", time);
}

static void add_times(struct block *block)
{
    struct screen *screen = block->screen;
    struct row first = block->rows.items[0];
    const char **names = add_column(block, "Benchmark", NULL);
    const char **bases = add_column(block, screen_base_heading(screen, first), NULL);
    const char **times = add_column(block, screen_heading(screen, text_in(first, "variant")), NULL);
    const char **ratios = add_column(block, "Ratio", "ratio");

    for (size_t i = 0; i < block->rows.count; i++) {
        struct row row = block->rows.items[i];
        const char *basis = text_in(row, "basis");
        bool stands_out = basis && !text_equals(basis, block->basis);
        names[i] =
            pool_format(&screen->pool, "%s%s", text_in(row, "benchmark"), stands_out ? " *" : "");
        bases[i] = time_or_status(block, screen_baseline(screen, row), basis);
        times[i] = time_or_status(block, row, basis);
        ratios[i] = screen_ratio(screen, row);
        block->mixes_bases |= stands_out;
    }
    names[block->rows.count + ARITHMETIC] = "Arithmetic mean";
    names[block->rows.count + GEOMETRIC] = "Geometric mean";
    names[block->rows.count + PAIRS] = "Pairs in the means";
}

static void add_ratios(struct block *block, const char *heading, const char *column)
{
    if (any_has(block->rows, column)) {
        const char **texts = add_column(block, heading, column);
        block->screen->showed_gpu_ratios = true;
        for (size_t i = 0; i < block->rows.count; i++) {
            texts[i] = screen_number(block->screen, cell_in(block->rows.items[i], column));
        }
    }
}

static void add_details(struct block *block)
{
    if (any_has(block->rows, "ratio_high")) {
        const char **texts = add_column(block, "95% interval", NULL);
        for (size_t i = 0; i < block->rows.count; i++) {
            texts[i] = screen_interval(block->screen, block->rows.items[i]);
        }
    }
    add_ratios(block, "Kernel", "kernel_ratio");
    if (!text_equals(block->basis, "gpu_ns")) {
        add_ratios(block, "Kernel+transfer", "gpu_ratio");
    }
    if (any_has(block->rows, "migration_pct")) {
        const char **texts = add_column(block, "Migrating", NULL);
        for (size_t i = 0; i < block->rows.count; i++) {
            texts[i] = screen_cell(block->screen, block->rows.items[i], "migration_pct");
        }
        block->grid.optional_columns = 1;
    }
}

static const char *tally(struct screen *screen, struct rows rows)
{
    static const char *const verdicts[][2] = {{"slower", "slower"},
                                              {"faster", "faster"},
                                              {"noise", "within noise"},
                                              {"same", "the same"}};
    const char *list = NULL;

    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        size_t count = screen_narrow(screen, rows, "verdict", verdicts[i][0]).count;
        if (count > 0) {
            list = text_join(&screen->pool, list,
                             pool_format(&screen->pool, "%zu %s", count, verdicts[i][1]));
        }
    }
    return list ? pool_format(&screen->pool, ": %s", list) : "";
}

void screen_print_suite(struct screen *screen, const char *variant)
{
    struct block block = {
        .screen = screen,
        .rows = screen_rows(screen, COMPARISON_BENCHMARKS, "variant", variant),
        .means = screen_rows(screen, COMPARISON_MEANS, "variant", variant),
    };

    LIST_SORT(block.rows, compare_ratios);
    block.basis = text_in(block.rows.items[0], "basis");
    if (!block.basis || screen_narrow(screen, block.rows, "basis", "wall_ns").count > 0) {
        block.basis = "wall_ns";
    }
    block.grid.row_count = block.rows.count + MEAN_LINES;
    add_times(&block);
    add_details(&block);

    fputc('\n', screen->stream);
    screen_line(screen, "%s against %s, by %s%s", variant, text_in(block.rows.items[0], "baseline"),
                screen_basis(block.basis), tally(screen, block.rows));
    screen_grid(screen, &block.grid);
    if (block.mixes_bases) {
        screen_line(screen, "* By another time, for want of that one; see --table benchmarks.");
    }
}

/* Over the benchmarks that have a value above zero. */
static const char *median_of(struct screen *screen, struct rows rows, const char *column,
                             enum column_type type)
{
    struct sample sample = {pool_allocate(&screen->pool, rows.count, sizeof(double)), 0};
    bool is_unknown = false;

    for (size_t i = 0; i < rows.count; i++) {
        struct cell cell = cell_in(rows.items[i], column);
        is_unknown |= cell.state == CELL_UNKNOWN;
        if (cell_number(cell) > 0 && cell.number < INT64_MAX / 2) {
            sample.values[sample.count++] = (double)cell.number;
        }
    }
    if (sample.count == 0) {
        return is_unknown ? "n/a" : "-";
    }
    sample_sort(sample);
    return units_cell(&screen->pool, type, cell_measured((int64_t)sample_median(sample)));
}

void screen_print_bandwidths(struct screen *screen)
{
    static const struct {
        const char *heading;
        const char *column;
        enum column_type type;
    } figures[] = {
        {"Copies", "copy_bytes_per_s", COLUMN_RATE},
        {"Mean size", "copy_mean_bytes", COLUMN_BYTES},
        {"Migrations", "migration_bytes_per_s", COLUMN_RATE},
        {"Mean size", "migration_mean_bytes", COLUMN_BYTES},
    };
    struct rows all = screen_rows(screen, COMPARISON_BENCHMARKS, NULL, NULL);
    struct rows variants = screen_distinct(screen, all, "variant");
    struct grid grid = {.row_count = variants.count};
    const char **names = grid_add_column(&grid, "Host-GPU bandwidth, median benchmark", true);
    bool has_any = false;

    for (size_t f = 0; f < COUNT_OF(figures); f++) {
        const char **texts = grid_add_column(&grid, figures[f].heading, false);
        for (size_t i = 0; i < variants.count; i++) {
            names[i] = text_in(variants.items[i], "variant");
            texts[i] = median_of(screen, screen_narrow(screen, all, "variant", names[i]),
                                 figures[f].column, figures[f].type);
            has_any |= text_ends_with(texts[i], "/s");
        }
    }
    if (!has_any) {
        grid_free(&grid);
        return;
    }
    fputc('\n', screen->stream);
    screen_grid(screen, &grid);
}
