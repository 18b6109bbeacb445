#include "tools/render/views.h"

#include "tools/analyze/rank_columns.h"
#include "tools/analyze/table_cache.h"
#include "tools/analyze/tables.h"
#include "tools/analyze/units.h"
#include "tools/render/grid.h"
#include "tools/render/labels.h"
#include "tools/render/mapping_totals.h"
#include "tools/render/metric_tree.h"
#include "tools/render/rank_view.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Every run has a few milliseconds of it. */
    NOTABLE_UNSAMPLED_NS = 20 * 1000 * 1000,
    MAX_FINDINGS = 3,
    /* nvprof may have been asked for all that it has. */
    MAX_IMPORTED_METRICS = 10,
};

struct view_column {
    const char *heading;
    /* One of the two: the table's column, or a function that makes a name. */
    const char *source;
    const char *(*label)(struct pool *pool, struct row row);
    /* It and those after it are left out when the screen is too narrow. */
    bool if_room;
};

/* What follows the view's own columns. */
enum further_columns {
    EVENTS_EXACT,
    EVENTS_ESTIMATED,
    EVENTS_IF_ROOM,
    GPU_METRICS,
};

struct view {
    const char *table;
    const struct view_column *columns;
    /* Optional. */
    bool (*shows)(struct row row);
    size_t max_rows;
    enum further_columns events;
};

static bool is_instrumented(struct row row)
{
    return cell_in(row, "calls").state == CELL_VALUE;
}

static bool has_own_time(struct row row)
{
    int64_t cpu_ns = cell_number(cell_in(row, "cpu_self_ns"));

    if (text_equals(text_in(row, "function"), UNSAMPLED_FUNCTION)) {
        return cpu_ns >= NOTABLE_UNSAMPLED_NS;
    }
    if (text_equals(text_in(row, "function"), UNCAPTURED_FUNCTION) || is_instrumented(row)) {
        return false;
    }
    return cpu_ns > 0 || cell_number(cell_in(row, "api_calls")) > 0 ||
           cell_number(cell_in(row, "gpu_ns")) > 0;
}

static bool is_region(struct row row)
{
    return text_equals(text_in(row, "kind"), "region");
}

/* Not main, whose time the heading has already. */
static bool is_api_call(struct row row)
{
    return !is_region(row) && !text_equals(text_in(row, "kind"), "main");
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
    {"Std", .source = "std_pct"},       {"Bytes", .source = "bytes"},
    {"GPU", .source = "gpu_ns"},        {0},
};

static const struct view_column kernel_columns[] = {
    {"Kernel", .label = kernel_label},
    {"Launched at", .label = place_label},
    {"Calls", .source = "calls"},
    {"GPU time", .source = "gpu_ns"},
    {"First", .source = "first_ns"},
    {"Later", .source = "later_mean_ns"},
    {"In faults", .source = "gpu_fault_ns"},
    {"To GPU", .source = "h2d_bytes", .if_room = true},
    {0},
};

static const struct view_column gpu_metric_columns[] = {
    {"GPU metrics", .label = kernel_label},
    {"Launched at", .label = place_label},
    {0},
};

static const struct view_column gpu_columns[] = {
    {"GPU", .source = "name"},
    {"Device", .source = "device"},
    {"Kernels", .source = "kernels"},
    {"Kernel time", .source = "kernel_ns"},
    {"Copied", .source = "copy_bytes"},
    {"Copy time", .source = "copy_ns"},
    {"Migrated", .source = "migration_bytes"},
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
    {"Time", .source = "gpu_ns"},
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

static const struct view views[] = {
    {"processes", process_columns, is_one_of_several, 8, EVENTS_IF_ROOM},
    {"functions", instrumented_columns, is_instrumented, 10, EVENTS_EXACT},
    {"functions", function_columns, has_own_time, 10, EVENTS_ESTIMATED},
    {"sites", region_columns, is_region, 8, EVENTS_EXACT},
    {"sites", site_columns, is_api_call, 10, EVENTS_IF_ROOM},
    {"kernels", kernel_columns, NULL, 5, EVENTS_IF_ROOM},
    {"kernels", gpu_metric_columns, has_gpu_metrics, 5, GPU_METRICS},
    {"gpus", gpu_columns, is_one_of_several_gpus, 8, EVENTS_IF_ROOM},
    {"transfers", transfer_columns, has_count_or_bytes, 8, EVENTS_IF_ROOM},
    {"allocations", allocation_columns, NULL, 5, EVENTS_IF_ROOM},
    {"unified-memory", paging_columns, is_fault_or_the_like, 6, EVENTS_IF_ROOM},
    {"cpu-faults", cpu_fault_columns, NULL, 3, EVENTS_IF_ROOM},
    /* Last, because its totals follow it. */
    {"mapping-sites", mapping_columns, NULL, 5, EVENTS_IF_ROOM},
};

/* A zero says no more than a dash, and a dash is easier to read past. */
static struct cell without_zero(const struct column *column, struct cell cell)
{
    bool is_amount = !column_holds_text(column) && column->type != COLUMN_LABEL &&
                     column->type != COLUMN_GPU_METRIC && column->type != COLUMN_METRIC;
    bool is_zero = column_holds_reals(column) ? cell.real == 0 : cell.number == 0;

    return cell.state == CELL_VALUE && is_amount && is_zero ? (struct cell){0} : cell;
}

/* An event that nothing could count gets no column, nor does what an imported file never has. */
static void add_column(struct grid *grid, const struct row *rows, size_t position,
                       const char *heading, bool is_imported)
{
    const struct table *table = rows[0].table;
    const struct column *column = &table->columns.items[position];
    bool is_event = position >= table->first_event_column;
    bool says_something = false;

    for (size_t i = 0; i < grid->row_count; i++) {
        enum cell_state state = without_zero(column, rows[i].cells[position]).state;
        says_something |=
            state == CELL_VALUE || (state == CELL_UNKNOWN && !is_event && !is_imported);
    }
    if (says_something) {
        const char **texts = grid_add_column(grid, heading, column_holds_text(column));
        for (size_t i = 0; i < grid->row_count; i++) {
            struct cell cell = without_zero(column, rows[i].cells[position]);
            bool is_event_count =
                is_event && column->type == COLUMN_COUNT && cell.state == CELL_VALUE;
            texts[i] = is_event_count ? units_short_count(&grid->pool, cell.number)
                                      : units_in_column(&grid->pool, table, position, cell);
        }
    }
}

static void add_labels(struct grid *grid, const struct row *rows, const struct view_column *column)
{
    const char **texts = grid_add_column(grid, column->heading, true);

    for (size_t i = 0; i < grid->row_count; i++) {
        texts[i] = column->label(&grid->pool, rows[i]);
    }
}

static const char *metric_heading(struct pool *pool, const struct profile *profile,
                                  const char *name)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t j = 0; j < process->gpu_metrics.count; j++) {
            const struct profile_gpu_metric *metric = &process->gpu_metrics.items[j];
            bool needs_unit =
                text_equals(metric->unit, "percent") || text_ends_with(metric->unit, "/s");
            if (needs_unit && text_equals(metric->name, name)) {
                return pool_format(pool, "%s, %s", name,
                                   text_equals(metric->unit, "percent") ? "%" : metric->unit);
            }
        }
    }
    return name;
}

static bool is_all_imported(const struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (!profile->processes.items[i].imported_from) {
            return false;
        }
    }
    return true;
}

static bool lack_sites(const struct row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *function = text_in(rows[i], "function");
        if (function && !text_equals(function, UNKNOWN_CALL) &&
            !text_equals(function, UNATTRIBUTED)) {
            return false;
        }
    }
    return true;
}

static void print_how_many_more(size_t count, size_t shown, const char *table, FILE *stream)
{
    if (count > shown) {
        fprintf(stream, "and %zu more: profshim report --table %s\n", count - shown, table);
    }
}

static void print_rows(const struct view *view, const struct profile *profile,
                       const struct row *rows, size_t count, FILE *stream)
{
    const struct table *table = rows[0].table;
    struct grid grid = {.row_count = count};
    size_t essential_columns = SIZE_MAX;
    bool is_imported = is_all_imported(profile);
    size_t max_metrics = is_imported ? MAX_IMPORTED_METRICS : SIZE_MAX;
    size_t metric_count = 0;

    for (const struct view_column *column = view->columns; column->heading; column++) {
        essential_columns = column->if_room ? grid.columns.count : essential_columns;
        if (is_imported && (column->label == site_label || column->label == place_label) &&
            lack_sites(rows, count)) {
            continue;
        }
        if (column->label) {
            add_labels(&grid, rows, column);
        } else {
            add_column(&grid, rows, (size_t)table_find_column(table, column->source),
                       column->heading, is_imported);
        }
    }
    essential_columns = essential_columns == SIZE_MAX ? grid.columns.count : essential_columns;
    for (size_t i = table->first_event_column; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        const struct column_traits *traits = &table->traits.items[i];
        const char *mark = view->events == EVENTS_ESTIMATED || traits->estimated ? "~" : "";
        bool is_metric = column->type == COLUMN_GPU_METRIC;
        bool shows_metric = is_metric && view->events == GPU_METRICS;
        metric_count += shows_metric;
        if (shows_metric && metric_count <= max_metrics) {
            add_column(&grid, rows, i, metric_heading(&grid.pool, profile, column->name), false);
        } else if (!is_metric && !traits->quiet && !metric_tree_has(table, i)) {
            add_column(&grid, rows, i, pool_format(&grid.pool, "%s%s", mark, column->name), false);
        }
    }
    if (view->events == EVENTS_IF_ROOM) {
        grid.optional_columns = grid.columns.count - essential_columns;
    }
    fputc('\n', stream);
    grid_print(&grid, SCREEN_WIDTH, stream);
    print_how_many_more(metric_count, max_metrics, view->table, stream);
}

static void print_view(const struct view *view, struct table_cache *tables, FILE *stream)
{
    const struct profile *profile = tables->profile;
    const struct table *table = table_cache_get(tables, view->table);
    struct row *rows = memory_allocate(table->rows.count, sizeof *rows);
    size_t count = 0;

    for (size_t i = 0; i < table->rows.count; i++) {
        rows[count] = (struct row){table, table->rows.items[i]};
        count += !view->shows || view->shows(rows[count]);
    }
    bool is_by_site = view->columns == function_columns || view->columns == allocation_columns;
    if (is_by_site && is_all_imported(profile) && lack_sites(rows, count)) {
        count = 0;
    }
    /* The first few of many ranks say less than their imbalance does. */
    if (view->columns == process_columns && count > view->max_rows && ranks_count(profile) > 1) {
        fputs("Each process: profshim report --table processes\n", stream);
        count = 0;
    }
    if (count > 0) {
        print_rows(view, profile, rows, count < view->max_rows ? count : view->max_rows, stream);
    }
    print_how_many_more(count, view->max_rows, view->table, stream);
    free(rows);
}

static void print_findings(const struct profile *profile, FILE *stream)
{
    struct table table = tables_build(tables_find("findings"), profile);
    struct pool *pool = &table.pool;

    fputs(table.rows.count > 0 ? "\nFindings\n" : "", stream);
    for (size_t i = 0; i < table.rows.count && i < MAX_FINDINGS; i++) {
        struct row row = {&table, table.rows.items[i]};
        struct cell saves = cell_in(row, "saves_ns");
        const char *saving = saves.state == CELL_VALUE ? pool_format(pool, " (saves up to %s)",
                                                                     units_time(pool, saves.number))
                                                       : "";
        const char *place = is_all_imported(profile) && lack_sites(&row, 1)
                                ? text_in(row, "rule")
                                : place_label(pool, row);
        print_wrapped(pool_format(pool, "%s%s: %s", place, saving, text_in(row, "message")),
                      SCREEN_WIDTH, stream);
    }
    print_how_many_more(table.rows.count, MAX_FINDINGS, table.name, stream);
    table_free(&table);
}

void views_print(const struct profile *profile, FILE *stream)
{
    struct table_cache tables = {.profile = profile};

    rank_view_print(&tables, stream);
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        print_view(&views[i], &tables, stream);
    }
    table_cache_free(&tables);
    mapping_totals_print(profile, stream);
    metric_tree_print(profile, stream);
    print_findings(profile, stream);
}
