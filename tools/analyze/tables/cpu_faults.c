/* The lines at which the CPU touched managed memory that it did not have. */
#include "tools/analyze/tables/definitions.h"

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    ALLOCATION,
    FAULTS,
    REPEATED,
    MODULE,
    OFFSET,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [ALLOCATION] = {"allocation", COLUMN_TEXT, MERGE_KEY, false},
    [FAULTS] = {"cpu_faults", COLUMN_COUNT, MERGE_SUM, false},
    [REPEATED] = {"repeated", COLUMN_COUNT, MERGE_SUM, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
};

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;

    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        if (paging->path != MISSING) {
            builder_put_site(builder, process_frame_of(process, paging->path));
            builder->row[ALLOCATION] = builder_allocation_cell(builder, (int64_t)i);
            builder->row[FAULTS] = cell_measured(paging->count);
            builder->row[REPEATED] = cell_measured(paging->repeats > 0 ? paging->count : 0);
            builder_add_row(builder);
        }
    }
}

const struct table_definition cpu_faults_table = {
    .name = "cpu-faults",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .sort_by = {"cpu_faults"},
};
