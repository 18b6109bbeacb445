#include "tools/render/screen/views.h"

#include "tools/analyze/builder.h"
#include "tools/analyze/rank_columns.h"
#include "tools/analyze/tables/cache.h"
#include "tools/profile/profile.h"
#include "tools/profile/spill.h"
#include "tools/render/screen/labels.h"
#include "tools/render/screen/metric_tree.h"
#include "tools/render/screen/rank_view.h"
#include "tools/render/screen/view_list.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct totals {
    size_t processes;
    int64_t kept;
    int64_t made;
    int64_t ended;
    int64_t peak_count;
    int64_t peak_bytes;
    bool has_observed;
    bool has_modelled;
};

struct screen {
    struct table_cache *tables;
    int64_t wall_ns;
    int64_t gpu_busy_ns;
    /* The tables that had too little time to be shown. */
    const char *left_out;
    struct pool pool;
    FILE *stream;
};

enum {
    /* Shares of the wall time. */
    NOTABLE_VIEW_PERCENT = 3,
    NOTABLE_ROW_PERCENT = 1,
    NOTABLE_PART_NS = 1000 * 1000,
    /* nvprof may have been asked for all that it has. */
    MAX_IMPORTED_METRICS = 10,
};

static struct totals add_up(const struct profile *profile)
{
    struct totals totals = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (!process->mapping_basis) {
            continue;
        }
        process = process->mapping_sums.count > 0 ? spill_fetch(profile, i) : process;
        totals.processes++;
        totals.kept = amount_sum(totals.kept, process_summed_mappings(process));
        totals.made = amount_sum(totals.made, process->mappings_made);
        totals.ended = amount_sum(totals.ended, process->mappings_ended);
        totals.peak_count = amount_larger(totals.peak_count, process->peak_mappings);
        totals.peak_bytes = amount_larger(totals.peak_bytes, process->peak_mapped_bytes);
        totals.has_observed |= !text_equals(process->mapping_basis, MAPPINGS_MODELLED);
        totals.has_modelled |= !text_equals(process->mapping_basis, MAPPINGS_OBSERVED);
    }
    return totals;
}

static const char *count_text(struct pool *pool, int64_t count)
{
    return units_cell(pool, COLUMN_COUNT, cell_measured(count));
}

/* Nothing where no table was followed. */
static void print_mapping_totals(const struct profile *profile, FILE *stream)
{
    struct totals totals = add_up(profile);
    struct pool pool = {0};

    if (totals.made == 0) {
        return;
    }
    fputs(totals.kept == 0 ? "\n" : "", stream);
    print_wrapped(pool_format(&pool, "Mappings: %s made, %s left; at most %s and %s at once%s.",
                              count_text(&pool, totals.made),
                              count_text(&pool, amount_remainder(totals.made, totals.ended)),
                              count_text(&pool, totals.peak_count),
                              units_cell(&pool, COLUMN_BYTES, cell_measured(totals.peak_bytes)),
                              totals.processes > 1 ? " in one process" : ""),
                  screen_width(), stream);
    if (totals.made > totals.kept && totals.kept > 0) {
        fprintf(stream, "The rows above cover the %s that were kept.\n",
                count_text(&pool, totals.kept));
    }
    if (totals.has_modelled) {
        fprintf(stream, "%s modelled from the clauses: on the host device nothing is copied.\n",
                totals.has_observed ? "Some are" : "They are");
    }
    pool_free(&pool);
}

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
    const char **labels = pool_allocate(&grid->pool, grid->row_count, sizeof *labels);
    bool says_something = false;

    for (size_t i = 0; i < grid->row_count; i++) {
        labels[i] = column->label(&grid->pool, rows[i]);
        says_something |= !text_equals(labels[i], "-");
    }
    if (says_something) {
        memcpy(grid_add_column(grid, column->heading, true), labels,
               grid->row_count * sizeof *labels);
    }
}

static void add_shares(struct grid *grid, const struct row *rows, const struct view_column *column,
                       int64_t wall_ns)
{
    const char **texts = grid_add_column(grid, column->heading, false);

    for (size_t i = 0; i < grid->row_count; i++) {
        int64_t ns = cell_number(cell_in(rows[i], column->source));
        texts[i] = ns > 0 && wall_ns > 0 ? units_share(&grid->pool, ns, wall_ns) : "-";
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
        if (process_has_whole_run(&profile->processes.items[i])) {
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

static void print_rows(const struct screen *screen, const struct view *view, const struct row *rows,
                       size_t count)
{
    const struct profile *profile = screen->tables->profile;
    FILE *stream = screen->stream;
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
        } else if (column->is_share) {
            add_shares(&grid, rows, column, screen->wall_ns);
        } else {
            add_column(&grid, rows, table_column(table, column->source), column->heading,
                       is_imported);
        }
    }
    essential_columns = essential_columns == SIZE_MAX ? grid.columns.count : essential_columns;
    for (size_t i = table->first_event_column;
         i < table->columns.count && view->events != NO_EVENTS; i++) {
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
    if (view->events == EVENTS_IF_ROOM || view->events == NO_EVENTS) {
        grid.optional_columns = grid.columns.count - essential_columns;
    }
    fputc('\n', stream);
    grid_print(&grid, screen_width(), stream);
    print_how_many_more(metric_count, max_metrics, view->table, stream);
}

/* All of it for a row that must be shown: its time is not known, it went wrong, or was asked for.
 */
static double share_of_row(const struct screen *screen, const struct view *view, struct row row)
{
    int64_t whole_ns = view->subject == OF_GPU_WORK ? screen->gpu_busy_ns : screen->wall_ns;
    bool is_known = false;
    int64_t ns = 0;

    for (size_t i = 0; i < COUNT_OF(view->times) && view->times[i]; i++) {
        struct cell time = cell_in(row, view->times[i]);
        is_known |= time.state == CELL_VALUE;
        ns = amount_larger(ns, cell_number(time));
    }
    if (!is_known || whole_ns <= 0 || cell_number(optional_cell_in(row, "errors")) > 0 ||
        cell_number(optional_cell_in(row, "unfinished")) > 0 ||
        kind_has(optional_text_in(row, "kind"), CALL_IS_WRAPPED)) {
        return 100;
    }
    return 100 * (double)ns / (double)whole_ns;
}

/* Puts those that matter first, and returns their number. Many small ones may matter together. */
static size_t keep_notable_rows(const struct screen *screen, const struct view *view,
                                struct row *rows, size_t count)
{
    double percent = 0;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        double own_percent = share_of_row(screen, view, rows[i]);
        percent += own_percent;
        if (own_percent >= NOTABLE_ROW_PERCENT ||
            (count <= view->max_rows && cell_number(optional_cell_in(rows[i], "gpu_ns")) > 0)) {
            rows[kept++] = rows[i];
        }
    }
    if (percent < NOTABLE_VIEW_PERCENT) {
        return 0;
    }
    return kept > 0 ? kept : count;
}

/* False if it shows nothing. */
static bool print_view(struct screen *screen, const struct view *view)
{
    const struct profile *profile = screen->tables->profile;
    const struct table *table = table_cache_get(screen->tables, view->table);
    FILE *stream = screen->stream;
    struct row *rows = memory_allocate(table->rows.count, sizeof *rows);
    size_t count = 0;

    for (size_t i = 0; i < table->rows.count; i++) {
        rows[count] = (struct row){table, table->rows.items[i]};
        count += !view->shows || view->shows(rows[count]);
    }
    if (view->subject == OF_SITES && is_all_imported(profile) && lack_sites(rows, count)) {
        count = 0;
    }
    /* The first few of many ranks say less than their imbalance does. */
    if (view->subject == OF_PROCESSES && count > view->max_rows && ranks_count(profile) > 1) {
        fputs("Each process: profshim report --table processes\n", stream);
        count = 0;
    }
    size_t shown = keep_notable_rows(screen, view, rows, count);
    shown = shown < view->max_rows ? shown : view->max_rows;
    if (shown > 0) {
        print_rows(screen, view, rows, shown);
        print_how_many_more(count, shown, view->table, stream);
    } else if (count > 0) {
        screen->left_out = text_join(&screen->pool, screen->left_out, view->table);
    }
    free(rows);
    return shown > 0;
}

/* A part of the calls' time that is not their own, with the call that has most of it. */
static void print_part(const struct table *sites, const char *column, const char *what,
                       FILE *stream)
{
    struct row largest = {0};
    struct pool pool = {0};
    int64_t total_ns = 0;
    int64_t largest_ns = 0;

    for (size_t i = 0; i < sites->rows.count; i++) {
        struct row row = {sites, sites->rows.items[i]};
        int64_t ns = cell_number(cell_in(row, column));
        total_ns = amount_sum(total_ns, ns);
        largest = ns > largest_ns ? row : largest;
        largest_ns = ns > largest_ns ? ns : largest_ns;
    }
    if (total_ns >= NOTABLE_PART_NS) {
        const char *place = lack_sites(&largest, 1)
                                ? ""
                                : pool_format(&pool, " at %s", place_label(&pool, largest));
        print_wrapped(pool_format(&pool, "Of these calls' time, %s went on %s (%s in %s%s).",
                                  units_time(&pool, total_ns), what, units_time(&pool, largest_ns),
                                  text_in(largest, "api"), place),
                      screen_width(), stream);
    }
    pool_free(&pool);
}

void views_print(struct table_cache *tables, const struct answer *answer, FILE *stream)
{
    const struct profile *profile = tables->profile;
    struct screen screen = {.tables = tables, .wall_ns = answer->wall_ns, .stream = stream};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t gpu = 0; gpu < process->gpus.count; gpu++) {
            int64_t ns = process->gpus.items[gpu].busy_ns;
            screen.gpu_busy_ns = amount_sum(screen.gpu_busy_ns, amount_or_zero(ns));
        }
    }
    rank_view_print(tables, stream);
    for (const struct view *view = views; view->table; view++) {
        if (print_view(&screen, view) && view->subject == OF_CALLS) {
            const struct table *sites = table_cache_get(tables, view->table);
            print_part(sites, "startup_ns", "starting CUDA and loading code", stream);
            print_part(sites, "queue_wait_ns", "waiting for the GPU, whose queue was full", stream);
        }
    }
    print_mapping_totals(profile, stream);
    metric_tree_print(profile, stream);
    if (answer->more_findings > 0) {
        screen.left_out = text_join(&screen.pool, screen.left_out, "findings");
    }
    fputc('\n', stream);
    if (screen.left_out) {
        print_wrapped(pool_format(&screen.pool, "Smaller things: profshim report --table %s",
                                  screen.left_out),
                      screen_width(), stream);
    }
    pool_free(&screen.pool);
}
