#include "tools/compare/pairs.h"

#include <math.h>
#include <stdlib.h>

static struct observed observe(const struct study *study, const struct side *side, size_t subject,
                               size_t quantity, bool absent_is_zero)
{
    if (!side) {
        return (struct observed){0};
    }
    const struct run_set *set = side_times(side);
    struct observed observed = side_observe(study, side, subject, quantity);

    if (absent_is_zero && set->covering_runs[study->subjects.items[subject].section] > 0 &&
        observed.state != CELL_UNKNOWN) {
        for (; observed.absent > 0; observed.absent--) {
            observed.sample.values[observed.sample.count++] = 0;
        }
        sample_sort(observed.sample);
    } else if (absent_is_zero && observed.state == CELL_EMPTY) {
        observed.state = CELL_UNKNOWN;
    }
    return observed;
}

static struct pair make_pair(const struct study *study, const struct side *side, size_t subject,
                             size_t quantity, bool absent_is_zero)
{
    enum column_type type = study->quantities.items[quantity].type;
    struct observed base = observe(study, side->baseline, subject, quantity, absent_is_zero);
    struct observed other = observe(study, side, subject, quantity, absent_is_zero);
    struct pair pair = {observed_cell(base, type), observed_cell(other, type),
                        sample_contrast(base.sample, other.sample),
                        sample_least_ratio(base.sample, other.sample)};

    if (other.state != CELL_VALUE) {
        pair.contrast.ratio = NAN;
    }
    free(base.sample.values);
    free(other.sample.values);
    return pair;
}

struct pair pair_of(const struct study *study, const struct side *side, size_t subject,
                    size_t quantity)
{
    return make_pair(study, side, subject, quantity, false);
}

struct pair pair_of_times(const struct study *study, const struct side *side, size_t subject,
                          size_t quantity)
{
    return make_pair(study, side, subject, quantity, true);
}

void pair_put_names(struct cell *cells, const struct side *side)
{
    cells[0] = cell_text(side->benchmark);
    cells[1] = cell_text(side->variant);
    cells[2] = cell_text(side->baseline ? side->baseline->variant : NULL);
}

struct cell cell_ratio(double ratio)
{
    return isfinite(ratio) ? cell_real(ratio) : (struct cell){0};
}

void pair_put_contrast(struct cell *cells, struct contrast contrast, bool is_time)
{
    static const char *const verdicts[][2] = {
        [VERDICT_UNTESTED] = {NULL, NULL},
        [VERDICT_NOISE] = {"noise", "noise"},
        [VERDICT_HIGHER] = {"higher", "slower"},
        [VERDICT_LOWER] = {"lower", "faster"},
    };
    bool never_varies = contrast.low == 1 && contrast.high == 1;

    cells[0] = cell_ratio(contrast.ratio);
    cells[1] = cell_ratio(contrast.low);
    cells[2] = cell_ratio(contrast.high);
    cells[3] = cell_text(never_varies ? "same" : verdicts[contrast.verdict][is_time]);
}
