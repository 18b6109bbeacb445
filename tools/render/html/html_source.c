#include "tools/render/html/html_source.h"

#include "tools/render/annotation/annotation.h"
#include "tools/render/html/html_data.h"

#include <stdlib.h>

enum {
    EXCERPT,
    FILE_NAME,
    FUNCTION,
    LINE,
    TEXT,
    CALLEE,
    CALLEE_SHARE,
    FIRST_FIGURE,
};

/* The page shows the columns that follow these as the figures. */
static const struct column columns[] = {
    [EXCERPT] = {"excerpt", COLUMN_LABEL, MERGE_KEY, true},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_NONE, true},
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_NONE, true},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, true},
    [TEXT] = {"text", COLUMN_TEXT, MERGE_NONE, true},
    [CALLEE] = {"mostly_in", COLUMN_TEXT, MERGE_NONE, true},
    [CALLEE_SHARE] = {"mostly_in_pct", COLUMN_PERCENT, MERGE_NONE, true},
};

static void add_figure_columns(struct table *table, const struct table *figures,
                               const size_t *positions, size_t count)
{
    table->first_event_column = FIRST_FIGURE;
    for (size_t i = 0; i < count; i++) {
        struct column column = figures->columns.items[positions[i]];
        struct column_traits traits = figures->traits.items[positions[i]];
        bool is_event = positions[i] >= figures->first_event_column;
        column.merge = MERGE_NONE;
        traits.estimated |= is_event;
        table_add_column(table, column, traits);
        table->first_event_column += !is_event;
    }
}

static struct table lines_of(const struct excerpts *excerpts, struct source_files *files)
{
    size_t count = 0;
    size_t *positions = annotation_columns(excerpts, &count);
    struct cell *row = memory_allocate(FIRST_FIGURE + count, sizeof *row);
    struct table table = {0};

    table_add_columns(&table, columns, COUNT_OF(columns));
    add_figure_columns(&table, &excerpts->figures, positions, count);
    for (size_t i = 0; i < excerpts->list.count; i++) {
        const struct excerpt *excerpt = &excerpts->list.items[i];
        for (int64_t line = excerpt->first_line; line <= excerpt->last_line; line++) {
            struct row figures = {&excerpts->figures, excerpt->rows[line - excerpt->first_line]};
            row[EXCERPT] = cell_label((int64_t)i);
            row[FILE_NAME] = cell_text(excerpt->file);
            row[FUNCTION] = cell_text(line == excerpt->first_line ? excerpt->function : NULL);
            row[LINE] = cell_label(line);
            row[TEXT] = cell_text(source_files_line(files, excerpt->file, line));
            for (size_t j = CALLEE; j < FIRST_FIGURE + count; j++) {
                row[j] = figures.cells ? cell_in(figures, table.columns.items[j].name)
                                       : (struct cell){0};
            }
            table_add_row(&table, row);
        }
    }
    free(row);
    free(positions);
    return table;
}

void html_source_add(struct json_stream *data, const struct profile *profile,
                     struct source_files *files)
{
    struct excerpts excerpts = excerpts_of_hottest(profile, files);
    bool has_places = excerpts.list.count + excerpts.without_text.count > 0;

    html_data_add_and_free(data, "source_lines", lines_of(&excerpts, files));
    html_data_add_text(data, "source_note",
                       has_places ? annotation_note(&excerpts.lines.pool, &excerpts, files)
                                  : source_files_note(files));
    excerpts_free(&excerpts);
}
