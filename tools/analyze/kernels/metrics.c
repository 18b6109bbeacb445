#include "tools/analyze/kernels/metrics.h"

#include "tools/analyze/kernels/bound.h"
#include "tools/support/text.h"

#include <stdlib.h>

struct placed_measurement {
    size_t row;
    const struct process *process;
    int64_t set;
    /* Lacks only the formula. */
    struct gpu_metric_part part;
};

void kernel_metrics_add_columns(struct table *table, const struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t metric = 0; metric < process->gpu_metrics.count; metric++) {
            struct column column = {process->gpu_metrics.items[metric].name, COLUMN_GPU_METRIC,
                                    MERGE_NONE, false};
            if (table_find_column(table, column.name) < 0) {
                table_add_columns(table, &column, 1);
            }
        }
    }
}

void kernel_metrics_add(struct kernel_metrics *metrics, const struct process *process,
                        size_t measurement, size_t row)
{
    *LIST_PUSH(metrics->measurements) = (struct placed_measurement){
        .row = row,
        .process = process,
        .set = process->gpu_measurements.items[measurement].set,
        .part = gpu_measurement_part(&metrics->pool, process, measurement),
    };
}

static const struct profile_gpu_metric *find_metric(const struct placed_measurement *measurement,
                                                    const char *name)
{
    for (size_t i = 0; i < measurement->process->gpu_metrics.count; i++) {
        const struct profile_gpu_metric *metric = &measurement->process->gpu_metrics.items[i];
        if (metric->set == measurement->set && text_equals(metric->name, name)) {
            return metric;
        }
    }
    return NULL;
}

static struct cell evaluate(const struct placed_measurement *measurements, size_t count,
                            const char *name, int64_t calls)
{
    struct gpu_metric_part *parts = memory_allocate(count, sizeof *parts);
    bool is_total = false;
    double value = 0;

    for (size_t i = 0; i < count; i++) {
        const struct profile_gpu_metric *metric = find_metric(&measurements[i], name);
        parts[i] = measurements[i].part;
        parts[i].formula = metric ? metric->formula : NULL;
        is_total |= metric && metric->is_total;
        calls = amount_remainder(calls, (int64_t)parts[i].launches);
    }
    /* Launches that no measurement knows of, such as another run's, would be missing from a total.
     */
    bool known = !(is_total && calls > 0) && gpu_metric_value(parts, count, is_total, &value);
    free(parts);
    return known ? cell_real(value) : cell_measured(MISSING);
}

static int compare_rows(const void *one_item, const void *other_item)
{
    const struct placed_measurement *one = one_item;
    const struct placed_measurement *other = other_item;

    return (one->row > other->row) - (one->row < other->row);
}

void kernel_metrics_finish(struct kernel_metrics *metrics, struct table *table, size_t calls_column)
{
    size_t total = metrics->measurements.count;
    size_t end = 0;

    /* Ends the search for the last row's measurements. */
    LIST_PUSH(metrics->measurements)->row = table->rows.count;
    const struct placed_measurement *measurements = metrics->measurements.items;
    qsort(metrics->measurements.items, total, sizeof *measurements, compare_rows);
    for (size_t row = 0; row < table->rows.count; row++) {
        struct cell *cells = table->rows.items[row];
        size_t start = end;
        while (measurements[end].row == row) {
            end++;
        }
        for (size_t i = 0; i < table->columns.count; i++) {
            if (table->columns.items[i].type == COLUMN_GPU_METRIC) {
                cells[i] = evaluate(&measurements[start], end - start, table->columns.items[i].name,
                                    cell_number(cells[calls_column]));
            }
        }
    }
    free(metrics->measurements.items);
    pool_free(&metrics->pool);
}
