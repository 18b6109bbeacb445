#include "tools/analyze/tables/definitions.h"
#include "tools/support/text.h"

enum {
    NAME,
    FILE_NAME,
    LINE,
    RANK,
    HOST,
    DEVICE,
    BYTES,
    START,
    END,
    FUNCTION,
    END_FILE,
    END_LINE,
    H2D,
    D2H,
    GPU,
    BASIS,
    CLOCK,
    PID,
    MODULE,
    OFFSET,
    POSITION,
};

static const struct column columns[] = {
    [NAME] = {"name", COLUMN_TEXT, MERGE_NONE, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_NONE, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_NONE, false},
    [RANK] = {"rank", COLUMN_LABEL, MERGE_NONE, false},
    [HOST] = {"host", COLUMN_ADDRESS, MERGE_NONE, false},
    [DEVICE] = {"device", COLUMN_ADDRESS, MERGE_NONE, false},
    [BYTES] = {"bytes", COLUMN_BYTES, MERGE_NONE, false},
    [START] = {"start_ns", COLUMN_NS, MERGE_NONE, false},
    [END] = {"end_ns", COLUMN_NS, MERGE_NONE, false},
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_NONE, false},
    [END_FILE] = {"end_file", COLUMN_FILE, MERGE_NONE, false},
    [END_LINE] = {"end_line", COLUMN_LABEL, MERGE_NONE, false},
    [H2D] = {"h2d_bytes", COLUMN_BYTES, MERGE_NONE, false},
    [D2H] = {"d2h_bytes", COLUMN_BYTES, MERGE_NONE, false},
    [GPU] = {"device_number", COLUMN_LABEL, MERGE_NONE, false},
    [BASIS] = {"basis", COLUMN_TEXT, MERGE_NONE, false},
    [CLOCK] = {"clock", COLUMN_TEXT, MERGE_NONE, false},
    [PID] = {"pid", COLUMN_LABEL, MERGE_NONE, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_NONE, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_NONE, false},
    [POSITION] = {"position", COLUMN_LABEL, MERGE_KEY, true},
};

/* A log's line 1200 must not be shown as 1.20 us. */
static void show_lines_as_they_are(struct table *table, const struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (profile->processes.items[i].times_are_lines) {
            table->columns.items[START].type = COLUMN_LABEL;
            table->columns.items[END].type = COLUMN_LABEL;
        }
    }
}

static void put_places(struct builder *builder, const struct profile_mapping *mapping)
{
    if (mapping->path != MISSING) {
        builder_put_site(builder, process_frame_of(builder->process, mapping->path));
    }
    if (mapping->end_path != MISSING) {
        const struct profile_frame *end = process_frame_of(builder->process, mapping->end_path);
        builder->row[END_FILE] = cell_text(end->file);
        builder->row[END_LINE] = cell_label(end->line);
    }
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    for (size_t i = 0; i < process->mappings.count; i++) {
        const struct profile_mapping *mapping = &process->mappings.items[i];
        bool modelled = mapping->modelled || text_equals(process->mapping_basis, MAPPINGS_MODELLED);
        put_places(builder, mapping);
        row[NAME] = cell_text(mapping->name);
        row[RANK] = cell_label(process->rank);
        row[HOST] = cell_measured(mapping->host);
        row[DEVICE] = cell_measured(mapping->device);
        row[BYTES] = cell_measured(mapping->bytes);
        row[START] = cell_label(mapping->start_ns);
        row[END] = cell_label(mapping->end_ns);
        row[H2D] = cell_measured(mapping->h2d_bytes);
        row[D2H] = cell_measured(mapping->d2h_bytes);
        row[GPU] = cell_label(mapping->gpu);
        row[BASIS] = cell_text(modelled ? MAPPINGS_MODELLED : MAPPINGS_OBSERVED);
        row[CLOCK] = cell_text(process->times_are_lines ? "log line" : "time");
        row[PID] = cell_label(process->pid);
        row[POSITION] = cell_label((int64_t)builder->table->rows.count);
        builder_add_row(builder);
    }
}

const struct table_definition mappings_table = {
    .name = "mappings",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .is_listing = true,
    .add_columns = show_lines_as_they_are,
    .add_process = add_process,
};
