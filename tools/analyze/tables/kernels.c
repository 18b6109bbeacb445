#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/kernels/bound.h"
#include "tools/analyze/kernels/metrics.h"
#include "tools/analyze/kernels/names.h"
#include "tools/analyze/kernels/occupancy.h"
#include "tools/analyze/launches.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/profile/spill.h"
#include "tools/support/text.h"
#include "tools/table/table.h"

#include <stdlib.h>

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
    CAPTURED_FUNCTION,
    CAPTURED_FILE,
    CAPTURED_LINE,
    TYPICAL_BLOCKS,
    TYPICAL_BLOCK_THREADS,
    SHARED,
    MULTIPROCESSORS,
    WAVES,
    OCCUPANCY,
    OCCUPANCY_LIMIT,
    BOUND,
    MEMORY_SHARE,
    ARITHMETIC_SHARE,
    /* The time of the launches that the typical grid is from, and of those that the shares are. */
    TYPICAL_NS,
    MEASURED_NS,
    LAUNCH_NS,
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
    [CAPTURED_FUNCTION] = {"captured_function", COLUMN_TEXT, MERGE_KEY, false},
    [CAPTURED_FILE] = {"captured_file", COLUMN_FILE, MERGE_KEY, false},
    [CAPTURED_LINE] = {"captured_line", COLUMN_LABEL, MERGE_KEY, false},
    [TYPICAL_BLOCKS] = {"typical_blocks", COLUMN_COUNT, MERGE_NONE, false},
    [TYPICAL_BLOCK_THREADS] = {"typical_block_threads", COLUMN_COUNT, MERGE_NONE, false},
    [SHARED] = {"shared_bytes", COLUMN_BYTES, MERGE_NONE, false},
    [MULTIPROCESSORS] = {"multiprocessors", COLUMN_COUNT, MERGE_NONE, false},
    [WAVES] = {"waves", COLUMN_RATIO, MERGE_NONE, false},
    [OCCUPANCY] = {"occupancy_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [OCCUPANCY_LIMIT] = {"occupancy_limit", COLUMN_TEXT, MERGE_NONE, false},
    [BOUND] = {"bound", COLUMN_TEXT, MERGE_NONE, false},
    [MEMORY_SHARE] = {"memory_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [ARITHMETIC_SHARE] = {"arithmetic_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [TYPICAL_NS] = {"typical_ns", COLUMN_NS, MERGE_NONE, true},
    [MEASURED_NS] = {"measured_ns", COLUMN_NS, MERGE_NONE, true},
    [LAUNCH_NS] = {"launch_ns", COLUMN_NS, MERGE_SUM, true},
    [LATER_NS] = {"later_ns", COLUMN_NS, MERGE_SUM, true},
    [LATER_CALLS] = {"later_calls", COLUMN_COUNT, MERGE_SUM, true},
};

static size_t add_row(struct builder *builder, const char *kernel, int64_t call)
{
    builder->row[KERNEL] = cell_text(kernel);
    builder_put_site(builder, process_site_of(builder->process, call));
    return builder_add_row(builder);
}

static struct cell *add_work_row(struct builder *builder, const struct profile_gpu_work *work)
{
    const struct profile_frame *captured = process_site_of(builder->process, work->captured_by);

    if (captured) {
        builder->row[CAPTURED_FUNCTION] = cell_text(captured->function);
        builder->row[CAPTURED_FILE] = cell_text(captured->file);
        builder->row[CAPTURED_LINE] = cell_label(captured->line);
    }
    size_t position = add_row(builder, work->kernel, work->call);
    return builder->table->rows.items[position];
}

/* Whether no launches that the row has had so far took as long. It then remembers the time. */
static bool is_costliest(struct cell *longest, int64_t ns)
{
    if (ns <= cell_amount(*longest)) {
        return false;
    }
    *longest = cell_measured(ns);
    return true;
}

static void put_shape(struct cell *row, const struct profile_gpu *gpu,
                      const struct profile_kernel_shape *shape, int64_t registers)
{
    struct occupancy occupancy;

    row[TYPICAL_BLOCKS] = cell_measured(shape->blocks);
    row[TYPICAL_BLOCK_THREADS] = cell_measured(shape->block_threads);
    row[SHARED] = cell_measured(shape->shared_bytes);
    row[MULTIPROCESSORS] = cell_measured(gpu->multiprocessors);
    row[WAVES] = row[OCCUPANCY] = row[OCCUPANCY_LIMIT] = cell_measured(MISSING);
    if (!occupancy_of(gpu, shape, registers, &occupancy)) {
        return;
    }
    row[OCCUPANCY] = cell_real(occupancy.pct);
    row[OCCUPANCY_LIMIT] = cell_text(occupancy_limit_names[occupancy.limit]);
    if (gpu->multiprocessors > 0 && shape->blocks != MISSING) {
        row[WAVES] = cell_real((double)shape->blocks / (double)gpu->multiprocessors /
                               (double)occupancy.blocks);
    }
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
    const struct profile_kernel_shape **shapes = costliest_shapes_of(process);
    bool may_page = process->paging_seen || paging_is_unknown(process);
    struct cell *row = builder->row;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (!text_equals(work->kind, "kernel")) {
            continue;
        }
        row[CALLS] = cell_measured(work->count);
        row[REGISTERS] = cell_measured(work->registers);
        row[LAUNCH_NS] =
            cell_measured(work->untimed > 0 ? MISSING : kernel_launch_ns(process, work));
        put_times(row, work, launches->holds_first[i]);
        if (may_page) {
            paging_cells_start(&row[PAGING], process);
            row[PAGING + PAGING_CELL_DOUBT].number |= work->untimed > 0;
            row[FIRST_H2D] = row[PAGING + PAGING_CELL_H2D];
            row[FIRST_FAULTS] = row[PAGING + PAGING_CELL_GPU_FAULTS];
        }
        struct cell *sum = add_work_row(builder, work);
        if (shapes[i] && is_costliest(&sum[TYPICAL_NS], shapes[i]->gpu_ns)) {
            put_shape(sum, process_gpu(process, work->device), shapes[i], work->registers);
        }
    }
    free(shapes);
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
    add_work_row(builder, work);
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

static struct cell share_cell(double pct)
{
    return pct >= 0 ? cell_real(pct) : cell_measured(MISSING);
}

static void place_measurements(struct builder *builder, struct kernel_metrics *metrics,
                               size_t rows_with_launches)
{
    const struct process *process = builder->process;
    struct gpu_total *totals = gpu_totals_of(process);
    struct peak_shares *shares = peak_shares_of(process);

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
        struct cell *row = builder->table->rows.items[position];
        if (is_costliest(&row[MEASURED_NS], shares[i].ns)) {
            row[MEMORY_SHARE] = share_cell(shares[i].memory_pct);
            row[ARITHMETIC_SHARE] = share_cell(shares[i].arithmetic_pct);
        }
    }
    free(shares);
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
    const struct kernel_name *names = kernel_names_of_rows(&table->pool, table);

    for (size_t i = 0; i < table->rows.count; i++) {
        table->rows.items[i][SHORT_NAME] = cell_text(names[i].short_name);
        table->rows.items[i][GROUP] = cell_text(names[i].group);
    }
}

static void add_last(struct builder *builder, const struct profile *profile)
{
    add_metrics(builder, profile);
    add_names(builder->table);
}

static struct cell bound_of(const struct cell *row)
{
    double memory = row[MEMORY_SHARE].state == CELL_VALUE ? row[MEMORY_SHARE].real : 0;
    double arithmetic = row[ARITHMETIC_SHARE].state == CELL_VALUE ? row[ARITHMETIC_SHARE].real : 0;

    if (memory >= BOUND_PCT || arithmetic >= BOUND_PCT) {
        return cell_text(memory >= arithmetic ? "memory" : "arithmetic");
    }
    bool is_shorter = row[GPU].state == CELL_VALUE && row[GPU].number < cell_number(row[LAUNCH_NS]);
    return is_shorter ? cell_text("launch") : cell_measured(MISSING);
}

static void finish_row(struct cell *row)
{
    row[BOUND] = bound_of(row);
    for (size_t i = TYPICAL_BLOCKS; i <= ARITHMETIC_SHARE; i++) {
        row[i] = row[i].state == CELL_EMPTY ? cell_measured(MISSING) : row[i];
    }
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
