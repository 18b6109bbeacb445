#include "tools/render/annotation/excerpts.h"

#include "tools/analyze/own_lines.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/support/paths.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    CONTEXT_LINES = 3,
    MAX_HOT_LINES = 20,
    /* Of all the lines' costs together. */
    LEAST_HOT_PERCENT = 1,
};

struct stretch {
    /* Files are numbered as they are met, and the rows come costliest first. */
    size_t file;
    size_t rank;
    int64_t first_line;
    int64_t last_line;
    const char *function;
};

struct chooser {
    struct excerpts excerpts;
    struct source_files *files;
    struct interner file_names;
    LIST(struct stretch) stretches;
};

/* `lines` tells rows apart by their function too, so it is given frames that all have one name. */
static void add_process_by_line(struct builder *builder)
{
    const struct process *real = builder->process;
    struct process nameless = *real;

    nameless.frames.items =
        pool_allocate(&builder->scratch, real->frames.count, sizeof *real->frames.items);
    for (size_t i = 0; i < real->frames.count; i++) {
        struct profile_frame *frame = &nameless.frames.items[i];
        *frame = real->frames.items[i];
        frame->function = frame->file ? "" : frame->function;
    }
    builder->process = &nameless;
    lines_table.add_process(builder);
    builder->process = real;
}

static struct chooser start(const struct profile *profile, struct source_files *files)
{
    struct table_definition by_line = lines_table;

    by_line.add_process = add_process_by_line;
    return (struct chooser){
        .excerpts = {.lines = tables_build(&lines_table, profile),
                     .figures = tables_build(&by_line, profile)},
        .files = files,
    };
}

static struct row row_at(const struct table *table, size_t position)
{
    return (struct row){table, table->rows.items[position]};
}

static bool has_text(struct chooser *chooser, struct row row)
{
    int64_t line = cell_number(cell_in(row, "line"));

    return line > 0 && source_files_line_count(chooser->files, text_in(row, "file")) >= line;
}

/* The row's line, and those from `before` lines before it to `after` lines after. */
static void choose(struct chooser *chooser, struct row row, int64_t before, int64_t after)
{
    if (!has_text(chooser, row)) {
        *LIST_PUSH(chooser->excerpts.without_text) = row.cells;
        return;
    }
    const char *file = text_in(row, "file");
    int64_t line = cell_in(row, "line").number;
    int64_t count = source_files_line_count(chooser->files, file);
    struct stretch stretch = {
        .file = interner_number(&chooser->file_names, file),
        .rank = chooser->stretches.count,
        .first_line = before < line ? line - before : 1,
        .last_line = after < count - line ? line + after : count,
        .function = text_in(row, "function"),
    };
    *LIST_PUSH(chooser->stretches) = stretch;
}

static int compare_stretches(const void *one_item, const void *other_item)
{
    const struct stretch *one = one_item;
    const struct stretch *other = other_item;

    if (one->file != other->file) {
        return one->file < other->file ? -1 : 1;
    }
    return (one->first_line > other->first_line) - (one->first_line < other->first_line);
}

/* Joins those that overlap, or have less between them than a heading would take. */
static void join_stretches(struct chooser *chooser)
{
    size_t kept = 0;

    LIST_SORT(chooser->stretches, compare_stretches);
    for (size_t i = 0; i < chooser->stretches.count; i++) {
        struct stretch next = chooser->stretches.items[i];
        struct stretch *last = &chooser->stretches.items[kept > 0 ? kept - 1 : 0];
        if (kept == 0 || next.file != last->file ||
            next.first_line > last->last_line + CONTEXT_LINES) {
            chooser->stretches.items[kept++] = next;
            continue;
        }
        last->last_line = amount_larger(last->last_line, next.last_line);
        if (next.rank < last->rank) {
            last->rank = next.rank;
            last->function = next.function;
        }
    }
    chooser->stretches.count = kept;
}

static void attach_figures(struct chooser *chooser)
{
    struct excerpts *excerpts = &chooser->excerpts;
    /* From a file's name to the position of its first excerpt, plus 1. */
    struct text_map firsts = {0};

    for (size_t i = excerpts->list.count; i > 0; i--) {
        text_map_put(&firsts, excerpts->list.items[i - 1].file)->number = i;
    }
    for (size_t i = 0; i < excerpts->figures.rows.count; i++) {
        struct row row = row_at(&excerpts->figures, i);
        const union map_value *first = text_map_find(&firsts, text_in(row, "file"));
        int64_t line = cell_number(cell_in(row, "line"));
        for (size_t j = first ? first->number - 1 : SIZE_MAX;
             j < excerpts->list.count &&
             text_equals(excerpts->list.items[j].file, text_in(row, "file"));
             j++) {
            struct excerpt *excerpt = &excerpts->list.items[j];
            if (line >= excerpt->first_line && line <= excerpt->last_line) {
                excerpt->rows[line - excerpt->first_line] = row.cells;
            }
        }
    }
    text_map_free(&firsts);
}

static struct excerpts finish(struct chooser *chooser)
{
    struct pool *pool = &chooser->excerpts.figures.pool;

    join_stretches(chooser);
    for (size_t i = 0; i < chooser->stretches.count; i++) {
        const struct stretch *stretch = &chooser->stretches.items[i];
        *LIST_PUSH(chooser->excerpts.list) = (struct excerpt){
            .file = pool_copy(pool, chooser->file_names.keys.items[stretch->file]),
            .first_line = stretch->first_line,
            .last_line = stretch->last_line,
            .function = stretch->function,
            .rows = pool_allocate(pool, (size_t)(stretch->last_line - stretch->first_line + 1),
                                  sizeof(struct cell *)),
        };
    }
    attach_figures(chooser);
    free(chooser->stretches.items);
    interner_free(&chooser->file_names);
    return chooser->excerpts;
}

/* What the table is sorted by. Rows such as [profshim] are at no line, and have none. */
static int64_t cost_of(struct row row)
{
    int64_t cost = 0;

    for (size_t i = 0; i < COUNT_OF(lines_table.sort_by) && lines_table.sort_by[i]; i++) {
        cost = amount_larger(cost, cell_number(cell_in(row, lines_table.sort_by[i])));
    }
    return frame_is_a_place(&(struct profile_frame){.function = text_in(row, "function")}) ? cost
                                                                                           : 0;
}

struct excerpts excerpts_of_hottest(const struct profile *profile, struct source_files *files)
{
    struct chooser chooser = start(profile, files);
    const struct table *lines = &chooser.excerpts.lines;
    int64_t total = 0;
    size_t count = 0;

    for (size_t i = 0; i < lines->rows.count; i++) {
        total = amount_sum(total, cost_of(row_at(lines, i)));
    }
    for (size_t i = 0; i < lines->rows.count && count < MAX_HOT_LINES; i++) {
        int64_t cost = cost_of(row_at(lines, i));
        /* A flat profile still has a costliest line. */
        if (cost > 0 && (count == 0 || cost >= total / 100 * LEAST_HOT_PERCENT)) {
            choose(&chooser, row_at(lines, i), CONTEXT_LINES, CONTEXT_LINES);
            count++;
        }
    }
    return finish(&chooser);
}

/* By its name, any end of its path, or the path that leads to it from here. */
static bool file_matches(struct name_search *search, const char *real_path, const char *file)
{
    struct name_search silent = {.pattern = search->pattern};
    bool matches = file && (name_search_offer(search, basename(file)) ||
                            name_search_offer(&silent, file) || text_equals(file, real_path));

    for (const char *slash = file; slash && !matches && (slash = strchr(slash, '/'));) {
        matches = name_search_offer(&silent, ++slash);
    }
    search->has_matched |= matches;
    return matches;
}

/* How far the row's line is from its function's first. */
static int64_t lines_into_function(const struct table *functions, struct row row)
{
    int64_t line = cell_number(cell_in(row, "line"));
    int64_t start = 0;

    for (size_t i = 0; i < functions->rows.count; i++) {
        struct row function = row_at(functions, i);
        int64_t first = cell_number(cell_in(function, "line"));
        if (first > start && first <= line &&
            text_equals(text_in(function, "function"), text_in(row, "function")) &&
            text_equals(text_in(function, "file"), text_in(row, "file"))) {
            start = first;
        }
    }
    return start > 0 ? line - start : CONTEXT_LINES;
}

static void choose_functions(struct chooser *chooser, const struct profile *profile,
                             struct name_search *search)
{
    const struct table *lines = &chooser->excerpts.lines;
    struct table functions = tables_build(&functions_table, profile);
    size_t kept = 0;

    /* Only these need to be searched for each line. */
    for (size_t i = 0; i < functions.rows.count; i++) {
        struct name_search silent = {.pattern = search->pattern};
        if (name_search_offer(&silent, text_in(row_at(&functions, i), "function"))) {
            functions.rows.items[kept++] = functions.rows.items[i];
        }
    }
    functions.rows.count = kept;
    for (size_t i = 0; i < lines->rows.count; i++) {
        struct row row = row_at(lines, i);
        if (name_search_offer(search, text_in(row, "function"))) {
            choose(chooser, row, lines_into_function(&functions, row), CONTEXT_LINES);
        }
    }
    table_free(&functions);
}

struct excerpts excerpts_matching(const struct profile *profile, struct source_files *files,
                                  struct name_search *search)
{
    struct chooser chooser = start(profile, files);
    struct table *lines = &chooser.excerpts.lines;
    const char *real_path = paths_real(&lines->pool, search->pattern);

    for (size_t i = 0; i < lines->rows.count; i++) {
        if (file_matches(search, real_path, text_in(row_at(lines, i), "file"))) {
            choose(&chooser, row_at(lines, i), INT64_MAX, INT64_MAX);
        }
    }
    if (!search->has_matched) {
        choose_functions(&chooser, profile, search);
    }
    return finish(&chooser);
}

void excerpts_free(struct excerpts *excerpts)
{
    free(excerpts->list.items);
    free(excerpts->without_text.items);
    table_free(&excerpts->lines);
    table_free(&excerpts->figures);
}
