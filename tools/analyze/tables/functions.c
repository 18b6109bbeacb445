#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/launches.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/tables/definitions.h"

#include <stdlib.h>

enum {
    FUNCTION,
    FILE_NAME,
    SELF,
    TOTAL,
    API_CALLS,
    API,
    GPU,
    BYTES,
    LINE,
    MODULE,
    SAMPLES,
    CALLS,
    EXACT_SELF,
    EXACT_TOTAL,
    GPU_IDLE,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [SELF] = {"cpu_self_ns", COLUMN_NS, MERGE_SUM, false},
    [TOTAL] = {"cpu_total_ns", COLUMN_NS, MERGE_SUM, false},
    [API_CALLS] = {"api_calls", COLUMN_COUNT, MERGE_SUM, false},
    [API] = {"api_ns", COLUMN_NS, MERGE_SUM, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [BYTES] = {"bytes", COLUMN_BYTES, MERGE_SUM, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [SAMPLES] = {"samples", COLUMN_COUNT, MERGE_SUM, false},
    [CALLS] = {"calls", COLUMN_COUNT, MERGE_SUM, false},
    [EXACT_SELF] = {"self_ns", COLUMN_NS, MERGE_SUM, false},
    [EXACT_TOTAL] = {"total_ns", COLUMN_NS, MERGE_SUM, false},
    [GPU_IDLE] = {"gpu_idle_ns", COLUMN_NS, MERGE_SUM, false},
};

static void put_key(struct builder *builder, const struct profile_frame *frame)
{
    builder->row[FUNCTION] = cell_text(frame->function);
    builder->row[FILE_NAME] = cell_text(frame->file);
    builder->row[LINE] = cell_label(frame->function_line);
    builder->row[MODULE] = cell_text(frame->module);
}

static void put_name(struct builder *builder, const char *name)
{
    put_key(builder, &(struct profile_frame){.function = name, .function_line = MISSING});
}

/* Where each of the process's frames is counted. */
struct frame_row {
    size_t position;
    /* The function is instrumented, so that samples add no events to it. */
    bool is_exact;
};

static struct frame_row *find_rows(struct builder *builder)
{
    const struct process *process = builder->process;
    struct frame_row *rows = memory_allocate(process->frames.count, sizeof *rows);

    for (size_t i = 0; i < process->frames.count; i++) {
        put_key(builder, &process->frames.items[i]);
        rows[i].position = builder_add_row(builder);
    }
    bool *is_exact = memory_allocate(builder->table->rows.count, sizeof *is_exact);
    for (size_t i = 0; i < process->functions.count; i++) {
        is_exact[rows[process->functions.items[i].frame].position] = true;
    }
    for (size_t i = 0; i < process->frames.count; i++) {
        rows[i].is_exact = is_exact[rows[i].position];
    }
    free(is_exact);
    return rows;
}

static void add_instrumented(struct builder *builder)
{
    const struct process *process = builder->process;

    for (size_t i = 0; i < process->functions.count; i++) {
        const struct profile_function *function = &process->functions.items[i];
        put_key(builder, &process->frames.items[function->frame]);
        builder->row[CALLS] = cell_measured(function->calls);
        builder->row[EXACT_SELF] = cell_measured(function->self_ns);
        builder->row[EXACT_TOTAL] = cell_measured(function->total_ns);
        builder_put_events(builder, function->events);
        builder_add_row(builder);
    }
}

/* Zero is a result where samples were taken and none fell here; elsewhere nothing is known. */
static void add_zeroes(struct builder *builder, const struct frame_row *row_of_frame)
{
    const struct process *process = builder->process;
    const int64_t *no_events = builder_events_without_samples(builder);
    bool sampled = process->sample_hz > 0;

    for (size_t i = 0; i < process->frames.count; i++) {
        put_key(builder, &process->frames.items[i]);
        builder->row[SELF] = cell_measured(sampled ? 0 : MISSING);
        builder->row[TOTAL] = builder->row[SELF];
        builder->row[SAMPLES] = builder->row[SELF];
        builder->row[API_CALLS] = cell_measured(0);
        builder->row[API] = cell_measured(0);
        if (!row_of_frame[i].is_exact) {
            builder_put_events(builder, no_events);
        }
        builder_add_row(builder);
    }
}

static void add_samples(struct builder *builder, const struct frame_row *row_of_frame)
{
    const struct process *process = builder->process;
    /* A recursive function is on a path many times, and is charged once. */
    size_t *last_charged_by = memory_allocate(builder->table->rows.count, sizeof *last_charged_by);

    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        put_key(builder, process_frame_of(process, sample->path));
        builder->row[SELF] = cell_measured(sample->cpu_ns);
        builder->row[SAMPLES] = cell_measured(sample->samples);
        if (!row_of_frame[process->paths.items[sample->path].frame].is_exact) {
            builder_put_events(builder, sample->events);
        }
        builder_add_row(builder);

        for (int64_t path = sample->path; path != MISSING;
             path = process->paths.items[path].parent) {
            size_t row = row_of_frame[process->paths.items[path].frame].position;
            if (last_charged_by[row] != i + 1) {
                last_charged_by[row] = i + 1;
                cell_add(&builder->table->rows.items[row][TOTAL], cell_measured(sample->cpu_ns));
            }
        }
    }
    free(last_charged_by);
}

static void add_gpu_total(struct builder *builder, const struct gpu_total *total)
{
    builder->row[GPU] = total->gpu_ns;
    builder->row[BYTES] = total->moved;
    builder_add_row(builder);
}

static void add_calls(struct builder *builder)
{
    const struct process *process = builder->process;
    struct gpu_total *totals = gpu_totals_of(process);

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_IS_API)) {
            put_key(builder, process_frame_of(process, call->path));
            builder->row[API_CALLS] = cell_measured(call->calls);
            builder->row[API] = cell_measured(call_own_ns(call));
            add_gpu_total(builder, &totals[i]);
        }
    }
    if (totals[process->calls.count].has_records) {
        put_name(builder, "[unknown call]");
        add_gpu_total(builder, &totals[process->calls.count]);
    }
    free(totals);
}

/* Those that a kernel caused are with its launch. */
static void add_other_migrations(struct builder *builder)
{
    const struct process *process = builder->process;
    struct launches launches = launches_of(process);

    for (size_t i = 0; i < launches.part_count; i++) {
        const struct profile_kernel_paging *part = &launches.parts[i];
        if (part->work == MISSING && part->count > 0 &&
            paging_is_migration(&process->paging.items[part->paging])) {
            put_name(builder, "[migrations outside kernels]");
            builder->row[BYTES] = cell_measured(part->value);
            builder_add_row(builder);
        }
    }
    launches_free(&launches);
}

static void add_gpu_idle_time(struct builder *builder)
{
    const struct process *process = builder->process;
    struct cell blank = gpu_idle_blank(process);

    for (size_t i = 0; i < process->frames.count && blank.state != CELL_EMPTY; i++) {
        put_key(builder, &process->frames.items[i]);
        builder->row[GPU_IDLE] = blank;
        builder_add_row(builder);
    }
    for (size_t i = 0; i < process->gpu_idle.count && blank.state == CELL_VALUE; i++) {
        const struct profile_gpu_idle *idle = &process->gpu_idle.items[i];
        int64_t path = process_idle_path(process, idle);
        if (path == MISSING) {
            put_name(builder, UNKNOWN_CALL);
        } else {
            put_key(builder, process_frame_of(process, path));
        }
        builder->row[GPU_IDLE] = cell_measured(idle->ns);
        builder_add_row(builder);
    }
}

static void add_process(struct builder *builder)
{
    struct frame_row *row_of_frame = find_rows(builder);

    add_zeroes(builder, row_of_frame);
    add_instrumented(builder);
    add_samples(builder, row_of_frame);
    builder_add_unsampled(builder);
    add_calls(builder);
    add_other_migrations(builder);
    add_gpu_idle_time(builder);
    free(row_of_frame);
}

const struct table_definition functions_table = {
    .name = "functions",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .is_sampled = true,
    .cpu_column = "cpu_self_ns",
    .add_process = add_process,
    .rank_times = {"cpu_self_ns", "api_ns", "gpu_ns", "self_ns"},
    .sort_by = {"cpu_self_ns", "api_ns", "gpu_ns", "self_ns"},
};
