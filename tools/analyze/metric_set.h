/* A process's CPU metrics, ready to be worked out for one row after another. */
#ifndef TOOLS_ANALYZE_METRIC_SET_H
#define TOOLS_ANALYZE_METRIC_SET_H

#include "tools/catalog/formula/formula.h"
#include "tools/table/table.h"

/* An event's count in the row, or its duration, as a real. */
typedef struct cell metric_input(const char *name, void *context);

struct metric_entry {
    struct profile_metric definition;
    struct formula *formula;
    /* It holds for the row of this number. */
    struct cell value;
    size_t row;
    bool is_being_evaluated;
};

struct metric_set {
    LIST(struct metric_entry) entries;
    /* From names to positions. */
    struct text_map positions;
    size_t row;
    metric_input *input;
    void *context;
    struct pool pool;
};

void metric_set_open(struct metric_set *set, const struct process *process);
void metric_set_close(struct metric_set *set);
/* Its position, or -1. */
int metric_set_find(const struct metric_set *set, const char *name);

void metric_set_begin_row(struct metric_set *set, metric_input *input, void *context);
/* Empty if an input is; unknown if one is, or on a division by zero. */
struct cell metric_set_value(struct metric_set *set, size_t position);

/* Whether any input that the metric rests on passes the test. It ends the row. */
bool metric_set_rests_on(struct metric_set *set, size_t position, formula_name_test *test,
                         void *context);

#endif
