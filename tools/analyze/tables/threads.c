#include "tools/analyze/tables/definitions.h"

enum {
    PID,
    TID,
    NAME,
    THREADS,
    CPU,
    POSITION
};

static const struct column columns[] = {
    [PID] = {"pid", COLUMN_LABEL, MERGE_KEY, false},
    [TID] = {"tid", COLUMN_LABEL, MERGE_KEY, false},
    [NAME] = {"name", COLUMN_TEXT, MERGE_KEY, false},
    [THREADS] = {"threads", COLUMN_COUNT, MERGE_SUM, false},
    [CPU] = {"cpu_ns", COLUMN_NS, MERGE_SUM, false},
    [POSITION] = {"position", COLUMN_LABEL, MERGE_KEY, true},
};

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        row[PID] = cell_label(process->pid);
        row[TID] = cell_label(thread->tid);
        row[NAME] = cell_text(thread->name);
        row[THREADS] = cell_measured(thread->threads);
        row[CPU] = cell_measured(thread->cpu_ns);
        row[POSITION] = cell_label((int64_t)builder->table->rows.count);
        builder_put_events(builder, thread->events);
        builder_add_row(builder);
    }
}

const struct table_definition threads_table = {
    .name = "threads",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .cpu_column = "cpu_ns",
    .add_process = add_process,
    .sort_by = {"cpu_ns"},
};
