#include "tools/render/html/html.h"

#include "tools/analyze/kernels/names.h"
#include "tools/analyze/rank_runs.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/profile/spill.h"
#include "tools/render/export/exports.h"
#include "tools/render/html/gpu_strips.h"
#include "tools/render/html/html_answer.h"
#include "tools/render/html/html_data.h"
#include "tools/render/html/html_page.h"
#include "tools/render/html/html_source.h"
#include "tools/render/html/metric_gaps.h"
#include "tools/render/memory_map/memory_map.h"
#include "tools/render/screen/labels.h"
#include "tools/render/screen/summary.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define NOTE_PREFIX "Note: "

enum {
    MOST_MAPS = 8
};

struct report {
    const struct profile *profile;
    const char *part;
};

static void add_definition(struct json_stream *data, const struct table_definition *definition,
                           const struct profile *profile)
{
    struct table table = tables_open(definition, profile);

    for (size_t i = table.first_event_column; i < table.columns.count; i++) {
        struct column_traits *traits = &table.traits.items[i];
        enum column_type type = table.columns.items[i].type;
        traits->estimated |= definition->is_sampled && type != COLUMN_TEXT && type != COLUMN_LABEL;
    }
    html_data_add_and_free(data, table.name, table);
}

/* A row for each frame, after its caller's. Spelled out, deep stacks would fill the page. */
static struct table tree_of_stacks(const struct table *stacks)
{
    static const struct column columns[] = {
        {"caller", COLUMN_LABEL, MERGE_KEY, false},
        {"name", COLUMN_TEXT, MERGE_KEY, false},
        {"self_ns", COLUMN_NS, MERGE_SUM, false},
    };
    struct table tree = {0};

    table_add_columns(&tree, columns, COUNT_OF(columns));
    for (size_t i = 0; i < stacks->rows.count; i++) {
        struct row stack = {stacks, stacks->rows.items[i]};
        int64_t caller = MISSING;
        for (char *rest = pool_copy(&tree.pool, text_in(stack, "stack")); rest;) {
            const char *name = strsep(&rest, ";");
            struct cell self = rest ? (struct cell){0} : cell_in(stack, "weight_ns");
            caller = (int64_t)table_add_row(
                &tree, (struct cell[]){cell_label(caller), cell_text(name), self});
        }
    }
    return tree;
}

static void add_stacks(struct json_stream *data, const struct profile *profile)
{
    static const char *const names[] = {
        [WEIGHT_CPU] = "cpu_stacks",
        [WEIGHT_API] = "api_stacks",
        [WEIGHT_GPU] = "gpu_stacks",
    };

    for (size_t weight = 0; weight < COUNT_OF(names); weight++) {
        struct table stacks = folded_table(profile, (enum folded_weight)weight);
        struct table tree = tree_of_stacks(&stacks);
        html_data_add_whole(data, names[weight], &tree);
        table_free(&tree);
        table_free(&stacks);
    }
}

/* What the page's heading needs, and `processes` lacks. */
static void add_runs(struct json_stream *data, const struct profile *profile)
{
    static const struct column run_columns[] = {
        {"program", COLUMN_TEXT, MERGE_KEY, false},
        {"imported_from", COLUMN_TEXT, MERGE_KEY, false},
        {"rank", COLUMN_LABEL, MERGE_KEY, false},
        {"cut_short", COLUMN_LABEL, MERGE_KEY, false},
        {"whole_run", COLUMN_LABEL, MERGE_KEY, false},
    };
    struct table runs = {0};
    struct table gpus = {0};

    table_add_columns(&runs, run_columns, COUNT_OF(run_columns));
    table_add_columns(&gpus, &(struct column){"name", COLUMN_TEXT, MERGE_KEY, false}, 1);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        bool is_cut_short = !process->finished && process->exit == MISSING;
        table_add_row(&runs, (struct cell[]){cell_text(process->program),
                                             cell_text(process->imported_from),
                                             cell_label(process->rank), cell_label(is_cut_short),
                                             cell_label(process_has_whole_run(process))});
        for (size_t gpu = 0; gpu < process->gpus.count; gpu++) {
            table_add_row(&gpus, (struct cell[]){cell_text(process->gpus.items[gpu].name)});
        }
    }
    html_data_add_and_free(data, "runs", runs);
    html_data_add_and_free(data, "gpu_names", gpus);
}

static void add_rank_runs(struct json_stream *data, const struct profile *profile)
{
    struct table processes = tables_build(&processes_table, profile);

    html_data_add_and_free(data, "rank_runs", rank_runs_table(profile, &processes));
    table_free(&processes);
}

static void add_notes(struct json_stream *data, const struct profile *profile)
{
    struct table notes = {0};
    char *lines = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&lines, &length));

    summary_print_footnotes(profile, stream);
    fclose(stream);
    table_add_columns(&notes, &(struct column){"text", COLUMN_TEXT, MERGE_KEY, false}, 1);
    for (char *rest = lines; rest;) {
        const char *line = strsep(&rest, "\n");
        line += text_starts_with(line, NOTE_PREFIX) ? strlen(NOTE_PREFIX) : 0;
        table_add_row(&notes, (struct cell[]){cell_text(line)});
    }
    html_data_add_and_free(data, "notes", notes);
    free(lines);
}

static void write_report_data(const void *subject, FILE *stream)
{
    const struct report *report = subject;
    const struct profile *profile = report->profile;
    struct table_cache tables = {.profile = profile};
    struct source_files *files = source_files_open(profile);
    struct json_stream data;
    struct pool pool = {0};

    html_data_begin(&data, "report", stream);
    html_answer_add(&data, &tables, files);
    table_cache_free(&tables);
    add_runs(&data, profile);
    add_notes(&data, profile);
    html_data_add_text(&data, "part", report->part);
    html_data_add_text(&data, "unread", profile_unread_note(profile, &pool));
    html_data_add_and_free(&data, "metric_gaps", metric_gaps_table(profile));
    add_definition(&data, &totals_table, profile);
    for (size_t i = 0; table_definitions[i]; i++) {
        add_definition(&data, table_definitions[i], profile);
    }
    add_rank_runs(&data, profile);
    add_stacks(&data, profile);
    gpu_strips_add(&data, profile);
    html_source_add(&data, profile, files);
    html_data_end(&data);
    source_files_close(files);
    pool_free(&pool);
}

static void write_memory_map(const void *subject, FILE *stream)
{
    const struct profile *profile = ((const struct report *)subject)->profile;
    size_t count = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process process = *spill_fetch(profile, i);
        struct profile alone = {.processes = {&process, 1}};
        if (memory_map_has_boxes(&alone) && count++ < MOST_MAPS) {
            memory_map_draw(&alone, &(struct map_marks){0}, stream);
        }
    }
    if (count > MOST_MAPS) {
        fprintf(stream,
                "<p class=\"caption\">These are the first %d of %zu processes. "
                "<code>profshim export --to svg</code> draws any of them.</p>",
                MOST_MAPS, count);
    }
}

/* Over all the variants, so that one kernel has one name. */
static struct table short_names_table(const struct table *kernels)
{
    static const struct column columns[] = {
        {"kernel", COLUMN_TEXT, MERGE_KEY, false},
        {"short_name", COLUMN_TEXT, MERGE_NONE, false},
    };
    struct table table = {0};
    const struct kernel_name *names = kernel_names_of_rows(&table.pool, kernels);

    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < kernels->rows.count; i++) {
        if (names[i].kernel) {
            table_add_row(&table, (struct cell[]){cell_text(names[i].kernel),
                                                  cell_text(names[i].short_name)});
        }
    }
    return table;
}

static void write_comparison_data(const void *subject, FILE *stream)
{
    const struct comparison *comparison = subject;
    struct json_stream data;

    html_data_begin(&data, "comparison", stream);
    for (size_t i = 0; i < COMPARISON_TABLE_COUNT; i++) {
        html_data_add(&data, comparison_table_names[i], &comparison->tables[i]);
    }
    html_data_add_and_free(&data, "short_names",
                           short_names_table(&comparison->tables[COMPARISON_KERNELS]));
    html_data_end(&data);
}

void html_write_report(const struct profile *profile, const char *part, FILE *stream)
{
    struct report report = {profile, part};

    html_page_write((struct html_content){write_report_data, write_memory_map, &report}, stream);
}

void html_write_comparison(const struct comparison *comparison, FILE *stream)
{
    html_page_write((struct html_content){write_comparison_data, NULL, comparison}, stream);
}
