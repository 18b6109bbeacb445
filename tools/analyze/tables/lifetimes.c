#include "tools/analyze/tables/definitions.h"

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    KIND,
    PID,
    ADDRESS,
    BYTES,
    START,
    END,
    MODULE,
    OFFSET,
    POSITION,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_NONE, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_NONE, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_NONE, false},
    [KIND] = {"kind", COLUMN_TEXT, MERGE_NONE, false},
    [PID] = {"pid", COLUMN_LABEL, MERGE_NONE, false},
    [ADDRESS] = {"address", COLUMN_ADDRESS, MERGE_NONE, false},
    [BYTES] = {"bytes", COLUMN_BYTES, MERGE_NONE, false},
    [START] = {"start_ns", COLUMN_NS, MERGE_NONE, false},
    [END] = {"end_ns", COLUMN_NS, MERGE_NONE, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_NONE, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_NONE, false},
    [POSITION] = {"position", COLUMN_LABEL, MERGE_KEY, true},
};

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    for (size_t i = 0; i < process->lifetimes.count; i++) {
        const struct profile_lifetime *lifetime = &process->lifetimes.items[i];
        const struct profile_allocation *allocation =
            &process->allocations.items[lifetime->allocation];
        builder_put_site(builder, process_frame_of(process, allocation->path));
        row[KIND] = cell_text(allocation->kind);
        row[PID] = cell_label(process->pid);
        row[ADDRESS] = cell_label(lifetime->address);
        row[BYTES] = cell_measured(lifetime->bytes);
        row[START] = cell_label(lifetime->start_ns);
        row[END] = cell_label(lifetime->end_ns);
        row[POSITION] = cell_label((int64_t)builder->table->rows.count);
        builder_add_row(builder);
    }
}

const struct table_definition lifetimes_table = {
    .name = "lifetimes",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
};
