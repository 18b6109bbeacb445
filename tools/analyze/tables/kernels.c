#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/kernels/names.h"
#include "tools/analyze/launches.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/catalog/gpu_metric_values.h"
#include "tools/profile/spill.h"
#include "tools/support/text.h"
#include "tools/table/table.h"

#include <stdlib.h>

/* Zeroed is empty. */
struct kernel_metrics {
    LIST(struct placed_measurement) measurements;
    struct pool pool;
};

struct placed_measurement {
    size_t row;
    const struct process *process;
    int64_t set;
    /* Lacks only the formula. */
    struct gpu_metric_part part;
};

/* The columns of GPU hardware metrics, which are worked out from each row's summed inputs. */
static void kernel_metrics_add_columns(struct table *table, const struct profile *profile)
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

static void kernel_metrics_add(struct kernel_metrics *metrics, const struct process *process,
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

/* Fills the columns, and frees `metrics`. The given column has each row's launches. */
static void kernel_metrics_finish(struct kernel_metrics *metrics, struct table *table,
                                  size_t calls_column)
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

enum {
    KERNEL,
    FUNCTION,
    FILE_NAME,
    LINE,
    CALLS,
    GPU,
    FIRST,
    LATER_MEAN,
    PAGING,
    FIRST_H2D = PAGING + PAGING_CELL_COUNT,
    FIRST_FAULTS,
    BLOCKS,
    BLOCK_THREADS,
    REGISTERS,
    MODULE,
    OFFSET,
    SHORT_NAME,
    GROUP,
    LATER_NS,
    LATER_CALLS,
};

static const struct column columns[] = {
    [KERNEL] = {"kernel", COLUMN_TEXT, MERGE_KEY, false},
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [CALLS] = {"calls", COLUMN_COUNT, MERGE_SUM, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [FIRST] = {"first_ns", COLUMN_NS, MERGE_MAX, false},
    [LATER_MEAN] = {"later_mean_ns", COLUMN_NS, MERGE_NONE, false},
    [PAGING] = PAGING_COLUMNS,
    [FIRST_H2D] = {"first_h2d_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [FIRST_FAULTS] = {"first_gpu_faults", COLUMN_COUNT, MERGE_SUM, false},
    [BLOCKS] = {"blocks", COLUMN_COUNT, MERGE_MAX, false},
    [BLOCK_THREADS] = {"block_threads", COLUMN_COUNT, MERGE_MAX, false},
    [REGISTERS] = {"registers", COLUMN_COUNT, MERGE_MAX, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
    [SHORT_NAME] = {"short_name", COLUMN_TEXT, MERGE_NONE, false},
    [GROUP] = {"group", COLUMN_TEXT, MERGE_NONE, false},
    [LATER_NS] = {"later_ns", COLUMN_NS, MERGE_SUM, true},
    [LATER_CALLS] = {"later_calls", COLUMN_COUNT, MERGE_SUM, true},
};

static size_t add_row(struct builder *builder, const char *kernel, int64_t call)
{
    builder->row[KERNEL] = cell_text(kernel);
    builder_put_site(builder, process_site_of(builder->process, call));
    return builder_add_row(builder);
}

static void put_times(struct cell *row, const struct profile_gpu_work *work, bool holds_first)
{
    int64_t timed = amount_remainder(work->count, work->untimed);
    /* A summary does not set the first launch apart. */
    int64_t first_ns = holds_first || work->first_ns == MISSING ? work->first_ns : 0;

    row[GPU] = cell_measured(work->gpu_ns);
    row[LATER_NS] = cell_measured(amount_remainder(work->gpu_ns, first_ns));
    row[LATER_CALLS] = cell_measured(amount_remainder(timed, holds_first));
    if (holds_first || work->gpu_ns == MISSING || work->first_ns == MISSING) {
        row[FIRST] = cell_measured(work->first_ns);
    }
    if (holds_first) {
        row[BLOCKS] = cell_measured(work->first_blocks);
        row[BLOCK_THREADS] = cell_measured(work->first_block_threads);
    }
}

static void add_recorded_launches(struct builder *builder, const struct launches *launches)
{
    const struct process *process = builder->process;
    bool may_page = process->paging_seen || paging_is_unknown(process);
    struct cell *row = builder->row;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (!text_equals(work->kind, "kernel")) {
            continue;
        }
        row[CALLS] = cell_measured(work->count);
        row[REGISTERS] = cell_measured(work->registers);
        put_times(row, work, launches->holds_first[i]);
        if (may_page) {
            paging_cells_start(&row[PAGING], process);
            row[PAGING + PAGING_CELL_DOUBT].number |= work->untimed > 0;
            row[FIRST_H2D] = row[PAGING + PAGING_CELL_H2D];
            row[FIRST_FAULTS] = row[PAGING + PAGING_CELL_GPU_FAULTS];
        }
        add_row(builder, work->kernel, work->call);
    }
}

static void add_paging(struct builder *builder, const struct profile_kernel_paging *part)
{
    const struct profile_gpu_work *work = &builder->process->gpu_work.items[part->work];
    struct cell *row = builder->row;

    paging_cells_put(&row[PAGING], builder->process, part);
    if (part->first) {
        row[FIRST_H2D] = row[PAGING + PAGING_CELL_H2D];
        row[FIRST_FAULTS] = row[PAGING + PAGING_CELL_GPU_FAULTS];
    }
    add_row(builder, work->kernel, work->call);
}

static void put_untimed(struct builder *builder, int64_t launches)
{
    builder->row[CALLS] = cell_measured(launches);
    builder->row[GPU] = cell_measured(MISSING);
    builder->row[FIRST] = cell_measured(MISSING);
    builder->row[LATER_NS] = cell_measured(MISSING);
}

/* Without the GPU's records, the launch stubs still tell which kernels were launched. */
static void add_untimed_launches(struct builder *builder)
{
    const struct process *process = builder->process;
    struct gpu_total *totals = gpu_totals_of(process);

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        bool is_graph = call_has(call, CALL_LAUNCHES_GRAPH);
        if ((call->kernel || is_graph) && !totals[i].has_records && call->calls > call->errors) {
            put_untimed(builder,
                        gpu_work_follows_calls(call) ? call->calls - call->errors : MISSING);
            add_row(builder, is_graph ? "[CUDA graph]" : call->kernel, (int64_t)i);
        }
    }
    free(totals);
}

static void add_process(struct builder *builder)
{
    struct launches launches = launches_of(builder->process);

    add_recorded_launches(builder, &launches);
    for (size_t i = 0; i < launches.part_count; i++) {
        if (launches.parts[i].work != MISSING) {
            add_paging(builder, &launches.parts[i]);
        }
    }
    if (gpu_records_may_be_missing(builder->process)) {
        add_untimed_launches(builder);
    }
    if (builder->process->has_unseen_gpu_work) {
        builder->row[CALLS] = cell_measured(MISSING);
        add_row(builder, "[launched on the GPU]", MISSING);
    }
    launches_free(&launches);
}

static void place_measurements(struct builder *builder, struct kernel_metrics *metrics,
                               size_t rows_with_launches)
{
    const struct process *process = builder->process;
    struct gpu_total *totals = gpu_totals_of(process);

    for (size_t i = 0; i < process->gpu_measurements.count; i++) {
        const struct profile_gpu_measurement *measurement = &process->gpu_measurements.items[i];
        const char *kernel = measurement->kernel;
        if (!kernel && measurement->call != MISSING) {
            kernel = totals[measurement->call].kernel;
        }
        size_t position = add_row(builder, kernel, measurement->call);
        if (position >= rows_with_launches) {
            put_untimed(builder, measurement->launches);
            add_row(builder, kernel, measurement->call);
        }
        kernel_metrics_add(metrics, process, i, position);
    }
    free(totals);
}

static void add_metrics(struct builder *builder, const struct profile *profile)
{
    size_t rows_with_launches = builder->table->rows.count;
    struct kernel_metrics metrics = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        if (profile->processes.items[i].gpu_measurements.count > 0) {
            builder->process = spill_fetch(profile, i);
            place_measurements(builder, &metrics, rows_with_launches);
        }
    }
    kernel_metrics_finish(&metrics, builder->table, CALLS);
}

static void add_names(struct table *table)
{
    struct interner kernels = {0};

    for (size_t i = 0; i < table->rows.count; i++) {
        interner_keep(&kernels, table->rows.items[i][KERNEL].text);
    }
    struct kernel_name *names = memory_allocate(kernels.keys.count, sizeof *names);
    for (size_t i = 0; i < kernels.keys.count; i++) {
        names[i].kernel = kernels.keys.items[i];
    }
    kernel_names_tell_apart(&table->pool, names, kernels.keys.count);
    for (size_t i = 0; i < table->rows.count; i++) {
        struct cell *row = table->rows.items[i];
        if (row[KERNEL].text) {
            const struct kernel_name *name = &names[interner_number(&kernels, row[KERNEL].text)];
            row[SHORT_NAME] = cell_text(name->short_name);
            row[GROUP] = cell_text(name->group);
        }
    }
    free(names);
    interner_free(&kernels);
}

static void add_last(struct builder *builder, const struct profile *profile)
{
    add_metrics(builder, profile);
    add_names(builder->table);
}

static void finish_row(struct cell *row)
{
    row[LATER_MEAN] = cell_mean(row[LATER_NS], row[LATER_CALLS]);
    paging_cells_finish(&row[PAGING]);
    paging_cells_doubt(&row[PAGING], &row[FIRST_H2D]);
    paging_cells_doubt(&row[PAGING], &row[FIRST_FAULTS]);
}

const struct table_definition kernels_table = {
    .name = "kernels",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .add_columns = kernel_metrics_add_columns,
    .add_process = add_process,
    .rank_times = {"gpu_ns"},
    .add_last = add_last,
    .finish_row = finish_row,
    .sort_by = {"gpu_ns", "calls"},
};
