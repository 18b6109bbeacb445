#include "tools/analyze/own_lines.h"
#include "tools/analyze/tables/definitions.h"

#include <stdlib.h>

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    LIBRARY,
    CALLEE,
    CPU,
    SYSTEM,
    BLOCKED,
    SAMPLES,
    MODULE,
    OFFSET,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [LIBRARY] = {"library", COLUMN_TEXT, MERGE_KEY, false},
    [CALLEE] = {"callee", COLUMN_TEXT, MERGE_KEY, false},
    [CPU] = {"cpu_ns", COLUMN_NS, MERGE_SUM, false},
    [SYSTEM] = {"system_ns", COLUMN_NS, MERGE_SUM, false},
    [BLOCKED] = {"blocked_ns", COLUMN_NS, MERGE_SUM, false},
    [SAMPLES] = {"samples", COLUMN_COUNT, MERGE_SUM, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
};

static struct cell *start_row(struct builder *builder, struct own_line own)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    builder_put_site(builder, &process->frames.items[own.site]);
    row[LIBRARY] = table_keep_text(builder->table, own.library);
    row[CALLEE] = cell_text(own.callee);
    row[CPU] = row[SYSTEM] = row[SAMPLES] = cell_measured(process->sample_hz > 0 ? 0 : MISSING);
    row[BLOCKED] = cell_measured(process_has_blocking(process) ? 0 : MISSING);
    return row;
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct own_line *lines = own_lines_of(process, &builder->scratch);

    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        struct own_line own = own_line_of_sample(lines, sample);
        if (own.callee && sample->cpu_ns > 0 &&
            frame_is_a_place(&process->frames.items[own.site])) {
            struct cell *row = start_row(builder, own);
            row[CPU] = cell_measured(sample->cpu_ns);
            row[SYSTEM] = cell_measured(sample->system_ns);
            row[SAMPLES] = cell_measured(sample->samples);
            builder_add_row(builder);
        }
    }
    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        start_row(builder, own_line_of_blocking(lines, blocking))[BLOCKED] =
            cell_measured(blocking->ns);
        builder_add_row(builder);
    }
    free(lines);
}

const struct table_definition library_calls_table = {
    .name = "library-calls",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .sort_by = {"cpu_ns", "blocked_ns"},
};
