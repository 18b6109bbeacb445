#include "tools/compare/pairs.h"
#include "tools/support/text.h"
#include "tools/table/table.h"

#include <math.h>

enum {
    VARIANT,
    BASELINE,
    OF,
    PAIRS,
    ARITHMETIC,
    GEOMETRIC,
    COLUMN_COUNT_OF_MEANS,
};

/* The means hold sums until all rows are in. */
static const struct column columns[] = {
    [VARIANT] = {"variant", COLUMN_TEXT, MERGE_KEY, false},
    [BASELINE] = {"baseline", COLUMN_TEXT, MERGE_KEY, false},
    [OF] = {"of", COLUMN_TEXT, MERGE_KEY, false},
    [PAIRS] = {"pairs", COLUMN_COUNT, MERGE_SUM, false},
    [ARITHMETIC] = {"arithmetic", COLUMN_RATIO, MERGE_SUM, false},
    [GEOMETRIC] = {"geometric", COLUMN_RATIO, MERGE_SUM, false},
};

static const char *const ratios[] = {"ratio", "kernel_ratio", "gpu_ratio"};

static void add_pair(struct table *means, const struct side *side, struct row benchmark)
{
    /* The runs that got through are no fair sample of a benchmark that sometimes does not. */
    bool is_whole = side_status(side) == RUN_OK && side_status(side->baseline) == RUN_OK;

    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        struct cell ratio = cell_in(benchmark, ratios[i]);
        bool counts = is_whole && ratio.state == CELL_VALUE && ratio.real > 0;
        struct cell row[COLUMN_COUNT_OF_MEANS] = {
            [VARIANT] = cell_text(side->variant),
            [BASELINE] = cell_text(side->baseline->variant),
            [OF] = cell_text(ratios[i]),
            [PAIRS] = cell_measured(counts),
        };
        if (counts) {
            row[ARITHMETIC] = ratio;
            row[GEOMETRIC] = cell_real(log(ratio.real));
        }
        table_add_row(means, row);
    }
}

void means_table_build(struct study *study)
{
    const struct table *benchmarks = &study->comparison->tables[COMPARISON_BENCHMARKS];
    struct table *means = &study->comparison->tables[COMPARISON_MEANS];

    table_add_columns(means, columns, COUNT_OF(columns));
    for (size_t i = 0; i < study->sides.count; i++) {
        if (study->sides.items[i]->baseline) {
            add_pair(means, study->sides.items[i],
                     (struct row){benchmarks, benchmarks->rows.items[i]});
        }
    }
    for (size_t i = 0; i < means->rows.count; i++) {
        struct cell *row = means->rows.items[i];
        double pairs = (double)row[PAIRS].number;
        if (pairs > 0) {
            row[ARITHMETIC].real /= pairs;
            row[GEOMETRIC].real = exp(row[GEOMETRIC].real / pairs);
        }
    }
}
