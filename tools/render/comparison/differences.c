/* The kernels, call sites and functions that explain one variant's difference. */
#include "tools/render/comparison/parts.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 6,
    MOST_ROWS_OF_A_SUITE = 3,
    /* A difference below this part of the variant's largest is not shown. */
    LEAST_SHARE = 100,
    /* Fewer come and go by chance, however often they agree. */
    LEAST_SAMPLES = 3,
    /* By default a sample stands for this part of the time so far, within these limits. */
    SAMPLES_OF_A_RUN = 200,
    SHORTEST_SAMPLE_NS = 5 * 1000 * 1000,
    LONGEST_SAMPLE_NS = 25 * 1000 * 1000,
};

struct view {
    enum comparison_table table;
    const char *heading;
    const char *(*label)(struct pool *pool, struct row row);
};

static const char *call_label(struct pool *pool, struct row row)
{
    const char *function = function_label(pool, row);
    const char *api = text_in(row, "api");

    if (kind_has(text_in(row, "kind"), CALL_IS_REGION)) {
        api = pool_format(pool, "region %s", api);
    }
    return function && function[0] != '[' ? pool_format(pool, "%s  %s", function, api) : api;
}

static const struct view views[] = {
    {COMPARISON_KERNELS, "Kernel", kernel_label},
    {COMPARISON_SITES, "Call site", call_label},
    {COMPARISON_FUNCTIONS, "Function, self time", function_label},
};

static int64_t size_of(struct row row)
{
    return llabs(cell_number(cell_in(row, "difference_ns")));
}

static bool is_sampled(struct row row)
{
    bool is_exact = optional_cell_in(row, "self_ns").state == CELL_VALUE &&
                    optional_cell_in(row, "base_self_ns").state == CELL_VALUE;

    return table_find_column(row.table, "cpu_self_ns") >= 0 && !is_exact;
}

static int64_t sample_ns_of(struct rows rows)
{
    int64_t ns = 0;

    for (size_t i = 0; i < rows.count; i++) {
        if (is_sampled(rows.items[i])) {
            ns += cell_number(cell_in(rows.items[i], "cpu_self_ns")) / SAMPLES_OF_A_RUN;
        }
    }
    ns = ns > SHORTEST_SAMPLE_NS ? ns : SHORTEST_SAMPLE_NS;
    return ns < LONGEST_SAMPLE_NS ? ns : LONGEST_SAMPLE_NS;
}

static bool is_telling(struct row row, int64_t sample_ns)
{
    return size_of(row) > (is_sampled(row) ? LEAST_SAMPLES * sample_ns : 0) &&
           !text_equals(text_in(row, "verdict"), "noise");
}

/* The rows come largest first. */
static struct rows telling_rows(struct screen *screen, struct rows rows)
{
    size_t most = screen->is_suite ? MOST_ROWS_OF_A_SUITE : MOST_ROWS;
    int64_t sample_ns = sample_ns_of(rows);
    size_t kept = 0;

    for (size_t i = 0; i < rows.count && kept < most; i++) {
        if (is_telling(rows.items[i], sample_ns)) {
            rows.items[kept++] = rows.items[i];
        }
    }
    rows.count = kept;
    return rows;
}

static const char *change_text(struct screen *screen, struct row row)
{
    bool is_gain = cell_number(cell_in(row, "difference_ns")) < 0;

    return pool_format(&screen->pool, "%s%c%s", is_sampled(row) ? "~" : "", is_gain ? '-' : '+',
                       units_time(&screen->pool, size_of(row)));
}

static const char *cell_or_none(struct screen *screen, struct row row, const char *column)
{
    return optional_cell_in(row, column).state == CELL_EMPTY ? "none"
                                                             : screen_cell(screen, row, column);
}

/* "1.20 ms -> 14.1 ms", from the baseline's column and the variant's. */
static void add_both(struct screen *screen, struct grid *grid, struct rows rows,
                     const char *heading, const char *column)
{
    const char *base_column = pool_format(&screen->pool, "base_%s", column);
    bool has_any = false;

    for (size_t i = 0; i < rows.count; i++) {
        has_any |= optional_cell_in(rows.items[i], column).state == CELL_VALUE ||
                   optional_cell_in(rows.items[i], base_column).state == CELL_VALUE;
    }
    if (!has_any) {
        return;
    }
    const char **texts = grid_add_column(grid, heading, false);
    for (size_t i = 0; i < rows.count; i++) {
        const char *before = cell_or_none(screen, rows.items[i], base_column);
        const char *after = cell_or_none(screen, rows.items[i], column);
        texts[i] = text_equals(before, after)
                       ? after
                       : pool_format(&screen->pool, "%s -> %s", before, after);
    }
    grid->optional_columns++;
}

static void print_view(struct screen *screen, const struct view *view, struct rows rows)
{
    struct grid grid = {.row_count = rows.count};
    struct row first = rows.items[0];
    const char **benchmarks = screen->is_suite ? grid_add_column(&grid, "Benchmark", true) : NULL;
    const char **names = grid_add_column(&grid, view->heading, true);
    const char **bases = grid_add_column(&grid, screen_base_heading(screen, first), false);
    const char **times =
        grid_add_column(&grid, screen_heading(screen, text_in(first, "variant")), false);
    const char **changes = grid_add_column(&grid, "Change", false);
    const char **ratios = grid_add_column(&grid, "Ratio", false);

    for (size_t i = 0; i < rows.count; i++) {
        struct row row = rows.items[i];
        const char *name = view->label(&screen->pool, row);
        if (benchmarks) {
            benchmarks[i] = text_in(row, "benchmark");
        }
        names[i] = name ? name : "n/a";
        bases[i] = screen_cell(screen, row, "base_time_ns");
        times[i] = screen_cell(screen, row, "time_ns");
        changes[i] = change_text(screen, row);
        screen->marked_estimate |= is_sampled(row);
        ratios[i] = screen_ratio(screen, row);
    }
    add_both(screen, &grid, rows, "First launch", "first_ns");
    add_both(screen, &grid, rows, "Later mean", "later_mean_ns");
    add_both(screen, &grid, rows, "Calls", "calls");
    fputc('\n', screen->stream);
    screen_grid(screen, &grid);
}

void screen_print_differences(struct screen *screen, const char *variant)
{
    struct rows shown[COUNT_OF(views)];
    int64_t largest = 0;

    for (size_t i = 0; i < COUNT_OF(views); i++) {
        shown[i] = telling_rows(screen, screen_rows(screen, views[i].table, "variant", variant));
        if (shown[i].count > 0) {
            largest = amount_larger(largest, size_of(shown[i].items[0]));
        }
    }
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct rows rows = shown[i];
        while (rows.count > 0 && size_of(rows.items[rows.count - 1]) < largest / LEAST_SHARE) {
            rows.count--;
        }
        if (rows.count > 0) {
            print_view(screen, &views[i], rows);
        }
    }
}
