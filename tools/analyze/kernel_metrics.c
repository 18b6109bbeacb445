#include "tools/analyze/kernel_metrics.h"

#include "tools/catalog/gpu_metric_values.h"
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

/* The position of the first input that belongs to this measurement or a later one. */
static size_t first_input(const struct process *process, size_t measurement)
{
    size_t low = 0;
    size_t high = process->gpu_inputs.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (process->gpu_inputs.items[middle].measurement < (int64_t)measurement) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void kernel_metrics_add(struct kernel_metrics *metrics, const struct process *process,
                        size_t measurement, size_t row)
{
    const struct profile_gpu_measurement *measured = &process->gpu_measurements.items[measurement];
    size_t first = first_input(process, measurement);
    size_t count = first_input(process, measurement + 1) - first;
    const char **names = pool_allocate(&metrics->pool, count + 1, sizeof *names);
    struct gpu_input_sum *sums = pool_allocate(&metrics->pool, count + 1, sizeof *sums);

    for (size_t i = 0; i < count; i++) {
        const struct profile_gpu_input *input = &process->gpu_inputs.items[first + i];
        names[i] = input->name;
        sums[i] = (struct gpu_input_sum){input->sum, input->weight};
    }
    /* Without durations to weight the means by, as in nvprof's files, launches weigh the same. */
    if (text_find(names, count, GPU_DURATION_INPUT) < 0) {
        double launches = (double)measured->launches;
        names[count] = GPU_DURATION_INPUT;
        sums[count++] = (struct gpu_input_sum){launches, launches};
    }
    *LIST_PUSH(metrics->measurements) = (struct placed_measurement){
        .row = row,
        .process = process,
        .set = measured->set,
        .part = {.launches = (uint64_t)measured->launches,
                 .input_count = count,
                 .input_names = names,
                 .input_sums = sums},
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
