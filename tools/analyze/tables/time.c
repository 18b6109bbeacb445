#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/time_split.h"

#include <stdlib.h>

enum {
    PID,
    SCOPE,
    ID,
    MAIN,
    CATEGORY,
    NS,
    STARTUP,
    RANK,
    POSITION,
};

static const struct column columns[] = {
    [PID] = {"pid", COLUMN_LABEL, MERGE_KEY, false},
    [SCOPE] = {"scope", COLUMN_TEXT, MERGE_KEY, false},
    [ID] = {"id", COLUMN_LABEL, MERGE_KEY, false},
    [MAIN] = {"main", COLUMN_LABEL, MERGE_KEY, false},
    [CATEGORY] = {"category", COLUMN_TEXT, MERGE_KEY, false},
    [NS] = {"ns", COLUMN_NS, MERGE_SUM, false},
    [STARTUP] = {"startup_ns", COLUMN_NS, MERGE_SUM, false},
    [RANK] = {"rank", COLUMN_LABEL, MERGE_KEY, false},
    [POSITION] = {"position", COLUMN_LABEL, MERGE_KEY, true},
};

static void add_split(struct builder *builder, const struct time_split *split, const char *scope,
                      int64_t id, bool is_main)
{
    struct cell *row = builder->row;

    for (int category = 0; category < TIME_CATEGORY_COUNT; category++) {
        if (split->ns[category] == 0) {
            continue;
        }
        row[PID] = cell_label(builder->process->pid);
        row[SCOPE] = cell_text(scope);
        row[ID] = cell_label(id);
        row[MAIN] = cell_label(is_main);
        row[CATEGORY] = cell_text(time_category_names[category]);
        row[NS] = cell_measured(split->ns[category]);
        row[STARTUP] =
            category == TIME_GPU_API ? cell_measured(split->startup_ns) : (struct cell){0};
        row[RANK] = cell_label(builder->process->rank);
        row[POSITION] = cell_label((int64_t)builder->table->rows.count);
        builder_add_row(builder);
    }
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct time_split *threads = time_splits_of_threads(process);

    for (int64_t device = 0; device < (int64_t)process->gpus.count; device++) {
        struct time_split split = time_split_of_gpu(process, device);
        add_split(builder, &split, "gpu", device, false);
    }
    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        add_split(builder, &threads[i], "thread", thread->tid, thread->is_main);
    }
    free(threads);
}

const struct table_definition time_table = {
    .name = "time",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
};
