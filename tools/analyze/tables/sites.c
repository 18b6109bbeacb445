#include "preload/support/index.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    KIND,
    API,
    CALLS,
    ERRORS,
    TOTAL,
    MEAN,
    DEVIATION,
    MIN,
    MAX,
    BYTES,
    GPU,
    KERNEL,
    VIA,
    MODULE,
    OFFSET,
    UNFINISHED,
    H2D,
    D2H,
    BASIS,
    STARTUP,
    QUEUE_WAIT,
    GPU_IDLE,
    /* For the screen. A directive's `bytes` are what its clauses name, which may be present. */
    REAL_BYTES,
    SQUARES,
    DURATIONS,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [KIND] = {"kind", COLUMN_TEXT, MERGE_KEY, false},
    [API] = {"api", COLUMN_TEXT, MERGE_KEY, false},
    [CALLS] = {"calls", COLUMN_COUNT, MERGE_SUM, false},
    [ERRORS] = {"errors", COLUMN_COUNT, MERGE_SUM, false},
    [TOTAL] = {"total_ns", COLUMN_NS, MERGE_SUM, false},
    [MEAN] = {"mean_ns", COLUMN_NS, MERGE_NONE, false},
    [DEVIATION] = {"std_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [MIN] = {"min_ns", COLUMN_NS, MERGE_MIN, false},
    [MAX] = {"max_ns", COLUMN_NS, MERGE_MAX, false},
    [BYTES] = {"bytes", COLUMN_BYTES, MERGE_SUM, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [KERNEL] = {"kernel", COLUMN_TEXT, MERGE_AGREE, false},
    [VIA] = {"via", COLUMN_TEXT, MERGE_KEY, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
    [UNFINISHED] = {"unfinished", COLUMN_COUNT, MERGE_SUM, false},
    [H2D] = {"h2d_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [D2H] = {"d2h_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [BASIS] = {"basis", COLUMN_TEXT, MERGE_AGREE, false},
    [STARTUP] = {"startup_ns", COLUMN_NS, MERGE_SUM, false},
    [QUEUE_WAIT] = {"queue_wait_ns", COLUMN_NS, MERGE_SUM, false},
    [GPU_IDLE] = {"gpu_idle_ns", COLUMN_NS, MERGE_SUM, false},
    [REAL_BYTES] = {"real_bytes", COLUMN_BYTES, MERGE_SUM, true},
    [SQUARES] = {"sum_squared_ns", COLUMN_RATIO, MERGE_SUM, true},
    /* Unlike the total, it has every level of a recursion. */
    [DURATIONS] = {"sum_ns", COLUMN_NS, MERGE_SUM, true},
};

/* Most calls have no such part. */
static struct cell part_cell(int64_t ns)
{
    return ns > 0 ? cell_measured(ns) : (struct cell){0};
}

static void add_call(struct builder *builder, const struct profile_call *call,
                     const struct gpu_total *gpu, bool is_repeated)
{
    struct cell *row = builder->row;
    bool has_size = call_has(call, CALL_OF_RUNTIME);

    builder_put_site(builder, process_frame_of(builder->process, call->path));
    row[KIND] = cell_text(call->kind);
    row[API] = cell_text(call->api);
    row[VIA] = cell_text(call->via);
    row[CALLS] = cell_measured(call->calls);
    row[ERRORS] = cell_measured(call->errors);
    row[UNFINISHED] = cell_measured(call->unfinished);
    row[GPU] = is_repeated ? (struct cell){0} : gpu->gpu_ns;
    row[KERNEL] = cell_text(gpu->kernel);
    row[GPU_IDLE] = gpu->idle_ns;
    if (call_has(call, CALL_MAPS_DATA)) {
        row[H2D] = cell_measured(call->h2d_bytes);
        row[D2H] = cell_measured(call->d2h_bytes);
        row[BASIS] = cell_text(builder->process->mapping_basis);
    }
    if (call->calls > 0) {
        row[DURATIONS] = cell_measured(call->total_ns);
        row[STARTUP] = part_cell(call->startup_ns);
        row[QUEUE_WAIT] = part_cell(call->queue_wait_ns);
        row[MIN] = cell_measured(call->min_ns);
        row[MAX] = cell_measured(call->max_ns);
        row[SQUARES] =
            call->sum_squared_ns < 0 ? cell_measured(MISSING) : cell_real(call->sum_squared_ns);
        row[BYTES] = has_size ? cell_measured(call->bytes) : (struct cell){0};
        row[REAL_BYTES] = row[BYTES];
    }
    if (call->calls > 0 && call_has(call, CALL_MAPS_DATA) && !call_has(call, CALL_ALLOCATES)) {
        row[REAL_BYTES] = gpu->moved.state == CELL_VALUE
                              ? gpu->moved
                              : cell_measured(amount_sum(call->h2d_bytes, call->d2h_bytes));
    }
    if (call->calls > 0 && !is_repeated) {
        row[TOTAL] = row[DURATIONS];
        builder_put_events(builder, call->events);
    }
    builder_add_row(builder);
}

static int64_t site_of(const struct process *process, const struct profile_call *call)
{
    return process->paths.items[call->path].frame;
}

/* An outer region that never ended has no time, so the ones inside it keep theirs. */
static bool is_inside_same_region(const struct process *process, const struct profile_call *call)
{
    const struct profile_call *outer = call;

    while (outer->region != MISSING) {
        outer = &process->calls.items[outer->region];
        if (outer->calls > 0 && site_of(process, outer) == site_of(process, call) &&
            text_equals(outer->api, call->api)) {
            return true;
        }
    }
    return false;
}

static struct index_key key_of_site(const struct process *process, const struct profile_call *call)
{
    return (struct index_key){(uint64_t)site_of(process, call),
                              index_hash_text(call->api ? call->api : "")};
}

static bool has_own_site_on_path(const struct process *process, const struct profile_call *call)
{
    for (int64_t path = process->paths.items[call->path].parent; path != MISSING;
         path = process->paths.items[path].parent) {
        if (process->paths.items[path].frame == site_of(process, call)) {
            return true;
        }
    }
    return false;
}

/* Marks the calls whose time and events an outer call from the same site has too. */
static bool *find_recursions(const struct process *process)
{
    bool *is_repeated = memory_allocate(process->calls.count, sizeof *is_repeated);
    /* The sites of wrapped calls with others inside them. A line may also recurse by another call.
     */
    struct index enclosing = {0};

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_IS_WRAPPED) && call->nested_ns > 0) {
            index_insert(&enclosing, key_of_site(process, call), 1);
        }
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_IS_REGION)) {
            is_repeated[i] = is_inside_same_region(process, call);
        } else if (call_has(call, CALL_IS_WRAPPED)) {
            is_repeated[i] = index_find(&enclosing, key_of_site(process, call)) &&
                             has_own_site_on_path(process, call);
        }
    }
    index_clear(&enclosing);
    return is_repeated;
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct gpu_total *totals = gpu_totals_of(process);
    bool *is_repeated = find_recursions(process);

    for (size_t i = 0; i < process->calls.count; i++) {
        /* A region may be outside the capture, and yet hold GPU work that is inside. */
        if (call_was_counted(&process->calls.items[i]) || totals[i].gpu_ns.state != CELL_EMPTY) {
            add_call(builder, &process->calls.items[i], &totals[i], is_repeated[i]);
        }
    }
    free(is_repeated);
    free(totals);
}

static void finish_row(struct cell *row)
{
    int64_t calls = cell_number(row[CALLS]);

    if (calls == 0 || row[TOTAL].state != CELL_VALUE) {
        row[MEAN] = row[TOTAL];
        row[DEVIATION] = row[TOTAL];
        return;
    }
    double mean = (double)row[DURATIONS].number / (double)calls;
    double variance = row[SQUARES].real / (double)calls - mean * mean;
    /* The total is rounded to a nanosecond, which would give one call a spread of its own. */
    bool varies = calls > 1 && variance > 0 && isfinite(variance) && mean > 0;

    row[MEAN] = cell_mean(row[DURATIONS], row[CALLS]);
    row[DEVIATION] = cell_real(varies ? 100 * sqrt(variance) / mean : 0);
    row[DEVIATION].state = row[SQUARES].state;
}

const struct table_definition sites_table = {
    .name = "sites",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .duration_column = "total_ns",
    .add_process = add_process,
    .rank_times = {"total_ns"},
    .finish_row = finish_row,
    .sort_by = {"total_ns", "gpu_ns", "bytes"},
};
