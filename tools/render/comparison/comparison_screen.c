#include "tools/render/comparison/comparison_screen.h"

#include "tools/compare/remarks.h"
#include "tools/render/comparison/parts.h"
#include "tools/support/text.h"

enum {
    MOST_NOTES = 8
};

static struct rows benchmarks_of(struct screen *screen)
{
    return screen_distinct(screen, screen_rows(screen, COMPARISON_BENCHMARKS, NULL, NULL),
                           "benchmark");
}

static const char *remark_text(struct screen *screen, struct row remark)
{
    const char *variant = text_in(remark, "variant");
    const char *benchmark = screen->is_suite ? text_in(remark, "benchmark") : NULL;
    const char *text = text_in(remark, "text");

    if (benchmark) {
        return pool_format(&screen->pool, "%s, %s: %s", benchmark, variant, text);
    }
    return variant ? pool_format(&screen->pool, "%s: %s", variant, text) : text;
}

static void print_remarks(struct screen *screen, const char *kind, const char *prefix, size_t most)
{
    struct rows remarks = screen_rows(screen, COMPARISON_NOTES, "kind", kind);

    for (size_t i = 0; i < remarks.count && i < most; i++) {
        screen_line(screen, "%s%s", prefix, remark_text(screen, remarks.items[i]));
    }
    if (remarks.count > most) {
        screen_line(screen, "%s%zu more are in --table notes", prefix, remarks.count - most);
    }
}

static void print_machine(struct screen *screen)
{
    static const char *const facts[][2] = {
        {"gpu", "GPU"}, {"driver", "driver"}, {"cuda", "CUDA"}, {"cpu", "CPU"}};
    struct rows machines = screen_rows(screen, COMPARISON_MACHINE, NULL, NULL);
    const char *list = NULL;

    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        struct rows kinds = screen_distinct(screen, machines, facts[i][0]);
        if (kinds.count == 1) {
            list = text_join(&screen->pool, list,
                             pool_format(&screen->pool, "%s: %s", facts[i][1],
                                         text_in(kinds.items[0], facts[i][0])));
        }
    }
    if (list) {
        screen_line(screen, "%s", list);
    }
}

static void print_verdict(struct screen *screen, struct row row)
{
    const char *variant = text_in(row, "variant");
    const char *baseline = text_in(row, "baseline");
    const char *verdict = text_in(row, "verdict");
    const char *basis = text_in(row, "basis");

    if (!basis) {
        screen_line(screen, "%s (%s) and %s (%s) have no times to compare.", variant,
                    text_in(row, "status"), baseline,
                    text_in(screen_baseline(screen, row), "status"));
        return;
    }
    const char *claim = "against";
    if (text_equals(verdict, "slower") || text_equals(verdict, "faster")) {
        claim = pool_format(&screen->pool, "is %s than", verdict);
    } else if (verdict) {
        claim = "cannot be told apart from";
    }
    const char *interval =
        verdict ? pool_format(&screen->pool, " (95%% interval %s)", screen_interval(screen, row))
                : "";
    screen_line(screen, "%s %s %s: %s times the %s%s.", variant, claim, baseline,
                screen_number(screen, cell_in(row, "ratio")), screen_basis(basis), interval);
}

static void print_one_benchmark(struct screen *screen, struct rows variants, const char *benchmark)
{
    struct rows sides = screen_rows(screen, COMPARISON_BENCHMARKS, NULL, NULL);

    fputc('\n', screen->stream);
    for (size_t i = 0; i < sides.count; i++) {
        if (text_in(sides.items[i], "baseline")) {
            print_verdict(screen, sides.items[i]);
        }
    }
    screen_print_quantities(screen, benchmark, false);
    for (size_t i = 0; i < variants.count; i++) {
        screen_print_differences(screen, text_in(variants.items[i], "variant"));
    }
}

static void print_suite(struct screen *screen, struct rows variants)
{
    for (size_t i = 0; i < variants.count; i++) {
        screen_print_suite(screen, text_in(variants.items[i], "variant"));
        screen_print_differences(screen, text_in(variants.items[i], "variant"));
    }
    screen_print_bandwidths(screen);
}

/* With one variant there is nothing to compare, but its times are still wanted. */
static void print_lone_variant(struct screen *screen)
{
    static const char *const columns[][2] = {
        {"Benchmark", "benchmark"}, {"Status", "status"},        {"Wall", "wall_ns"},
        {"Kernel", "kernel_ns"},    {"Transfer", "transfer_ns"}, {"Kernel+transfer", "gpu_ns"},
    };
    struct rows rows = screen_rows(screen, COMPARISON_BENCHMARKS, NULL, NULL);
    struct grid grid = {.row_count = rows.count};

    for (size_t c = 0; c < COUNT_OF(columns); c++) {
        const char **texts = grid_add_column(&grid, columns[c][0], c == 0);
        for (size_t i = 0; i < rows.count; i++) {
            texts[i] = screen_cell(screen, rows.items[i], columns[c][1]);
        }
    }
    fputc('\n', screen->stream);
    screen_grid(screen, &grid);
}

static void print_legend(struct screen *screen)
{
    struct rows sides = screen_rows(screen, COMPARISON_BENCHMARKS, NULL, NULL);
    bool has_single = false;
    bool has_repeats = false;
    bool has_partial = false;
    bool has_overlap = false;

    for (size_t i = 0; i < sides.count; i++) {
        struct row row = sides.items[i];
        int64_t runs = cell_number(cell_in(row, "runs"));
        has_single |= runs == 1;
        has_repeats |= runs > 1;
        has_partial |= runs > 0 && !text_equals(text_in(row, "status"), "ok");
        has_overlap |= cell_number(cell_in(row, "migration_ns")) > 0;
    }
    if (has_repeats) {
        screen_line(screen, "Figures are medians.%s",
                    screen->marked_noise ? " A ratio in parentheses is within noise." : "");
    }
    if (has_single) {
        screen_line(screen, "A single run gives no interval, so its differences may be noise; "
                            "repeat the runs to tell.");
    }
    if (screen->showed_gpu_ratios) {
        screen_line(screen, "Kernel and Kernel+transfer are ratios too.%s",
                    has_overlap ? " Migrating is the migrations' share of the latter." : "");
    }
    if (has_overlap) {
        screen_line(screen, "Kernel time includes the migrations during kernels; kernel + transfer "
                            "counts those once.");
    }
    if (has_partial && screen->is_suite) {
        screen_line(screen, "! Only some of its runs got through, so it is not in the means.");
    }
    if (screen->marked_estimate) {
        screen_line(screen, "~ Estimated from CPU samples, or from events that took turns.");
    }
}

void comparison_screen_print(const struct comparison *comparison, FILE *stream)
{
    struct screen screen = {.comparison = comparison, .stream = stream};
    struct rows benchmarks = benchmarks_of(&screen);
    struct rows variants =
        screen_distinct(&screen, screen_rows(&screen, COMPARISON_MEANS, NULL, NULL), "variant");
    const char *first = text_in(benchmarks.items[0], "benchmark");

    screen.is_suite = benchmarks.count > 1;
    screen_line(&screen, "profshim compare  %s",
                screen.is_suite ? counted(&screen.pool, benchmarks.count, "benchmark") : first);
    print_remarks(&screen, REMARK_INPUT, "", SIZE_MAX);
    print_machine(&screen);
    if (variants.count == 0) {
        print_lone_variant(&screen);
    } else if (screen.is_suite) {
        print_suite(&screen, variants);
    } else {
        print_one_benchmark(&screen, variants, first);
    }
    fputc('\n', stream);
    print_legend(&screen);
    if (screen.is_suite) {
        screen_line(&screen,
                    "Bytes, faults, first launches, events and metrics are in --table quantities.");
    }
    print_remarks(&screen, REMARK_NOTE, "Note: ", MOST_NOTES);
    print_remarks(&screen, REMARK_FAILURE, "Incomplete: ", SIZE_MAX);
    pool_free(&screen.pool);
}

void comparison_screen_print_quantities(const struct comparison *comparison, FILE *stream)
{
    struct screen screen = {.comparison = comparison, .stream = stream};
    struct rows benchmarks = benchmarks_of(&screen);

    print_legend(&screen);
    for (size_t i = 0; i < benchmarks.count; i++) {
        screen_print_quantities(&screen, text_in(benchmarks.items[i], "benchmark"), true);
    }
    pool_free(&screen.pool);
}

void comparison_screen_print_failures(const struct comparison *comparison, FILE *stream)
{
    struct screen screen = {.comparison = comparison, .stream = stream};

    screen.is_suite = benchmarks_of(&screen).count > 1;
    print_remarks(&screen, REMARK_FAILURE, "profshim: ", SIZE_MAX);
    pool_free(&screen.pool);
}
