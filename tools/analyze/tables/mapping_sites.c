#include "tools/analyze/tables/definitions.h"

enum {
    NAME,
    FUNCTION,
    FILE_NAME,
    LINE,
    COUNT,
    BYTES,
    LARGEST,
    H2D,
    D2H,
    LEFT,
    MODULE,
    OFFSET,
};

static const struct column columns[] = {
    [NAME] = {"name", COLUMN_TEXT, MERGE_KEY, false},
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [COUNT] = {"count", COLUMN_COUNT, MERGE_SUM, false},
    [BYTES] = {"bytes", COLUMN_BYTES, MERGE_SUM, false},
    [LARGEST] = {"max_bytes", COLUMN_BYTES, MERGE_MAX, false},
    [H2D] = {"h2d_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [D2H] = {"d2h_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [LEFT] = {"left_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
};

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;
    struct profile_mapping_sum sum;

    for (size_t i = 0; process_mapping_sum(process, i, &sum); i++) {
        if (sum.path != MISSING) {
            builder_put_site(builder, process_frame_of(process, sum.path));
        }
        row[NAME] = cell_text(sum.name);
        row[COUNT] = cell_measured(sum.count);
        row[BYTES] = cell_measured(sum.bytes);
        row[LARGEST] = cell_measured(sum.max_bytes);
        row[H2D] = cell_measured(sum.h2d_bytes);
        row[D2H] = cell_measured(sum.d2h_bytes);
        row[LEFT] = cell_measured(sum.left_bytes);
        builder_add_row(builder);
    }
}

const struct table_definition mapping_sites_table = {
    .name = "mapping-sites",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .sort_by = {"bytes", "h2d_bytes", "d2h_bytes"},
};
