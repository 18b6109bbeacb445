#include "tools/analyze/rank_runs.h"

#include "tools/table/table.h"

#include <stdlib.h>

static int compare_by_rank(const void *one_item, const void *other_item, void *processes)
{
    size_t one = *(const size_t *)one_item;
    size_t other = *(const size_t *)other_item;
    int64_t one_rank = ((const struct process *)processes)[one].rank;
    int64_t other_rank = ((const struct process *)processes)[other].rank;

    if (one_rank != other_rank) {
        return one_rank < other_rank ? -1 : 1;
    }
    return one < other ? -1 : 1;
}

size_t *ranks_order(const struct profile *profile)
{
    size_t *order = memory_allocate(profile->processes.count, sizeof *order);

    for (size_t i = 0; i < profile->processes.count; i++) {
        order[i] = i;
    }
    qsort_r(order, profile->processes.count, sizeof *order, compare_by_rank,
            profile->processes.items);
    return order;
}

static int compare_starts(const void *one_item, const void *other_item, void *processes)
{
    int64_t one = ((const struct process *)processes)[*(const size_t *)one_item].start_unix_ns;
    int64_t other = ((const struct process *)processes)[*(const size_t *)other_item].start_unix_ns;

    return (one > other) - (one < other);
}

/* A script overlaps the programs that it runs. A part of a run counts as a run of its own. */
static bool follows(const struct process *process, int64_t reached_ns)
{
    return !process_has_whole_run(process) ||
           (process->start_unix_ns != MISSING && reached_ns != MISSING &&
            process->start_unix_ns > reached_ns);
}

/* Different programs that follow each other are the steps of one run. */
static struct rank_runs runs_of_rank(const struct process *processes, const size_t *order,
                                     size_t count)
{
    struct rank_runs runs = {.rank = processes[order[0]].rank};
    int64_t *starts_of_program = memory_allocate(count, sizeof *starts_of_program);
    struct interner programs = {0};
    int64_t reached_ns = 0;
    int64_t longest_ns = 0;

    for (size_t i = 0; i < count; i++) {
        const struct process *process = &processes[order[i]];
        if (i == 0 || follows(process, reached_ns)) {
            interner_add_text(&programs, process->program);
            runs.runs =
                amount_larger(runs.runs, ++starts_of_program[interner_finish_key(&programs)]);
            longest_ns = 0;
        }
        runs.wall_ns = amount_sum(runs.wall_ns, amount_remainder(process->wall_ns, longest_ns));
        longest_ns = amount_larger(longest_ns, process->wall_ns);
        reached_ns =
            amount_larger(reached_ns, amount_sum(process->start_unix_ns, process->wall_ns));
    }
    runs.wall_ns = runs.wall_ns == MISSING ? MISSING : runs.wall_ns / amount_larger(runs.runs, 1);
    interner_free(&programs);
    free(starts_of_program);
    return runs;
}

struct all_rank_runs rank_runs_of(const struct profile *profile)
{
    struct process *processes = profile->processes.items;
    size_t *order = ranks_order(profile);
    struct all_rank_runs all = {0};

    for (size_t first = 0, end = 0; first < profile->processes.count; first = end) {
        int64_t rank = processes[order[first]].rank;
        while (end < profile->processes.count && processes[order[end]].rank == rank) {
            end++;
        }
        if (rank != MISSING) {
            qsort_r(&order[first], end - first, sizeof *order, compare_starts, processes);
            *LIST_PUSH(all.list) = runs_of_rank(processes, &order[first], end - first);
        }
    }
    free(order);
    return all;
}

struct table rank_runs_table(const struct profile *profile, const struct table *processes)
{
    enum {
        RANK,
        HOST,
        RUNS,
        WALL,
        CPU,
        GPU
    };
    static const struct column columns[] = {
        [RANK] = {"rank", COLUMN_LABEL, MERGE_KEY, false},
        [HOST] = {"host", COLUMN_TEXT, MERGE_NONE, false},
        [RUNS] = {"runs", COLUMN_COUNT, MERGE_NONE, false},
        [WALL] = {"wall_ns", COLUMN_NS, MERGE_NONE, false},
        [CPU] = {"cpu_ns", COLUMN_NS, MERGE_SUM, false},
        [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    };
    struct all_rank_runs all = rank_runs_of(profile);
    size_t *order = ranks_order(profile);
    struct table table = {0};

    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < processes->rows.count; i++) {
        struct row process = {processes, processes->rows.items[order[i]]};
        struct cell row[COUNT_OF(columns)] = {0};
        for (size_t column = 0; column < COUNT_OF(columns); column++) {
            row[column] = column == RUNS ? row[column] : cell_in(process, columns[column].name);
        }
        if (row[RANK].state == CELL_VALUE) {
            table_add_row(&table, row);
        }
    }
    for (size_t i = 0; i < all.list.count; i++) {
        struct cell *row = table.rows.items[i];
        row[RUNS] = cell_measured(all.list.items[i].runs);
        row[WALL] = cell_measured(all.list.items[i].wall_ns);
        row[CPU] = row[CPU].state == CELL_VALUE ? cell_mean(row[CPU], row[RUNS]) : row[CPU];
        row[GPU] = row[GPU].state == CELL_VALUE ? cell_mean(row[GPU], row[RUNS]) : row[GPU];
    }
    free(order);
    free(all.list.items);
    return table;
}
