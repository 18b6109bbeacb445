#include "tools/render/html/html_answer.h"

#include "tools/analyze/answer/answer.h"
#include "tools/render/html/html_data.h"
#include "tools/render/screen/labels.h"

static struct table table_of_whole(const struct answer *answer)
{
    static const struct column columns[] = {
        {"wall_ns", COLUMN_NS, MERGE_NONE, false},
        {"verdict", COLUMN_TEXT, MERGE_KEY, false},
        {"more_findings", COLUMN_COUNT, MERGE_NONE, false},
    };
    struct table table = {0};

    table_add_columns(&table, columns, COUNT_OF(columns));
    table_add_row(&table,
                  (struct cell[]){cell_measured(answer->wall_ns), cell_text(answer->verdict),
                                  cell_measured((int64_t)answer->more_findings)});
    return table;
}

/* A row for each part of each. */
static struct table table_of_splits(const struct answer *answer)
{
    static const struct column columns[] = {
        {"split", COLUMN_LABEL, MERGE_KEY, false},   {"subject", COLUMN_TEXT, MERGE_NONE, false},
        {"is_gpu", COLUMN_LABEL, MERGE_NONE, false}, {"startup_ns", COLUMN_NS, MERGE_NONE, false},
        {"category", COLUMN_TEXT, MERGE_KEY, false}, {"label", COLUMN_TEXT, MERGE_NONE, false},
        {"ns", COLUMN_NS, MERGE_SUM, false},
    };
    struct table table = {0};

    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < answer->splits.count; i++) {
        const struct answer_split *split = &answer->splits.items[i];
        for (size_t j = 0; j < split->parts.count; j++) {
            const struct answer_part *part = &split->parts.items[j];
            table_add_row(&table, (struct cell[]){cell_label((int64_t)i), cell_text(split->subject),
                                                  cell_label(split->is_gpu),
                                                  cell_measured(split->startup_ns),
                                                  cell_text(part->category), cell_text(part->label),
                                                  cell_measured(part->ns)});
        }
    }
    return table;
}

static struct table table_of_leads(const struct answer *answer, struct source_files *files)
{
    static const struct column columns[] = {
        {"position", COLUMN_LABEL, MERGE_KEY, false}, {"place", COLUMN_TEXT, MERGE_NONE, false},
        {"file", COLUMN_FILE, MERGE_NONE, false},     {"line", COLUMN_LABEL, MERGE_NONE, false},
        {"text", COLUMN_TEXT, MERGE_NONE, false},     {"rule", COLUMN_TEXT, MERGE_NONE, false},
        {"ns", COLUMN_NS, MERGE_NONE, false},         {"problem", COLUMN_TEXT, MERGE_NONE, false},
        {"remedy", COLUMN_TEXT, MERGE_NONE, false},
    };
    struct table table = {0};

    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < answer->leads.count; i++) {
        const struct answer_lead *lead = &answer->leads.items[i];
        const char *place = lead->site.function ? frame_label(&table.pool, &lead->site) : NULL;
        const char *file = place ? lead->site.file : NULL;
        const char *text = source_files_line(files, file, lead->site.line);
        table_add_row(&table,
                      (struct cell[]){cell_label((int64_t)i), cell_text(place), cell_text(file),
                                      cell_label(lead->site.line), cell_text(text),
                                      cell_text(lead->rule), cell_measured(lead->ns),
                                      cell_text(lead->problem), cell_text(lead->remedy)});
    }
    return table;
}

void html_answer_add(struct json_stream *data, struct table_cache *tables,
                     struct source_files *files)
{
    struct answer answer = answer_of(tables);

    html_data_add_and_free(data, "answer", table_of_whole(&answer));
    html_data_add_and_free(data, "answer_splits", table_of_splits(&answer));
    html_data_add_and_free(data, "answer_leads", table_of_leads(&answer, files));
    answer_free(&answer);
}
