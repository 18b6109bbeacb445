#include "tools/analyze/rank_columns.h"

#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/rank_runs.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    TIME,
    COUNT,
    MIN,
    MEAN,
    MAX,
    SLOWEST
};

static const struct column added_columns[] = {
    [TIME] = {RANK_TIME_COLUMN, COLUMN_TEXT, MERGE_NONE, false},
    [COUNT] = {RANK_COUNT_COLUMN, COLUMN_LABEL, MERGE_NONE, false},
    [MIN] = {RANK_MIN_COLUMN, COLUMN_NS, MERGE_NONE, false},
    [MEAN] = {RANK_MEAN_COLUMN, COLUMN_NS, MERGE_NONE, false},
    [MAX] = {RANK_MAX_COLUMN, COLUMN_NS, MERGE_NONE, false},
    [SLOWEST] = {RANK_SLOWEST_COLUMN, COLUMN_LABEL, MERGE_NONE, false},
};

/* One time of one row. */
struct tally {
    struct spread spread;
    /* What the current rank has added so far. */
    struct cell current;
    /* How many of the watchful ranks have had a say. */
    int64_t watchful_ranks;
};

/* One of the table's columns that may be a row's main time. */
struct measure {
    size_t column;
    /* A rank is watchful if it would have measured this time, had it spent any. */
    bool is_watchful;
    int64_t watchful_ranks;
    /* One for each row. */
    LIST(struct tally) tallies;
    /* The rows that the current rank has added to. */
    LIST(size_t) touched;
};

struct rank_columns {
    struct table *table;
    size_t first;
    int64_t rank;
    struct all_rank_runs runs;
    /* How many ranks have been selected so far, the current one included. */
    size_t ranks_seen;
    LIST(struct measure) measures;
};

void spread_add(struct spread *spread, int64_t rank, struct cell time)
{
    if (time.state != CELL_VALUE) {
        return;
    }
    if (spread->ranks == 0 || time.number < spread->min_ns) {
        spread->min_ns = time.number;
    }
    if (spread->ranks == 0 || time.number > spread->max_ns) {
        spread->max_ns = time.number;
        spread->slowest = rank;
    }
    spread->sum_ns = amount_sum(spread->sum_ns, time.number);
    spread->ranks++;
    spread->mean_ns = spread->sum_ns / spread->ranks;
}

size_t ranks_count(const struct profile *profile)
{
    size_t *order = ranks_order(profile);
    int64_t previous = MISSING;
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        count += profile->processes.items[order[i]].rank != previous;
        previous = profile->processes.items[order[i]].rank;
    }
    free(order);
    return count;
}

struct rank_columns *rank_columns_add(struct table *table, const struct profile *profile,
                                      const struct table_definition *definition)
{
    if (!definition->rank_times[0] || ranks_count(profile) < 2) {
        return NULL;
    }
    struct rank_columns *columns = memory_allocate(1, sizeof *columns);
    *columns = (struct rank_columns){.table = table,
                                     .first = table->columns.count,
                                     .rank = MISSING,
                                     .runs = rank_runs_of(profile)};
    for (size_t i = 0; i < COUNT_OF(definition->rank_times) && definition->rank_times[i]; i++) {
        LIST_PUSH(columns->measures)->column = table_column(table, definition->rank_times[i]);
    }
    for (size_t i = 0; i < COUNT_OF(added_columns); i++) {
        table_add_column(table, added_columns[i],
                         (struct column_traits){.quiet = true, .is_about_ranks = true});
    }
    return columns;
}

static bool calls_a_gpu(const struct process *process)
{
    for (size_t i = 0; i < process->calls.count; i++) {
        const char *kind = process->calls.items[i].kind;
        if (kind_has(kind, CALL_MAY_USE_GPU)) {
            return true;
        }
    }
    return false;
}

static bool would_have_measured(const struct process *process, const char *time)
{
    if (!process->finished || process->wall_ns == MISSING) {
        return false;
    }
    if (text_equals(time, "cpu_self_ns")) {
        return process->sample_hz > 0;
    }
    if (text_equals(time, "gpu_ns")) {
        return !gpu_records_may_be_missing(process) ||
               (process_has_whole_run(process) && !calls_a_gpu(process));
    }
    return !text_equals(time, "self_ns") || process->functions.count > 0;
}

static void end_rank(const struct rank_columns *columns, struct measure *measure)
{
    for (size_t i = 0; i < measure->touched.count; i++) {
        struct tally *tally = &measure->tallies.items[measure->touched.items[i]];
        const struct rank_runs *runs = &columns->runs.list.items[columns->ranks_seen - 1];
        spread_add(&tally->spread, runs->rank,
                   cell_mean(tally->current, cell_measured(runs->runs)));
        tally->watchful_ranks += measure->is_watchful;
        tally->current = (struct cell){0};
    }
    measure->touched.count = 0;
    measure->watchful_ranks += measure->is_watchful;
    measure->is_watchful = true;
}

void rank_columns_select(struct rank_columns *columns, const struct process *process)
{
    if (!columns || process->rank == MISSING) {
        return;
    }
    for (size_t i = 0; i < columns->measures.count; i++) {
        struct measure *measure = &columns->measures.items[i];
        if (process->rank != columns->rank) {
            end_rank(columns, measure);
        }
        measure->is_watchful &=
            would_have_measured(process, columns->table->columns.items[measure->column].name);
    }
    columns->ranks_seen += process->rank != columns->rank;
    columns->rank = process->rank;
}

static struct tally *tally_of(struct measure *measure, size_t position)
{
    while (measure->tallies.count <= position) {
        LIST_PUSH(measure->tallies)->current.state = CELL_EMPTY;
    }
    return &measure->tallies.items[position];
}

void rank_columns_put(struct rank_columns *columns, size_t position, const struct cell *cells)
{
    if (!columns || columns->rank == MISSING) {
        return;
    }
    for (size_t i = 0; i < columns->measures.count; i++) {
        struct measure *measure = &columns->measures.items[i];
        struct tally *tally = tally_of(measure, position);
        if (tally->current.state == CELL_EMPTY && cells[measure->column].state != CELL_EMPTY) {
            *LIST_PUSH(measure->touched) = position;
        }
        cell_add(&tally->current, cells[measure->column]);
    }
}

/* NULL if no rank has any of the times. */
static struct measure *main_measure(struct rank_columns *columns, size_t position)
{
    struct measure *largest = NULL;
    int64_t largest_ns = -1;

    for (size_t i = 0; i < columns->measures.count; i++) {
        const struct spread *spread = &tally_of(&columns->measures.items[i], position)->spread;
        if (spread->ranks > 0 && spread->sum_ns > largest_ns) {
            largest = &columns->measures.items[i];
            largest_ns = spread->sum_ns;
        }
    }
    return largest;
}

static void finish_row(struct rank_columns *columns, size_t position)
{
    struct cell *cells = &columns->table->rows.items[position][columns->first];
    struct measure *measure = main_measure(columns, position);

    if (!measure) {
        cells[MIN] = cells[MEAN] = cells[MAX] = cell_measured(MISSING);
        return;
    }
    const struct tally *tally = tally_of(measure, position);
    int64_t zeroes = measure->watchful_ranks - tally->watchful_ranks;
    cells[TIME] = cell_text(columns->table->columns.items[measure->column].name);
    cells[COUNT] = cell_label(tally->spread.ranks + zeroes);
    cells[MIN] = cell_measured(zeroes > 0 ? 0 : tally->spread.min_ns);
    cells[MEAN] = cell_mean(cell_measured(tally->spread.sum_ns), cells[COUNT]);
    cells[MAX] = cell_measured(tally->spread.max_ns);
    cells[SLOWEST] = cell_label(tally->spread.max_ns > 0 ? tally->spread.slowest : MISSING);
}

void rank_columns_finish(struct rank_columns *columns)
{
    if (!columns) {
        return;
    }
    for (size_t i = 0; i < columns->measures.count; i++) {
        end_rank(columns, &columns->measures.items[i]);
    }
    for (size_t i = 0; i < columns->table->rows.count; i++) {
        finish_row(columns, i);
    }
    for (size_t i = 0; i < columns->measures.count; i++) {
        free(columns->measures.items[i].tallies.items);
        free(columns->measures.items[i].touched.items);
    }
    free(columns->measures.items);
    free(columns->runs.list.items);
    free(columns);
}
