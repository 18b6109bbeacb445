#include "tools/render/formats.h"

#include "preload/support/plain_text.h"
#include "tools/analyze/tables.h"
#include "tools/analyze/units.h"
#include "tools/render/grid.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    JSON_FLAGS = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12)
};

bool format_from_name(const char *name, enum format *format)
{
    static const char *const names[] = {
        [FORMAT_TEXT] = "text",
        [FORMAT_CSV] = "csv",
        [FORMAT_JSON] = "json",
        [FORMAT_HTML] = "html",
    };
    int position = text_find(names, COUNT_OF(names), name);

    *format = position >= 0 ? (enum format)position : *format;
    return position >= 0;
}

static bool has_content(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table->rows.count; row++) {
        if (table->rows.items[row][column].state != CELL_EMPTY) {
            return true;
        }
    }
    return false;
}

static void print_text(const struct table *table, FILE *stream)
{
    struct grid grid = {.row_count = table->rows.count};

    if (table->rows.count == 0) {
        fprintf(stream, "No %s.\n", table->name);
        return;
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (column->hidden || !has_content(table, i)) {
            continue;
        }
        /* Each value brings its own unit. */
        char *heading = pool_copy(&grid.pool, column->name);
        if (column->type == COLUMN_NS || column->type == COLUMN_PERCENT) {
            *strrchr(heading, '_') = '\0';
        }
        const char *mark = table->traits.items[i].estimated ? "~" : "";
        const char **texts = grid_add_column(&grid, pool_format(&grid.pool, "%s%s", mark, heading),
                                             column_holds_text(column));
        for (size_t row = 0; row < table->rows.count; row++) {
            texts[row] = units_in_column(&grid.pool, table, i, table->rows.items[row][i]);
        }
    }
    grid_print(&grid, GRID_ANY_WIDTH, stream);
}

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

void format_csv_text(const char *text, FILE *stream)
{
    char *plain = memory_or_die(strdup(text));

    plain_text_clean(plain, "\t\n");
    const char *quote = strpbrk(plain, ",\"\t\n") ? "\"" : "";
    fputs(quote, stream);
    fputs(looks_like_formula(plain) ? "'" : "", stream);
    for (const char *next = plain; *next; next++) {
        if (*next == '"') {
            fputc('"', stream);
        }
        fputc(*next, stream);
    }
    fputs(quote, stream);
    free(plain);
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

static void print_csv_cell(const struct column *column, struct cell cell, FILE *stream)
{
    if (cell.state != CELL_VALUE) {
        return;
    }
    if (column_holds_text(column)) {
        format_csv_text(cell.text, stream);
    } else if (is_whole_metric(column, cell)) {
        fprintf(stream, "%.0f", cell.real);
    } else if (column->type == COLUMN_GPU_METRIC) {
        fprintf(stream, "%.6g", cell.real);
    } else if (has_many_digits(column)) {
        fprintf(stream, "%.12g", cell.real);
    } else if (column->type == COLUMN_ADDRESS) {
        fprintf(stream, "0x%" PRIx64, (uint64_t)cell.number);
    } else if (column_holds_reals(column)) {
        fprintf(stream, "%.*f", column->type == COLUMN_PERCENT ? 2 : 4, cell.real);
    } else {
        fprintf(stream, "%" PRId64, cell.number);
    }
}

/* With NULL, prints the header. */
static void print_csv_row(const struct table *table, const struct cell *row, FILE *stream)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (column->hidden) {
            continue;
        }
        fputs(i > 0 ? "," : "", stream);
        if (row) {
            print_csv_cell(column, row[i], stream);
        } else {
            format_csv_text(column->name, stream);
        }
    }
    fputc('\n', stream);
}

static json_t *json_of_text(const char *text)
{
    struct pool pool = {0};
    json_t *string = json_string(text_as_utf8(&pool, text));

    pool_free(&pool);
    return string;
}

static json_t *json_of_cell(const struct column *column, struct cell cell)
{
    if (cell.state != CELL_VALUE) {
        return json_null();
    }
    if (column_holds_text(column)) {
        return json_of_text(cell.text);
    }
    if (is_whole_metric(column, cell)) {
        return json_integer(llround(cell.real));
    }
    return column_holds_reals(column) ? json_real(cell.real) : json_integer(cell.number);
}

static json_t *json_of_table(const struct table *table)
{
    json_t *rows = memory_or_die(json_array());

    for (size_t row = 0; row < table->rows.count; row++) {
        json_t *object = memory_or_die(json_object());
        for (size_t i = 0; i < table->columns.count; i++) {
            const struct column *column = &table->columns.items[i];
            if (!column->hidden) {
                json_object_set_new(object, column->name,
                                    json_of_cell(column, table->rows.items[row][i]));
            }
        }
        json_array_append_new(rows, object);
    }
    return rows;
}

static void print_json(json_t *document, FILE *stream)
{
    json_dumpf(document, stream, JSON_FLAGS);
    fputc('\n', stream);
    json_decref(document);
}

void format_table(const struct table *table, enum format format, FILE *stream)
{
    if (format == FORMAT_TEXT) {
        print_text(table, stream);
    } else if (format == FORMAT_JSON) {
        print_json(json_of_table(table), stream);
    } else {
        print_csv_row(table, NULL, stream);
        for (size_t row = 0; row < table->rows.count; row++) {
            print_csv_row(table, table->rows.items[row], stream);
        }
    }
}

void format_all_as_json(const struct profile *profile, FILE *stream)
{
    json_t *document = memory_or_die(json_object());
    json_t *notes = memory_or_die(json_array());

    for (size_t i = 0; table_definitions[i]; i++) {
        struct table table = tables_build(table_definitions[i], profile);
        json_object_set_new(document, table.name, json_of_table(&table));
        table_free(&table);
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t note = 0; note < process->notes.count; note++) {
            json_array_append_new(notes,
                                  json_pack("{s:I, s:o}", "pid", (json_int_t)process->pid, "text",
                                            json_of_text(process->notes.items[note].text)));
        }
    }
    json_object_set_new(document, "notes", notes);
    print_json(document, stream);
}
