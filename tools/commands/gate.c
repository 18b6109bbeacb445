#include "tools/commands/gate.h"

#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/table.h"

/* So that 110 ns against 100 ns is not above 10%. */
#define ROUNDING 1e-9

static bool is_above(struct cell ratio, double percent)
{
    return ratio.state == CELL_VALUE && 100 * (ratio.real - 1) > percent + ROUNDING;
}

/* What there is to say of the pair goes into `remark`. */
static enum gate_result judge_pair(struct row row, double percent, const char **remark,
                                   struct pool *pool)
{
    struct cell ratio = cell_in(row, "ratio");
    const char *verdict = text_in(row, "verdict");

    if (ratio.state != CELL_VALUE) {
        *remark = "has no time to hold against --fail-above";
        return GATE_UNDECIDED;
    }
    if (!is_above(ratio, percent)) {
        return GATE_PASSED;
    }
    bool is_noise = text_equals(verdict, "noise");
    const char *doubt = verdict ? "" : " (without repeats, noise cannot be ruled out)";
    if (is_noise && is_above(cell_in(row, "least_ratio"), percent)) {
        is_noise = false;
        doubt = " (the runs vary, but even its best is that far behind the baseline's worst)";
    }
    *remark = pool_format(pool, "is %.1f%% slower than %s, %s%s", 100 * (ratio.real - 1),
                          text_in(row, "baseline"),
                          is_noise ? "which may be noise; add repeats"
                                   : pool_format(pool, "a regression above %g%%", percent),
                          doubt);
    return is_noise ? GATE_PASSED : GATE_REGRESSED;
}

enum gate_result gate_judge(const struct comparison *comparison, double percent, FILE *stream)
{
    const struct table *benchmarks = &comparison->tables[COMPARISON_BENCHMARKS];
    enum gate_result worst = GATE_PASSED;
    struct pool pool = {0};

    if (comparison->tables[COMPARISON_MEANS].rows.count == 0) {
        fputs("profshim: --fail-above needs two variants, or two folders of results\n", stream);
        return GATE_UNDECIDED;
    }
    for (size_t i = 0; i < benchmarks->rows.count; i++) {
        struct row row = {benchmarks, benchmarks->rows.items[i]};
        const char *remark = NULL;
        if (text_in(row, "baseline")) {
            enum gate_result result = judge_pair(row, percent, &remark, &pool);
            worst = result > worst ? result : worst;
        }
        if (remark) {
            print_wrapped(pool_format(&pool, "profshim: %s: %s %s", text_in(row, "benchmark"),
                                      text_in(row, "variant"), remark),
                          SCREEN_WIDTH, stream);
        }
    }
    pool_free(&pool);
    return worst;
}
