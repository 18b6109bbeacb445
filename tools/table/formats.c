#include "tools/table/formats.h"

#include "preload/support/plain_text.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/markup.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct json_style format_json_style = {
    .is_indented = true, .is_ascii = true, .significant_digits = 12};

/* In a long table most cells are the same as the one above, so its text is kept. */
struct printed_column {
    struct cell cell;
    const char *text;
    size_t text_width;
    struct pool pool;
    /* For text. */
    size_t width;
    bool has_content;
};

/* Rows are printed as they come, since a table may have millions. */
struct printer {
    FILE *stream;
    enum format format;
    struct printed_column *columns;
    size_t row_count;
    struct pool pool;
};

const char *const format_extensions[] = {
    [FORMAT_TEXT] = "txt",  [FORMAT_CSV] = "csv",     [FORMAT_JSON] = "json",
    [FORMAT_HTML] = "html", [FORMAT_MARKDOWN] = "md", [FORMAT_LATEX] = "tex",
};

static const struct row_marks {
    const char *start;
    const char *between;
    const char *end;
} row_marks[] = {
    [FORMAT_TEXT] = {"", "  ", ""},
    [FORMAT_MARKDOWN] = {"| ", " | ", " |"},
    [FORMAT_LATEX] = {"", " & ", " \\\\"},
};

static bool is_plain_number(const char *text)
{
    char *end = NULL;

    strtod(text, &end);
    return *end == '\0' && text[strspn(text, "+-.0123456789eE")] == '\0';
}

/* Spreadsheets look past leading blanks. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " \t\n");
    return *text && strchr("=+-@", *text) && !text_equals(text, "-") && !is_plain_number(text);
}

static const char *csv_of_text(struct pool *pool, const char *text)
{
    char *plain = pool_copy(pool, text);

    plain_text_clean(plain, "\t\n");
    const char *quote = strpbrk(plain, ",\"\t\n") ? "\"" : "";
    char *field = pool_allocate(pool, 2 * strlen(plain) + sizeof "\"'\"", 1);
    char *end = stpcpy(stpcpy(field, quote), looks_like_formula(plain) ? "'" : "");
    for (const char *next = plain; *next; next++) {
        if (*next == '"') {
            *end++ = '"';
        }
        *end++ = *next;
    }
    *end = *quote;
    return field;
}

void format_csv_text(const char *text, FILE *stream)
{
    struct pool pool = {0};

    fputs(csv_of_text(&pool, text), stream);
    pool_free(&pool);
}

static bool has_many_digits(const struct column *column)
{
    return column->type == COLUMN_METRIC || column->type == COLUMN_AMOUNT;
}

/* A few significant digits would spoil a count. */
static bool is_whole_metric(const struct column *column, struct cell cell)
{
    bool is_whole = cell.real == floor(cell.real);

    if (!column_holds_reals(column) || fabs(cell.real) >= (double)INT64_MAX) {
        return false;
    }
    return column->type == COLUMN_GPU_METRIC ? is_whole || fabs(cell.real) >= 1e5
                                             : has_many_digits(column) && is_whole;
}

static const char *csv_of_cell(struct pool *pool, const struct column *column, struct cell cell)
{
    if (cell.state != CELL_VALUE) {
        return "";
    }
    if (column_holds_text(column)) {
        return csv_of_text(pool, cell.text);
    }
    if (is_whole_metric(column, cell)) {
        return pool_format(pool, "%.0f", cell.real);
    }
    if (column->type == COLUMN_GPU_METRIC || has_many_digits(column)) {
        return pool_format(pool, "%.*g", has_many_digits(column) ? 12 : 6, cell.real);
    }
    if (column_holds_reals(column)) {
        return pool_format(pool, "%.*f", column->type == COLUMN_PERCENT ? 2 : 4, cell.real);
    }
    return column->type == COLUMN_ADDRESS ? pool_format(pool, "0x%" PRIx64, (uint64_t)cell.number)
                                          : pool_format(pool, "%" PRId64, cell.number);
}

static void set_text(struct printed_column *printed, enum format format, const char *text)
{
    if (format == FORMAT_MARKDOWN) {
        printed->text = markup_for_markdown(&printed->pool, text);
    } else if (format == FORMAT_LATEX) {
        printed->text = markup_for_latex(&printed->pool, text);
    } else {
        printed->text = text_as_plain(&printed->pool, text);
    }
    printed->text_width = grid_width_of(printed->text);
}

static struct printed_column *render_cell(struct printer *printer, const struct table *table,
                                          size_t position, struct cell cell)
{
    const struct column *column = &table->columns.items[position];
    struct printed_column *printed = &printer->columns[position];
    struct pool *pool = &printed->pool;

    if (printed->text && printed->cell.state == cell.state && printed->cell.number == cell.number) {
        return printed;
    }
    pool_free(pool);
    printed->cell = cell;
    if (printer->format == FORMAT_CSV) {
        printed->text = csv_of_cell(pool, column, cell);
    } else {
        set_text(printed, printer->format, units_in_column(pool, table, position, cell));
    }
    return printed;
}

static void widen(struct printed_column *printed)
{
    printed->width = printed->text_width > printed->width ? printed->text_width : printed->width;
}

static void measure_row(const struct table *table, const struct cell *row, void *context)
{
    struct printer *printer = context;

    printer->row_count++;
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->columns.items[i].hidden) {
            struct printed_column *printed = render_cell(printer, table, i, row[i]);
            printed->has_content |=
                row[i].state != CELL_EMPTY || table->traits.items[i].is_asked_for;
            widen(printed);
        }
    }
}

static void print_after_blanks(const char *text, size_t blanks, FILE *stream)
{
    for (; *text && blanks > 0; blanks--) {
        fputc_unlocked(' ', stream);
    }
    fputs_unlocked(text, stream);
}

/* Of the texts that the columns hold now. Names go to the left, and numbers to the right. */
static void print_line(const struct printer *printer, const struct table *table)
{
    const struct row_marks *marks = &row_marks[printer->format];
    const char *mark = marks->start;
    size_t blanks = 0;

    for (size_t i = 0; i < table->columns.count; i++) {
        const struct printed_column *printed = &printer->columns[i];
        if (!printed->has_content) {
            continue;
        }
        size_t padding = printed->width - printed->text_width;
        bool is_name = column_holds_text(&table->columns.items[i]);
        print_after_blanks(mark, blanks, printer->stream);
        print_after_blanks(printed->text, is_name ? 0 : padding, printer->stream);
        blanks = is_name ? padding : 0;
        mark = marks->between;
    }
    print_after_blanks(marks->end, blanks, printer->stream);
    fputc_unlocked('\n', printer->stream);
}

static void print_text_row(const struct table *table, const struct cell *row, void *context)
{
    struct printer *printer = context;

    for (size_t i = 0; i < table->columns.count; i++) {
        if (printer->columns[i].has_content) {
            render_cell(printer, table, i, row[i]);
        }
    }
    print_line(printer, table);
}

static const char *heading_of(struct pool *pool, const struct table *table, size_t position)
{
    const struct column *column = &table->columns.items[position];
    char *heading = pool_copy(pool, column->name);
    char *unit = strrchr(heading, '_');

    /* Each value brings its own unit. */
    if (unit && (column->type == COLUMN_NS || column->type == COLUMN_PERCENT)) {
        *unit = '\0';
    }
    if (table_find_column(table, heading) >= 0) {
        heading = pool_copy(pool, column->name);
    }
    return pool_format(pool, "%s%s", table->traits.items[position].estimated ? "~" : "", heading);
}

static void print_headings(struct printer *printer, const struct table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        set_text(&printer->columns[i], printer->format, heading_of(&printer->pool, table, i));
        widen(&printer->columns[i]);
    }
    print_line(printer, table);
    for (size_t i = 0; i < table->columns.count; i++) {
        printer->columns[i].text = NULL;
    }
}

static void print_alignments(const struct printer *printer, const struct table *table,
                             const char *left, const char *right)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (printer->columns[i].has_content) {
            fputs(column_holds_text(&table->columns.items[i]) ? left : right, printer->stream);
        }
    }
}

/* For people: as text, Markdown or LaTeX. */
static void print_text(struct printer *printer, const struct table *table)
{
    bool is_latex = printer->format == FORMAT_LATEX;

    table_for_each_row(table, measure_row, printer);
    if (printer->row_count == 0) {
        fprintf(printer->stream, "No %s.\n", table->name);
        return;
    }
    if (is_latex) {
        fputs("\\begin{tabular}{", printer->stream);
        print_alignments(printer, table, "l", "r");
        fputs("}\n\\hline\n", printer->stream);
    }
    print_headings(printer, table);
    if (printer->format == FORMAT_MARKDOWN) {
        print_alignments(printer, table, "|:---", "|---:");
        fputs("|\n", printer->stream);
    }
    fputs(is_latex ? "\\hline\n" : "", printer->stream);
    table_for_each_row(table, print_text_row, printer);
    fputs(is_latex ? "\\hline\n\\end{tabular}\n" : "", printer->stream);
}

static bool has_content(const struct table *table, size_t column)
{
    bool has_any = table->traits.items[column].is_asked_for;

    for (size_t i = 0; i < table->rows.count && !has_any; i++) {
        has_any = table->rows.items[i][column].state != CELL_EMPTY;
    }
    return has_any && !table->columns.items[column].hidden;
}

void format_fitted_table(const struct table *table, size_t max_width, FILE *stream)
{
    struct grid grid = {.row_count = table->rows.count};

    if (grid.row_count == 0) {
        format_table(table, FORMAT_TEXT, stream);
        return;
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!has_content(table, i)) {
            continue;
        }
        const char **texts = grid_add_column(&grid, heading_of(&grid.pool, table, i),
                                             column_holds_text(&table->columns.items[i]));
        for (size_t row = 0; row < grid.row_count; row++) {
            texts[row] = units_in_column(&grid.pool, table, i, table->rows.items[row][i]);
        }
    }
    grid_print(&grid, max_width, stream);
}

/* With NULL, prints the header. */
static void print_csv_row(const struct table *table, const struct cell *row, void *context)
{
    struct printer *printer = context;

    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (column->hidden) {
            continue;
        }
        if (i > 0) {
            fputc_unlocked(',', printer->stream);
        }
        fputs_unlocked(row ? render_cell(printer, table, i, row[i])->text
                           : csv_of_text(&printer->pool, column->name),
                       printer->stream);
    }
    fputc_unlocked('\n', printer->stream);
}

static void put_json_cell(struct json_stream *json, const struct column *column, struct cell cell)
{
    if (cell.state != CELL_VALUE) {
        json_put_null(json, column->name);
    } else if (column_holds_text(column)) {
        json_put_text(json, column->name, cell.text);
    } else if (is_whole_metric(column, cell)) {
        json_put_integer(json, column->name, llround(cell.real));
    } else if (column_holds_reals(column)) {
        json_put_real(json, column->name, cell.real);
    } else {
        json_put_integer(json, column->name, cell.number);
    }
}

static void put_json_row(const struct table *table, const struct cell *row, void *json)
{
    json_begin_object(json, NULL);
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->columns.items[i].hidden) {
            put_json_cell(json, &table->columns.items[i], row[i]);
        }
    }
    json_end_object(json);
}

void format_json_put_table(struct json_stream *json, const char *key, const struct table *table)
{
    json_begin_array(json, key);
    table_for_each_row(table, put_json_row, json);
    json_end_array(json);
}

void format_table(const struct table *table, enum format format, FILE *stream)
{
    struct printer printer = {.stream = stream, .format = format};

    printer.columns = pool_allocate(&printer.pool, table->columns.count, sizeof *printer.columns);
    if (format == FORMAT_JSON) {
        struct json_stream json = {.file = stream, .style = format_json_style};
        format_json_put_table(&json, NULL, table);
        json_finish(&json, "\n");
    } else if (format == FORMAT_CSV) {
        print_csv_row(table, NULL, &printer);
        table_for_each_row(table, print_csv_row, &printer);
    } else {
        print_text(&printer, table);
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        pool_free(&printer.columns[i].pool);
    }
    pool_free(&printer.pool);
}
