#include "tools/render/annotation/annotation.h"

#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BAR " | "

enum {
    /* Columns are left out, from the last, until the source has this much room. */
    LEAST_TEXT_WIDTH = 36,
    /* A time column needs a figure of at least this share of the largest. */
    LEAST_PER_MILLE = 5,
    MAX_CALLEE_WIDTH = 40,
    LINE_NUMBER_WIDTH = 4,
};

static const struct {
    const char *name;
    const char *heading;
    /* However small it is. */
    bool always_matters;
} time_columns[] = {
    {"wall_ns", "Wall", true},          {"cpu_self_ns", "~CPU", false},
    {"gpu_idle_ns", "GPU idle", false}, {"gpu_ns", "GPU", true},
    {"blocked_ns", "Blocked", false},   {"api_ns", "API", false},
    {"cpu_total_ns", "~Total", false},
};

struct shown_column {
    size_t position;
    const char *heading;
    size_t width;
};

/* The columns that say something about some rows of a table like `lines`. */
struct margin {
    const struct table *table;
    int64_t wall_ns;
    LIST(const struct cell *) rows;
    LIST(struct shown_column) columns;
    struct pool pool;
};

static const char *figure(struct margin *margin, const struct cell *row, size_t position)
{
    const struct column *column = &margin->table->columns.items[position];
    struct cell cell = row ? row[position] : (struct cell){0};

    if (cell.state == CELL_EMPTY ||
        (cell.state == CELL_VALUE &&
         (column_holds_reals(column) ? cell.real == 0 : cell.number == 0))) {
        return "";
    }
    if (cell.state == CELL_VALUE && text_equals(column->name, "wall_ns") && margin->wall_ns > 0) {
        return pool_format(&margin->pool, "%.1f%%",
                           100 * (double)cell.number / (double)margin->wall_ns);
    }
    return cell.state == CELL_VALUE && column->type == COLUMN_COUNT
               ? units_short_count(&margin->pool, cell.number)
               : units_in_column(&margin->pool, margin->table, position, cell);
}

static void add_column(struct margin *margin, size_t position, const char *heading)
{
    struct shown_column column = {position, text_as_plain(&margin->pool, heading), 0};

    column.width = grid_width_of(column.heading);
    for (size_t i = 0; i < margin->rows.count; i++) {
        size_t width = strlen(figure(margin, margin->rows.items[i], position));
        column.width = width > column.width ? width : column.width;
    }
    *LIST_PUSH(margin->columns) = column;
}

/* The most that a time column adds: a line's total says nothing where it is all its own. */
static int64_t largest_in(const struct margin *margin, const char *name)
{
    int64_t largest = 0;

    for (size_t i = 0; i < margin->rows.count; i++) {
        struct row row = {margin->table, margin->rows.items[i]};
        int64_t said =
            text_equals(name, "cpu_total_ns") ? cell_number(cell_in(row, "cpu_self_ns")) : 0;
        largest = amount_larger(largest, amount_remainder(cell_number(cell_in(row, name)), said));
    }
    return largest;
}

static bool has_figures(struct margin *margin, size_t position)
{
    for (size_t i = 0; i < margin->rows.count; i++) {
        const struct cell *row = margin->rows.items[i];
        if (row[position].state == CELL_VALUE && figure(margin, row, position)[0] != '\0') {
            return true;
        }
    }
    return false;
}

static void choose_columns(struct margin *margin)
{
    const struct table *table = margin->table;
    int64_t largest = 0;

    for (size_t i = 0; i < COUNT_OF(time_columns); i++) {
        largest = amount_larger(largest, largest_in(margin, time_columns[i].name));
    }
    for (size_t i = 0; i < COUNT_OF(time_columns); i++) {
        int64_t least = time_columns[i].always_matters ? 0 : largest / 1000 * LEAST_PER_MILLE;
        if (largest_in(margin, time_columns[i].name) > least) {
            add_column(margin, table_column(table, time_columns[i].name), time_columns[i].heading);
        }
    }
    for (size_t i = table->first_event_column; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        const struct column_traits *traits = &table->traits.items[i];
        if (!column->hidden && !column_holds_text(column) && !traits->quiet &&
            !traits->is_about_ranks && has_figures(margin, i)) {
            add_column(margin, i, pool_format(&margin->pool, "~%s", column->name));
        }
    }
}

static void margin_free(struct margin *margin)
{
    free(margin->rows.items);
    free(margin->columns.items);
    pool_free(&margin->pool);
}

static void add_rows_of_excerpts(struct margin *margin, const struct excerpts *excerpts)
{
    for (size_t i = 0; i < excerpts->list.count; i++) {
        const struct excerpt *excerpt = &excerpts->list.items[i];
        for (int64_t j = 0; j <= excerpt->last_line - excerpt->first_line; j++) {
            if (excerpt->rows[j]) {
                *LIST_PUSH(margin->rows) = excerpt->rows[j];
            }
        }
    }
}

size_t *annotation_columns(const struct excerpts *excerpts, size_t *count)
{
    struct margin margin = {.table = &excerpts->figures};

    add_rows_of_excerpts(&margin, excerpts);
    choose_columns(&margin);
    *count = margin.columns.count;
    size_t *positions = memory_allocate(*count, sizeof *positions);
    for (size_t i = 0; i < *count; i++) {
        positions[i] = margin.columns.items[i].position;
    }
    margin_free(&margin);
    return positions;
}

/* "80% in pow", or NULL. */
static const char *mostly_in(struct margin *margin, const struct cell *cells)
{
    struct row row = {margin->table, cells};
    const char *callee = cells ? text_in(row, "mostly_in") : NULL;

    if (!callee) {
        return NULL;
    }
    callee = text_as_plain(&margin->pool, callee);
    return pool_format(
        &margin->pool, "%.0f%% in %s", cell_in(row, "mostly_in_pct").real,
        grid_abridge(&margin->pool, callee, MAX_CALLEE_WIDTH / 2, MAX_CALLEE_WIDTH / 2));
}

struct page {
    struct margin margin;
    struct source_files *files;
    int number_width;
    size_t text_width;
    FILE *stream;
};

static size_t width_of_margin(const struct page *page)
{
    size_t width = (size_t)page->number_width + strlen(BAR);

    for (size_t i = 0; i < page->margin.columns.count; i++) {
        width += page->margin.columns.items[i].width + GRID_GAP;
    }
    return width;
}

static void print_figures(struct page *page, const struct cell *row, bool is_heading)
{
    for (size_t i = 0; i < page->margin.columns.count; i++) {
        const struct shown_column *column = &page->margin.columns.items[i];
        const char *text =
            is_heading ? column->heading : figure(&page->margin, row, column->position);
        fprintf(page->stream, "%*s%s%*s", (int)(column->width - grid_width_of(text)), "", text,
                GRID_GAP, "");
    }
}

static void print_text(struct page *page, const char *number, const char *text)
{
    if (grid_width_of(text) > page->text_width) {
        text = grid_abridge(&page->margin.pool, text, page->text_width - strlen(".."), 0);
    }
    fprintf(page->stream, "%*s%s%s\n", page->number_width, number, text[0] ? BAR : " |", text);
}

static void print_line(struct page *page, const struct cell *row, int64_t line, const char *text)
{
    struct pool *pool = &page->margin.pool;
    const char *remark = mostly_in(&page->margin, row);
    const char *both = remark ? pool_format(pool, "%s  <- %s", text, remark) : text;
    bool fits = !remark || grid_width_of(both) <= page->text_width;

    print_figures(page, row, false);
    print_text(page, pool_format(pool, "%" PRId64, line), fits ? both : text);
    if (!fits) {
        print_figures(page, NULL, false);
        print_text(page, "", pool_format(pool, "  ^ %s", remark));
    }
}

static void print_excerpt(struct page *page, const struct excerpt *excerpt)
{
    size_t count = (size_t)(excerpt->last_line - excerpt->first_line + 1);
    const char **texts = memory_allocate(count, sizeof *texts);
    /* What all the lines have of it only takes room. */
    size_t indentation = SIZE_MAX;

    for (size_t i = 0; i < count; i++) {
        const char *text =
            source_files_line(page->files, excerpt->file, excerpt->first_line + (int64_t)i);
        texts[i] = text ? text : "";
        size_t blanks = strspn(texts[i], " ");
        indentation = texts[i][0] && blanks < indentation ? blanks : indentation;
    }
    bool is_whole_file = (int64_t)count == source_files_line_count(page->files, excerpt->file);
    print_figures(page, NULL, true);
    print_text(page, "Line",
               is_whole_file ? ""
                             : pool_format(&page->margin.pool, "in %s",
                                           text_as_plain(&page->margin.pool, excerpt->function)));
    for (size_t i = 0; i < count; i++) {
        print_line(page, excerpt->rows[i], excerpt->first_line + (int64_t)i,
                   texts[i][0] ? texts[i] + indentation : "");
    }
    free(texts);
}

static void print_excerpts(struct page *page, const struct excerpts *excerpts, size_t max_width)
{
    struct margin *margin = &page->margin;

    for (size_t i = 0; i < excerpts->list.count; i++) {
        const struct excerpt *excerpt = &excerpts->list.items[i];
        int digits = snprintf(NULL, 0, "%" PRId64, excerpt->last_line);
        page->number_width = digits > page->number_width ? digits : page->number_width;
    }
    add_rows_of_excerpts(margin, excerpts);
    choose_columns(margin);
    while (margin->columns.count > 1 && width_of_margin(page) + LEAST_TEXT_WIDTH > max_width) {
        margin->columns.count--;
    }
    page->text_width = width_of_margin(page) + LINE_NUMBER_WIDTH < max_width
                           ? max_width - width_of_margin(page)
                           : LEAST_TEXT_WIDTH;
    for (size_t i = 0; i < excerpts->list.count; i++) {
        const struct excerpt *excerpt = &excerpts->list.items[i];
        fputc('\n', page->stream);
        if (i == 0 || !text_equals(excerpt->file, excerpts->list.items[i - 1].file)) {
            fprintf(page->stream, "%s\n", text_as_plain(&margin->pool, excerpt->file));
        }
        print_excerpt(page, excerpt);
    }
}

static const char *place_of(struct pool *pool, struct row row)
{
    const char *file = text_in(row, "file");
    struct cell number = cell_in(row, file ? "line" : "offset");

    if (number.state != CELL_VALUE) {
        return file ? basename(file) : "-";
    }
    return file ? pool_format(pool, "%s:%" PRId64, basename(file), number.number)
                : pool_format(pool, "+0x%" PRIx64, (uint64_t)number.number);
}

static void print_places(struct margin *margin, size_t max_width, FILE *stream)
{
    struct grid grid = {.row_count = margin->rows.count};
    const char **functions = grid_add_column(&grid, "Function", true);
    const char **places = grid_add_column(&grid, "At", true);
    const char **remarks = NULL;

    choose_columns(margin);
    for (size_t i = 0; i < margin->columns.count; i++) {
        const struct shown_column *column = &margin->columns.items[i];
        const char **texts = grid_add_column(&grid, column->heading, false);
        for (size_t row = 0; row < grid.row_count; row++) {
            const char *text = figure(margin, margin->rows.items[row], column->position);
            texts[row] = text[0] ? text : "-";
        }
    }
    for (size_t i = 0; i < grid.row_count; i++) {
        struct row row = {margin->table, margin->rows.items[i]};
        functions[i] = text_in(row, "function");
        places[i] = place_of(&margin->pool, row);
        if (!remarks && text_in(row, "mostly_in")) {
            remarks = grid_add_column(&grid, "Mostly", true);
        }
    }
    for (size_t i = 0; remarks && i < grid.row_count; i++) {
        const char *remark = mostly_in(margin, margin->rows.items[i]);
        remarks[i] = remark ? remark : "-";
    }
    fputc('\n', stream);
    grid_print(&grid, max_width, stream);
}

const char *annotation_note(struct pool *pool, const struct excerpts *excerpts,
                            struct source_files *files)
{
    const char *note = source_files_note(files);
    const char *lack = NULL;

    for (size_t i = 0; i < excerpts->without_text.count && !lack; i++) {
        struct row row = {&excerpts->lines, excerpts->without_text.items[i]};
        if (!text_in(row, "file") && text_in(row, "module")) {
            lack = pool_format(pool, "%s has no debug information; compile it with -g for lines",
                               text_in(row, "module"));
        }
    }
    if (excerpts->list.count + excerpts->without_text.count == 0) {
        lack = "the input names no line or function that took time";
    }
    return note && lack ? pool_format(pool, "%s; %s", note, lack) : (note ? note : lack);
}

static int64_t longest_wall_ns(const struct profile *profile)
{
    int64_t longest = MISSING;

    for (size_t i = 0; i < profile->processes.count; i++) {
        int64_t ns = profile->processes.items[i].wall_ns;
        longest = ns > longest ? ns : longest;
    }
    return longest;
}

static const char *heading_of(struct pool *pool, const struct profile *profile, int64_t wall_ns)
{
    const struct process *first = &profile->processes.items[0];
    size_t count = profile->processes.count;

    return pool_format(pool, "profshim  %s%s%s%s", first->program,
                       count > 1 ? pool_format(pool, "  %zu processes", count) : "",
                       wall_ns > 0 ? pool_format(pool, "  wall %s", units_time(pool, wall_ns)) : "",
                       first->sample_hz > 0 ? "  (~ is estimated from samples)" : "");
}

void annotation_print(const struct profile *profile, const struct excerpts *excerpts,
                      struct source_files *files, size_t max_width, FILE *stream)
{
    int64_t wall_ns = longest_wall_ns(profile);
    struct margin places = {.table = &excerpts->lines, .wall_ns = wall_ns};
    struct page page = {
        .margin = {.table = &excerpts->figures, .wall_ns = wall_ns},
        .files = files,
        .number_width = LINE_NUMBER_WIDTH,
        .stream = stream,
    };
    struct pool *pool = &places.pool;
    const char *note = annotation_note(pool, excerpts, files);

    print_wrapped(heading_of(pool, profile, wall_ns), max_width, stream);
    if (note) {
        print_wrapped(pool_format(pool, "Note: %s", note), max_width, stream);
    }
    print_excerpts(&page, excerpts, max_width);
    for (size_t i = 0; i < excerpts->without_text.count; i++) {
        *LIST_PUSH(places.rows) = excerpts->without_text.items[i];
    }
    if (places.rows.count > 0) {
        print_places(&places, max_width, stream);
    }
    margin_free(&places);
    margin_free(&page.margin);
}
