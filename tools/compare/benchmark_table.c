#include "tools/compare/pairs.h"
#include "tools/compare/remarks.h"
#include "tools/compare/run_totals.h"

#include <math.h>

enum {
    BENCHMARK,
    VARIANT,
    STATUS,
    WALL,
    KERNEL,
    TRANSFER,
    RATIO,
    BASIS = RATIO + CONTRAST_CELL_COUNT,
    BASELINE,
    RUNS,
    LOST_RUNS,
    KERNEL_RATIO,
    GPU_RATIO,
    MIGRATION_SHARE,
    LEAST_RATIO,
    MORE_TOTALS,
};

static const struct column columns[] = {
    [BENCHMARK] = {"benchmark", COLUMN_TEXT, MERGE_KEY, false},
    [VARIANT] = {"variant", COLUMN_TEXT, MERGE_KEY, false},
    [STATUS] = {"status", COLUMN_TEXT, MERGE_NONE, false},
    [WALL] = {"wall_ns", COLUMN_NS, MERGE_NONE, false},
    [KERNEL] = {"kernel_ns", COLUMN_NS, MERGE_NONE, false},
    [TRANSFER] = {"transfer_ns", COLUMN_NS, MERGE_NONE, false},
    [RATIO] = CONTRAST_COLUMNS,
    [BASIS] = {"basis", COLUMN_TEXT, MERGE_NONE, false},
    [BASELINE] = {"baseline", COLUMN_TEXT, MERGE_NONE, false},
    [RUNS] = {"runs", COLUMN_COUNT, MERGE_NONE, false},
    [LOST_RUNS] = {"lost_runs", COLUMN_COUNT, MERGE_NONE, false},
    [KERNEL_RATIO] = {"kernel_ratio", COLUMN_RATIO, MERGE_NONE, false},
    [GPU_RATIO] = {"gpu_ratio", COLUMN_RATIO, MERGE_NONE, false},
    [MIGRATION_SHARE] = {"migration_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [LEAST_RATIO] = {"least_ratio", COLUMN_RATIO, MERGE_NONE, true},
};

/* The ratio is of the first of these that both sides have. */
static const struct {
    enum total total;
    const char *remark;
} bases[] = {
    {TOTAL_WALL, NULL},
    {TOTAL_GPU, "GPU time (kernel + transfer)"},
    {TOTAL_CPU, "CPU time"},
    {TOTAL_KERNEL, "the kernels' time"},
};

static void put_ratio(struct study *study, const struct side *side, struct cell *row)
{
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        struct pair pair = pair_of(study, side, WHOLE_RUN, bases[i].total);
        if (!side->baseline && cell_number(pair.value) > 0) {
            row[RATIO] = cell_real(1);
        } else if (pair.contrast.ratio > 0) {
            pair_put_contrast(&row[RATIO], pair.contrast, true);
            row[LEAST_RATIO] = cell_ratio(pair.least_ratio);
        } else {
            continue;
        }
        row[BASIS] = cell_text(total_definitions[bases[i].total].name);
        if (side->baseline && bases[i].remark) {
            remarks_add(study, REMARK_NOTE, NULL,
                        "where a run has no wall time, the ratio is of %s", bases[i].remark);
        }
        return;
    }
    row[RATIO] = cell_measured(MISSING);
}

static void add_side(struct study *study, struct table *table, const struct side *side)
{
    struct cell row[MORE_TOTALS + TOTAL_COUNT] = {0};
    struct pair totals[TOTAL_COUNT];

    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        totals[i] = pair_of(study, side, WHOLE_RUN, i);
        row[table_column(table, total_definitions[i].name)] = totals[i].value;
    }
    row[BENCHMARK] = cell_text(side->benchmark);
    row[VARIANT] = cell_text(side->variant);
    row[STATUS] = cell_text(run_status_names[side_status(side)]);
    row[BASELINE] = cell_text(side->baseline ? side->baseline->variant : NULL);
    row[RUNS] = cell_measured((int64_t)side_times(side)->runs);
    row[LOST_RUNS] = cell_measured((int64_t)side_lost_runs(side));
    row[KERNEL_RATIO] = cell_ratio(totals[TOTAL_KERNEL].contrast.ratio);
    row[GPU_RATIO] = cell_ratio(totals[TOTAL_GPU].contrast.ratio);
    put_ratio(study, side, row);

    struct cell migration = totals[TOTAL_MIGRATION].value;
    int64_t gpu_ns = cell_number(totals[TOTAL_GPU].value);
    row[MIGRATION_SHARE].state = migration.state == CELL_EMPTY ? CELL_EMPTY : CELL_UNKNOWN;
    if (migration.state == CELL_VALUE && gpu_ns > 0) {
        row[MIGRATION_SHARE] = cell_real(100 * (double)migration.number / (double)gpu_ns);
    }
    table_add_row(table, row);
}

void benchmark_table_build(struct study *study)
{
    struct table *table = &study->comparison->tables[COMPARISON_BENCHMARKS];

    table_add_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        const struct total_definition *total = &total_definitions[i];
        if (table_find_column(table, total->name) < 0) {
            table_add_columns(table, &(struct column){total->name, total->type, MERGE_NONE, false},
                              1);
        }
    }
    for (size_t i = 0; i < study->sides.count; i++) {
        add_side(study, table, study->sides.items[i]);
    }
}
