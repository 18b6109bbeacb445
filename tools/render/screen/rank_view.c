#include "tools/render/screen/rank_view.h"

#include "tools/analyze/rank_columns.h"
#include "tools/analyze/rank_runs.h"
#include "tools/render/screen/labels.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARTS = 5,
    MAX_NAMED_RANKS = 6,
};

struct line {
    const char *label;
    const char *time;
    struct spread spread;
};

struct rank_view {
    struct table_cache *tables;
    int64_t rank_count;
    /* Positions of processes, rank by rank. */
    size_t *order;
    LIST(struct line) lines;
    struct grid grid;
};

struct rank_list {
    const char *text;
    int64_t count;
};

static void add_whole(struct rank_view *view, const struct table *ranks, const char *column,
                      const char *time)
{
    struct spread spread = {0};

    for (size_t i = 0; i < ranks->rows.count; i++) {
        struct row row = {ranks, ranks->rows.items[i]};
        spread_add(&spread, cell_number(cell_in(row, "rank")), cell_in(row, column));
    }
    if (spread.ranks > 0) {
        *LIST_PUSH(view->lines) = (struct line){"Whole rank", time, spread};
    }
}

static const char *part_label(struct pool *pool, struct row row)
{
    if (text_equals(row.table->name, "functions")) {
        return function_label(pool, row);
    }
    const char *name =
        optional_text_in(row, "kind") ? text_in(row, "api") : kernel_label(pool, row);
    return pool_format(pool, "%s  %s", name ? name : "?", place_label(pool, row));
}

static const char *time_label(struct row row)
{
    static const char *const columns[] = {"cpu_self_ns", "self_ns", "api_ns", "gpu_ns"};
    static const char *const labels[] = {"~CPU self", "self", "API", "GPU"};
    int position = text_find(columns, COUNT_OF(columns), text_in(row, RANK_TIME_COLUMN));

    return position < 0 ? "total" : labels[position];
}

/* Main is the whole rank again, and a function's API and GPU time are its sites' and kernels'. */
static bool repeats_another_line(struct row row)
{
    return kind_has(optional_text_in(row, "kind"), CALL_IS_MAIN) ||
           (text_equals(row.table->name, "functions") &&
            (!text_ends_with(text_in(row, RANK_TIME_COLUMN), "self_ns") ||
             text_starts_with(text_in(row, "function"), "[not ")));
}

static void add_parts(struct rank_view *view, const char *name)
{
    const struct table *table = table_cache_get(view->tables, name);

    for (size_t i = 0; i < table->rows.count; i++) {
        struct row row = {table, table->rows.items[i]};
        struct spread spread = {
            .ranks = cell_number(cell_in(row, RANK_COUNT_COLUMN)),
            .mean_ns = cell_number(cell_in(row, RANK_MEAN_COLUMN)),
            .min_ns = cell_number(cell_in(row, RANK_MIN_COLUMN)),
            .max_ns = cell_number(cell_in(row, RANK_MAX_COLUMN)),
            .slowest = cell_number(cell_in(row, RANK_SLOWEST_COLUMN)),
        };
        if (spread.max_ns > spread.min_ns && !repeats_another_line(row)) {
            *LIST_PUSH(view->lines) =
                (struct line){part_label(&view->grid.pool, row), time_label(row), spread};
        }
    }
}

/* By what the slowest rank would gain if the time were spread evenly. */
static int compare_excess(const void *one_item, const void *other_item)
{
    const struct line *one = one_item;
    const struct line *other = other_item;
    int64_t one_excess = one->spread.max_ns - one->spread.mean_ns;
    int64_t other_excess = other->spread.max_ns - other->spread.mean_ns;

    if (one_excess != other_excess) {
        return one_excess > other_excess ? -1 : 1;
    }
    return strcmp(one->label, other->label);
}

static const char *slowest_label(struct rank_view *view, const struct spread *spread)
{
    struct pool *pool = &view->grid.pool;
    const char *among = spread->ranks < view->rank_count
                            ? pool_format(pool, " (%" PRId64 " measured)", spread->ranks)
                            : "";

    return spread->max_ns > 0 ? pool_format(pool, "rank %" PRId64 "%s", spread->slowest, among)
                              : "-";
}

static void print_lines(struct rank_view *view, FILE *stream)
{
    struct grid *grid = &view->grid;
    const char **labels = grid_add_column(grid, "Imbalance", true);
    const char **times = grid_add_column(grid, "Time", true);
    const char **mins = grid_add_column(grid, "Min", false);
    const char **means = grid_add_column(grid, "Mean", false);
    const char **maxes = grid_add_column(grid, "Max", false);
    const char **ratios = grid_add_column(grid, "Max/mean", false);
    const char **slowest = grid_add_column(grid, "Slowest", false);

    for (size_t i = 0; i < grid->row_count; i++) {
        const struct spread *spread = &view->lines.items[i].spread;
        labels[i] = view->lines.items[i].label;
        times[i] = view->lines.items[i].time;
        mins[i] = units_time(&grid->pool, spread->min_ns);
        means[i] = units_time(&grid->pool, spread->mean_ns);
        maxes[i] = units_time(&grid->pool, spread->max_ns);
        ratios[i] =
            spread->mean_ns > 0
                ? pool_format(&grid->pool, "%.2f", (double)spread->max_ns / (double)spread->mean_ns)
                : "-";
        slowest[i] = slowest_label(view, spread);
    }
    fputc('\n', stream);
    grid_print(grid, screen_width(), stream);
}

/* Adds the ranks from `first` up to `end`, of which only a few are named. */
static void list_ranks(struct pool *pool, struct rank_list *list, int64_t first, int64_t end)
{
    for (int64_t rank = first; rank < end && list->count + rank - first < MAX_NAMED_RANKS; rank++) {
        list->text = text_join(pool, list->text, pool_format(pool, "%" PRId64, rank));
    }
    list->count = amount_sum(list->count, amount_remainder(end, first));
}

static void print_list(const char *heading, struct rank_list list, FILE *stream)
{
    if (list.count > MAX_NAMED_RANKS) {
        fprintf(stream, "%s: %s and %" PRId64 " more\n", heading, list.text,
                list.count - MAX_NAMED_RANKS);
    } else if (list.count > 0) {
        fprintf(stream, "%s: %s\n", heading, list.text);
    }
}

static void print_casualties(const struct rank_view *view, FILE *stream)
{
    const struct profile *profile = view->tables->profile;
    struct rank_list absent = {0};
    struct rank_list failed = {0};
    int64_t last_failed = MISSING;
    int64_t expected = 0;
    struct pool pool = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[view->order[i]];
        if (process->rank == MISSING) {
            continue;
        }
        list_ranks(&pool, &absent, expected, process->rank);
        expected = amount_sum(process->rank, 1);
        if ((!process->finished || process->exit > 0) && process->rank != last_failed) {
            list_ranks(&pool, &failed, process->rank, expected);
            last_failed = process->rank;
        }
    }
    print_list("Ranks without a profile", absent, stream);
    print_list("Ranks that failed or did not finish", failed, stream);
    pool_free(&pool);
}

static void print_runs(const struct table *ranks, FILE *stream)
{
    int64_t most = 0;

    for (size_t i = 0; i < ranks->rows.count; i++) {
        most = amount_larger(
            most, cell_number(cell_in((struct row){ranks, ranks->rows.items[i]}, "runs")));
    }
    if (most > 1) {
        fprintf(stream,
                "The inputs hold %" PRId64
                " runs. A rank's times are its mean over them; the other tables add them up.\n",
                most);
    }
}

void rank_view_print(struct table_cache *tables, FILE *stream)
{
    struct rank_view view = {.tables = tables, .rank_count = (int64_t)ranks_count(tables->profile)};

    if (view.rank_count < 2) {
        return;
    }
    view.order = ranks_order(tables->profile);
    struct table ranks = rank_runs_table(tables->profile, table_cache_get(tables, "processes"));
    add_whole(&view, &ranks, "wall_ns", "wall");
    add_whole(&view, &ranks, "cpu_ns", "CPU");
    add_whole(&view, &ranks, "gpu_ns", "GPU");
    size_t wholes = view.lines.count;
    add_parts(&view, "sites");
    add_parts(&view, "kernels");
    add_parts(&view, "functions");
    size_t parts = view.lines.count - wholes;
    if (parts > 0) {
        qsort(view.lines.items + wholes, parts, sizeof *view.lines.items, compare_excess);
    }
    view.grid.row_count = wholes + (parts < MAX_PARTS ? parts : MAX_PARTS);
    if (view.lines.count > 0) {
        print_lines(&view, stream);
    }
    print_runs(&ranks, stream);
    print_casualties(&view, stream);
    table_free(&ranks);
    free(view.lines.items);
    free(view.order);
}
