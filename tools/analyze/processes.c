#include "tools/analyze/definitions.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/process_events.h"

#include <stdlib.h>

enum {
    COMMAND,
    HOST,
    PID,
    RANK,
    WALL,
    CPU,
    EXIT,
    GPU,
    PEAK,
    POSITION
};

static const struct column columns[] = {
    [COMMAND] = {"command", COLUMN_TEXT, MERGE_KEY, false},
    [HOST] = {"host", COLUMN_TEXT, MERGE_KEY, false},
    [PID] = {"pid", COLUMN_LABEL, MERGE_KEY, false},
    [RANK] = {"rank", COLUMN_LABEL, MERGE_KEY, false},
    [WALL] = {"wall_ns", COLUMN_NS, MERGE_SUM, false},
    [CPU] = {"cpu_ns", COLUMN_NS, MERGE_SUM, false},
    [EXIT] = {"exit", COLUMN_LABEL, MERGE_KEY, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [PEAK] = {"peak_gpu_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [POSITION] = {"position", COLUMN_LABEL, MERGE_KEY, true},
};

static struct cell total_gpu_ns(const struct process *process)
{
    struct gpu_total *totals = gpu_totals_of(process);
    struct cell sum = totals[process->calls.count].gpu_ns;

    for (size_t i = 0; i < process->calls.count; i++) {
        if (call_has(&process->calls.items[i], CALL_IS_API)) {
            cell_add(&sum, totals[i].gpu_ns);
        }
    }
    free(totals);
    return sum;
}

static void add_totals(struct builder *builder)
{
    const struct process *process = builder->process;
    int64_t *events = memory_allocate(process->events.count, sizeof *events);
    struct cell *row = builder->row;

    row[WALL] = cell_measured(process->wall_ns);
    row[CPU] = cell_measured(process->cpu_ns);
    row[GPU] = total_gpu_ns(process);
    for (size_t i = 0; i < process->events.count; i++) {
        events[i] = process_event_total(process, i);
    }
    builder_put_events(builder, events);
    builder_add_row(builder);
    free(events);
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    row[COMMAND] = cell_text(process->command ? process->command : process->program);
    row[HOST] = cell_text(process->host);
    row[PID] = cell_label(process->pid);
    row[RANK] = cell_label(process->rank);
    row[EXIT] = cell_measured(process->exit);
    row[PEAK] = cell_label(process->peak_gpu_bytes);
    row[POSITION] = cell_label((int64_t)builder->table->rows.count);
    add_totals(builder);
}

static int64_t longest_wall_ns(const struct profile *profile)
{
    int64_t longest = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        longest = amount_larger(longest, profile->processes.items[i].wall_ns);
    }
    return longest;
}

/* In place of their plain sums. They count shared time once, so a rate's duration must too. */
static void put_process_events(struct builder *builder, const struct profile *profile)
{
    struct table *table = builder->table;

    for (size_t column = table->first_event_column; column < table->columns.count; column++) {
        const struct profile_event *event =
            process_events_find(profile, table->columns.items[column].name);
        if (event && table->columns.items[column].type == COLUMN_COUNT &&
            !table->columns.items[column].hidden) {
            table->rows.items[0][column] = cell_measured(process_events_total(profile, event));
            table->rows.items[0][WALL] = cell_measured(longest_wall_ns(profile));
        }
    }
}

const struct table_definition processes_table = {
    .name = "processes",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .has_process_events = true,
    .duration_column = "wall_ns",
    .cpu_column = "cpu_ns",
    .add_process = add_process,
};

const struct table_definition totals_table = {
    .name = "totals",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .has_process_events = true,
    .duration_column = "wall_ns",
    .cpu_column = "cpu_ns",
    .add_process = add_totals,
    .add_last = put_process_events,
};
