#include "tools/render/screen/view_list.h"

#include "tools/analyze/builder.h"
#include "tools/support/text.h"

enum {
    /* Every run has a few milliseconds of it. */
    NOTABLE_FAULTS = 2000,
    NOTABLE_UNSAMPLED_NS = 20 * 1000 * 1000
};

static bool is_instrumented(struct row row)
{
    return cell_in(row, "self_ns").state == CELL_VALUE;
}

static bool has_own_time(struct row row)
{
    int64_t cpu_ns = cell_number(cell_in(row, "cpu_self_ns"));
    bool has_faults = cell_number(optional_cell_in(row, "page-faults")) >= NOTABLE_FAULTS;

    if (text_equals(text_in(row, "function"), UNSAMPLED_FUNCTION)) {
        return cpu_ns >= NOTABLE_UNSAMPLED_NS || has_faults;
    }
    if (text_equals(text_in(row, "function"), UNCAPTURED_FUNCTION) || is_instrumented(row)) {
        return false;
    }
    return cpu_ns > 0 || has_faults || cell_number(cell_in(row, "api_calls")) > 0 ||
           cell_number(cell_in(row, "gpu_ns")) > 0;
}

/* Without a line, it would only repeat a part of the function's row. */
static bool has_line(struct row row)
{
    return cell_in(row, "line").state == CELL_VALUE;
}

static bool is_region(struct row row)
{
    return kind_has(text_in(row, "kind"), CALL_IS_REGION);
}

/* Not main, whose time the heading has already. */
static bool is_api_call(struct row row)
{
    return kind_has(text_in(row, "kind"), CALL_IS_API);
}

static bool is_one_of_several(struct row row)
{
    return row.table->rows.count > 1;
}

/* nvprof's summary has work on no GPU in particular, which is not a second GPU. */
static bool is_one_of_several_gpus(struct row row)
{
    size_t count = 0;

    for (size_t i = 0; i < row.table->rows.count; i++) {
        count += cell_in((struct row){row.table, row.table->rows.items[i]}, "device").state ==
                 CELL_VALUE;
    }
    return count > 1;
}

static bool has_gpu_metrics(struct row row)
{
    for (size_t i = 0; i < row.table->columns.count; i++) {
        if (row.table->columns.items[i].type == COLUMN_GPU_METRIC &&
            row.cells[i].state == CELL_VALUE) {
            return true;
        }
    }
    return false;
}

/* Where nothing is known, a note says so. */
static bool has_count(struct row row)
{
    return cell_in(row, "count").state == CELL_VALUE;
}

static bool has_count_or_bytes(struct row row)
{
    return has_count(row) || cell_in(row, "bytes").state == CELL_VALUE;
}

/* Migrations are among the transfers. */
static bool is_fault_or_the_like(struct row row)
{
    return has_count(row) && cell_in(row, "bytes_per_s").state == CELL_EMPTY;
}

static const struct view_column process_columns[] = {
    {"Process", .source = "command"}, {"Pid", .source = "pid"},
    {"Rank", .source = "rank"},       {"Wall", .source = "wall_ns"},
    {"CPU", .source = "cpu_ns"},      {"GPU", .source = "gpu_ns"},
    {"Exit", .source = "exit"},       {0},
};

static const struct view_column line_columns[] = {
    {"Line", .label = place_label},
    {"Function", .label = function_label},
    {"~Wall", .source = "wall_ns", .is_share = true},
    {"~CPU", .source = "cpu_self_ns"},
    {"Blocked", .source = "blocked_ns"},
    {"GPU", .source = "gpu_ns"},
    {"GPU idle", .source = "gpu_idle_ns"},
    {"Mostly in", .label = callee_label, .if_room = true},
    {0},
};

static const struct view_column function_columns[] = {
    {"Function", .label = function_label},
    {"~CPU self", .source = "cpu_self_ns"},
    {"~CPU total", .source = "cpu_total_ns"},
    {"API time", .source = "api_ns"},
    {"GPU time", .source = "gpu_ns"},
    {"Moved", .source = "bytes"},
    {0},
};

static const struct view_column instrumented_columns[] = {
    {"Function (exact)", .label = function_label},
    {"Calls", .source = "calls"},
    {"Self", .source = "self_ns"},
    {"Total", .source = "total_ns"},
    {"API time", .source = "api_ns"},
    {"GPU time", .source = "gpu_ns"},
    {"Moved", .source = "bytes"},
    {0},
};

static const struct view_column region_columns[] = {
    {"Region", .source = "api"},   {"Begun at", .label = site_label},
    {"Calls", .source = "calls"},  {"Total", .source = "total_ns"},
    {"Mean", .source = "mean_ns"}, {"Std", .source = "std_pct"},
    {"GPU", .source = "gpu_ns"},   {0},
};

static const struct view_column site_columns[] = {
    {"Call site", .label = site_label}, {"API", .label = api_label},
    {"Calls", .source = "calls"},       {"Errors", .source = "errors"},
    {"Total", .source = "total_ns"},    {"Mean", .source = "mean_ns"},
    {"Std", .source = "std_pct"},       {"Bytes", .source = "real_bytes"},
    {"GPU", .source = "gpu_ns"},        {0},
};

static const struct view_column kernel_columns[] = {
    {"Kernel", .label = kernel_group_label},
    {"Launched at", .label = place_label},
    {"Calls", .source = "calls"},
    {"GPU time", .source = "gpu_ns"},
    {"Share", .source = "share_pct"},
    {"First", .source = "first_ns"},
    {"Later", .source = "later_mean_ns"},
    {"In faults", .source = "gpu_fault_ns"},
    {"To GPU", .source = "h2d_bytes", .if_room = true},
    {"Bound by", .label = bound_label},
    {"Occupancy", .label = occupancy_label},
    {"Grid", .label = grid_label},
    {0},
};

static const struct view_column gpu_metric_columns[] = {
    {"GPU metrics", .label = kernel_label},
    {"Launched at", .label = place_label},
    {0},
};

static const struct view_column gpu_columns[] = {
    {"GPU", .source = "name"},
    {"Device", .label = gpu_number_label},
    {"Kernels", .source = "kernels"},
    {"Kernel time", .source = "kernel_ns"},
    {"Copied", .source = "copy_bytes"},
    {"Copy time", .source = "copy_ns"},
    {"Migrated", .source = "migration_bytes"},
    {"Idle", .source = "idle_ns"},
    {0},
};

static const struct view_column allocation_columns[] = {
    {"Allocation", .label = site_label},
    {"Kind", .source = "kind"},
    {"Count", .source = "count"},
    {"Peak", .source = "peak_bytes"},
    {"To GPU", .source = "h2d_bytes"},
    {"To CPU", .source = "d2h_bytes"},
    {"GPU faults", .source = "gpu_faults"},
    {"CPU faults", .source = "cpu_faults"},
    {"Leaked", .source = "leaked_bytes", .if_room = true},
    {0},
};

static const struct view_column paging_columns[] = {
    {"Unified memory", .label = paging_event_label},
    {"Count", .source = "count"},
    {"Bytes", .source = "bytes"},
    {"Sum of times", .source = "gpu_ns"},
    {"Elapsed", .source = "elapsed_ns"},
    {0},
};

static const struct view_column cpu_fault_columns[] = {
    {"CPU faults at", .label = site_label},
    {"In memory from", .source = "allocation"},
    {"Faults", .source = "cpu_faults"},
    {0},
};

static const struct view_column transfer_columns[] = {
    {"Transfer", .label = direction_label},
    {"Count", .source = "count"},
    {"Bytes", .source = "bytes"},
    {"Mean", .source = "mean_bytes"},
    {"Min", .source = "min_bytes"},
    {"Max", .source = "max_bytes"},
    {"GPU time", .source = "gpu_ns"},
    {"Rate", .source = "bytes_per_s"},
    {0},
};

static const struct view_column mapping_columns[] = {
    {"Mapped at", .label = site_label}, {"Variable", .source = "name"},
    {"Count", .source = "count"},       {"Size", .source = "max_bytes"},
    {"To GPU", .source = "h2d_bytes"},  {"To CPU", .source = "d2h_bytes"},
    {"Left", .source = "left_bytes"},   {0},
};

const struct view views[] = {
    {"processes", process_columns, is_one_of_several, 8, EVENTS_IF_ROOM, OF_PROCESSES, {0}},
    {"lines",
     line_columns,
     has_line,
     6,
     NO_EVENTS,
     OF_ANYTHING,
     {"wall_ns", "gpu_ns", "gpu_idle_ns"}},
    {"functions", instrumented_columns, is_instrumented, 10, EVENTS_EXACT, OF_ANYTHING, {0}},
    {"functions", function_columns, has_own_time, 8, EVENTS_ESTIMATED, OF_SITES, {0}},
    {"sites", region_columns, is_region, 8, EVENTS_EXACT, OF_ANYTHING, {0}},
    {"sites", site_columns, is_api_call, 10, EVENTS_IF_ROOM, OF_CALLS, {"total_ns", "gpu_ns"}},
    {"kernel-groups", kernel_columns, NULL, 5, EVENTS_IF_ROOM, OF_GPU_WORK, {"gpu_ns"}},
    {"kernels", gpu_metric_columns, has_gpu_metrics, 5, GPU_METRICS, OF_ANYTHING, {0}},
    {"gpus", gpu_columns, is_one_of_several_gpus, 8, EVENTS_IF_ROOM, OF_ANYTHING, {0}},
    {"transfers", transfer_columns, has_count_or_bytes, 8, EVENTS_IF_ROOM, OF_GPU_WORK, {"gpu_ns"}},
    {"allocations", allocation_columns, NULL, 5, EVENTS_IF_ROOM, OF_SITES, {0}},
    {"unified-memory", paging_columns, is_fault_or_the_like, 6, EVENTS_IF_ROOM, OF_ANYTHING, {0}},
    {"cpu-faults", cpu_fault_columns, NULL, 3, EVENTS_IF_ROOM, OF_ANYTHING, {0}},
    /* Last, because its totals follow it. */
    {"mapping-sites", mapping_columns, NULL, 5, EVENTS_IF_ROOM, OF_ANYTHING, {0}},
    {0},
};
