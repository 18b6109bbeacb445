/* One quantity in a variant and in its baseline, and the tables that are made of such pairs. */
#ifndef TOOLS_COMPARE_PAIRS_H
#define TOOLS_COMPARE_PAIRS_H

#include "tools/compare/study.h"

/* clang-format off */
#define PAIR_COLUMNS                                                                               \
    {"benchmark", COLUMN_TEXT, MERGE_KEY, false},                                                  \
    {"variant", COLUMN_TEXT, MERGE_KEY, false},                                                    \
    {"baseline", COLUMN_TEXT, MERGE_NONE, false}
#define CONTRAST_COLUMNS                                                                           \
    {"ratio", COLUMN_RATIO, MERGE_NONE, false},                                                    \
    {"ratio_low", COLUMN_RATIO, MERGE_NONE, false},                                                \
    {"ratio_high", COLUMN_RATIO, MERGE_NONE, false},                                               \
    {"verdict", COLUMN_TEXT, MERGE_NONE, false}
/* clang-format on */

enum {
    PAIR_CELL_COUNT = 3,
    CONTRAST_CELL_COUNT = 4,
};

struct pair {
    /* The medians. */
    struct cell base;
    struct cell value;
    struct contrast contrast;
    /* See sample_least_ratio. */
    double least_ratio;
};

/* A baseline is paired with nothing. */
struct pair pair_of(const struct study *study, const struct side *side, size_t subject,
                    size_t quantity);
/* The same for a time, which is zero in a run that would have shown the subject and did not. */
struct pair pair_of_times(const struct study *study, const struct side *side, size_t subject,
                          size_t quantity);

void pair_put_names(struct cell *cells, const struct side *side);
void pair_put_contrast(struct cell *cells, struct contrast contrast, bool is_time);
/* Empty unless it is finite. */
struct cell cell_ratio(double ratio);

/* Each fills the comparison's tables of its name, and is defined in the file of its name. */
void benchmark_table_build(struct study *study);
void means_table_build(struct study *study);
void quantity_table_build(struct study *study);
void difference_tables_build(struct study *study);

#endif
