#include "tools/table/formats.h"

#include "preload/support/plain_text.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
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
    [FORMAT_TEXT] = "txt",
    [FORMAT_CSV] = "csv",
    [FORMAT_JSON] = "json",
    [FORMAT_HTML] = "html",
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
    if (printer->format == FORMAT_TEXT) {
        printed->text = text_as_plain(pool, units_in_column(pool, table, position, cell));
        printed->text_width = grid_width_of(printed->text);
    } else {
        printed->text = csv_of_cell(pool, column, cell);
    }
    return printed;
}

static void measure_row(const struct table *table, const struct cell *row, void *context)
{
    struct printer *printer = context;

    printer->row_count++;
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->columns.items[i].hidden) {
            struct printed_column *printed = render_cell(printer, table, i, row[i]);
            printed->has_content |= row[i].state != CELL_EMPTY;
            printed->width =
                printed->text_width > printed->width ? printed->text_width : printed->width;
        }
    }
}

/* Of the texts that the columns hold now. Names go to the left, and numbers to the right. */
static void print_line(const struct printer *printer, const struct table *table)
{
    size_t blanks = 0;

    for (size_t i = 0; i < table->columns.count; i++) {
        const struct printed_column *printed = &printer->columns[i];
        if (!printed->has_content) {
            continue;
        }
        size_t padding = printed->width - printed->text_width;
        bool is_name = column_holds_text(&table->columns.items[i]);
        for (blanks += is_name ? 0 : padding; blanks > 0; blanks--) {
            fputc_unlocked(' ', printer->stream);
        }
        fputs_unlocked(printed->text, printer->stream);
        blanks = GRID_GAP + (is_name ? padding : 0);
    }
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

static void print_headings(struct printer *printer, const struct table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        struct printed_column *printed = &printer->columns[i];
        char *heading = text_as_plain(&printer->pool, column->name);
        /* Each value brings its own unit. */
        if (printed->has_content && (column->type == COLUMN_NS || column->type == COLUMN_PERCENT)) {
            *strrchr(heading, '_') = '\0';
        }
        printed->text = pool_format(&printer->pool, "%s%s",
                                    table->traits.items[i].estimated ? "~" : "", heading);
        printed->text_width = grid_width_of(printed->text);
        printed->width =
            printed->text_width > printed->width ? printed->text_width : printed->width;
    }
    print_line(printer, table);
    for (size_t i = 0; i < table->columns.count; i++) {
        printer->columns[i].text = NULL;
    }
}

static void print_text(struct printer *printer, const struct table *table)
{
    table_for_each_row(table, measure_row, printer);
    if (printer->row_count == 0) {
        fprintf(printer->stream, "No %s.\n", table->name);
        return;
    }
    print_headings(printer, table);
    table_for_each_row(table, print_text_row, printer);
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
    if (format == FORMAT_TEXT) {
        print_text(&printer, table);
    } else if (format == FORMAT_JSON) {
        struct json_stream json = {.file = stream, .style = format_json_style};
        format_json_put_table(&json, NULL, table);
        json_finish(&json, "\n");
    } else {
        print_csv_row(table, NULL, &printer);
        table_for_each_row(table, print_csv_row, &printer);
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        pool_free(&printer.columns[i].pool);
    }
    pool_free(&printer.pool);
}
