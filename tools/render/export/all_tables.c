#include "tools/render/export/exports.h"

#include "tools/analyze/tables/tables.h"
#include "tools/table/formats.h"

static struct table table_of_notes(const struct profile *profile)
{
    static const struct column columns[] = {
        {"pid", COLUMN_LABEL, MERGE_NONE, false},
        {"text", COLUMN_TEXT, MERGE_NONE, false},
        {"position", COLUMN_LABEL, MERGE_KEY, true},
    };
    struct table table = {.name = "notes"};
    const char *unread = profile_unread_note(profile, &table.pool);

    table_add_columns(&table, columns, COUNT_OF(columns));
    if (unread) {
        table_add_row(&table, (struct cell[]){{0}, cell_text(unread), cell_label(0)});
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t note = 0; note < process->notes.count; note++) {
            table_add_row(&table, (struct cell[]){cell_label(process->pid),
                                                  cell_text(process->notes.items[note].text),
                                                  cell_label((int64_t)table.rows.count)});
        }
    }
    return table;
}

static void put_and_free(struct json_stream *json, struct table table)
{
    format_json_put_table(json, table.name, &table);
    table_free(&table);
}

void export_all_tables(const struct profile *profile, FILE *stream)
{
    struct json_stream json = {.file = stream, .style = format_json_style};

    json_begin_object(&json, NULL);
    for (size_t i = 0; table_definitions[i]; i++) {
        put_and_free(&json, tables_open(table_definitions[i], profile));
    }
    put_and_free(&json, table_of_notes(profile));
    json_end_object(&json);
    json_finish(&json, "\n");
}
