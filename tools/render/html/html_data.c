#include "tools/render/html/html_data.h"

#include "tools/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 100 * 1000
};

static const char *const type_names[] = {
    [COLUMN_TEXT] = "text",
    [COLUMN_FILE] = "file",
    [COLUMN_LABEL] = "label",
    [COLUMN_ADDRESS] = "address",
    [COLUMN_COUNT] = "count",
    [COLUMN_NS] = "ns",
    [COLUMN_BYTES] = "bytes",
    [COLUMN_RATE] = "rate",
    [COLUMN_PERCENT] = "percent",
    [COLUMN_RATIO] = "ratio",
    [COLUMN_GPU_METRIC] = "gpu_metric",
    [COLUMN_METRIC] = "metric",
    [COLUMN_AMOUNT] = "amount",
};

struct row_writer {
    struct json_stream *json;
    /* Call paths repeat the same long names, so each is written once and then goes by a number. */
    struct interner frames;
    size_t most_rows;
    size_t rows;
};

static void put_plain_text(struct json_stream *json, const char *key, const char *text)
{
    struct pool pool = {0};

    json_put_text(json, key, text ? text_as_plain(&pool, text) : NULL);
    pool_free(&pool);
}

static void put_path(struct row_writer *writer, const char *path)
{
    char *copy = memory_or_die(strdup(path));

    json_begin_array(writer->json, NULL);
    for (char *rest = copy; rest;) {
        size_t frame = interner_number(&writer->frames, strsep(&rest, ";"));
        json_put_integer(writer->json, NULL, (int64_t)frame);
    }
    json_end_array(writer->json);
    free(copy);
}

/* Series and comparisons hold counts as reals, which must not be cut to 12 digits. */
static void put_real(struct json_stream *json, double real)
{
    if (!isfinite(real)) {
        json_put_bool(json, NULL, false);
    } else if (fabs(real) < 0x1p53 && real == trunc(real)) {
        json_put_integer(json, NULL, (int64_t)real);
    } else {
        json_put_real(json, NULL, real);
    }
}

static void put_cell(struct row_writer *writer, const struct column *column, struct cell cell)
{
    struct json_stream *json = writer->json;
    char address[sizeof "0xffffffffffffffff"];

    if (cell.state == CELL_EMPTY) {
        json_put_null(json, NULL);
    } else if (cell.state == CELL_UNKNOWN) {
        json_put_bool(json, NULL, false);
    } else if (column_holds_text(column) && text_equals(column->name, "path")) {
        put_path(writer, cell.text);
    } else if (column_holds_text(column)) {
        put_plain_text(json, NULL, cell.text);
    } else if (column_holds_reals(column)) {
        put_real(json, cell.real);
    } else if (column->type == COLUMN_ADDRESS) {
        /* JavaScript's numbers have only 53 bits. */
        snprintf(address, sizeof address, "0x%" PRIx64, (uint64_t)cell.number);
        json_put_text(json, NULL, address);
    } else {
        json_put_integer(json, NULL, cell.number);
    }
}

static void put_column(struct json_stream *json, const struct table *table, size_t position)
{
    const struct column *column = &table->columns.items[position];
    const struct column_traits *traits = &table->traits.items[position];
    bool is_event = table->first_event_column > 0 && position >= table->first_event_column &&
                    !traits->is_about_ranks;
    bool is_sampled =
        text_ends_with(column->name, "cpu_self_ns") ||
        text_ends_with(column->name, "cpu_total_ns") ||
        (table_find_column(table, "samples") >= 0 &&
         (text_equals(column->name, "cpu_ns") || text_equals(column->name, "system_ns")));

    json_begin_object(json, NULL);
    put_plain_text(json, "name", column->name);
    json_put_text(json, "type", type_names[column->type]);
    json_put_bool(json, "hidden", column->hidden);
    json_put_bool(json, "estimated", traits->estimated || is_sampled);
    json_put_bool(json, "quiet", traits->quiet);
    json_put_bool(json, "event", is_event);
    put_plain_text(json, "unit", traits->unit);
    put_plain_text(json, "parent", traits->parent);
    json_end_object(json);
}

static void put_row(const struct table *table, const struct cell *row, void *context)
{
    struct row_writer *writer = context;

    if (writer->rows++ >= writer->most_rows) {
        return;
    }
    json_break_line(writer->json);
    json_begin_array(writer->json, NULL);
    for (size_t i = 0; i < table->columns.count; i++) {
        put_cell(writer, &table->columns.items[i], row[i]);
    }
    json_end_array(writer->json);
}

static void put_table(struct json_stream *json, const char *name, const struct table *table,
                      size_t most_rows, size_t lacking_rows)
{
    struct row_writer writer = {.json = json, .most_rows = most_rows};

    json_break_line(json);
    json_begin_object(json, name);
    json_begin_array(json, "columns");
    for (size_t i = 0; i < table->columns.count; i++) {
        put_column(json, table, i);
    }
    json_end_array(json);
    json_begin_array(json, "rows");
    table_for_each_row(table, put_row, &writer);
    json_end_array(json);
    json_put_integer(
        json, "omitted",
        (int64_t)(lacking_rows + (writer.rows > most_rows ? writer.rows - most_rows : 0)));
    json_begin_array(json, "frames");
    for (size_t i = 0; i < writer.frames.keys.count; i++) {
        put_plain_text(json, NULL, writer.frames.keys.items[i]);
    }
    json_end_array(json);
    json_end_object(json);
    interner_free(&writer.frames);
}

void html_data_begin(struct json_stream *json, const char *kind, FILE *stream)
{
    *json = (struct json_stream){.file = stream,
                                 .style = {.is_for_script = true, .significant_digits = 12}};
    json_begin_object(json, NULL);
    json_put_text(json, "kind", kind);
    json_begin_array(json, "types");
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        json_put_text(json, NULL, type_names[i]);
    }
    json_end_array(json);
    json_begin_object(json, "tables");
}

void html_data_add(struct json_stream *json, const char *name, const struct table *table)
{
    put_table(json, name, table, MOST_ROWS, 0);
}

void html_data_add_and_free(struct json_stream *json, const char *name, struct table table)
{
    html_data_add_first(json, name, table, table.rows.count);
}

void html_data_add_first(struct json_stream *json, const char *name, struct table table,
                         size_t row_count)
{
    put_table(json, name, &table, MOST_ROWS, row_count - table.rows.count);
    table_free(&table);
}

void html_data_add_text(struct json_stream *json, const char *name, const char *text)
{
    struct table table = {0};

    table_add_columns(&table, &(struct column){"text", COLUMN_TEXT, MERGE_KEY, false}, 1);
    table_add_row(&table, (struct cell[]){cell_text(text)});
    html_data_add_and_free(json, name, table);
}

void html_data_add_whole(struct json_stream *json, const char *name, const struct table *table)
{
    put_table(json, name, table, SIZE_MAX, 0);
}

void html_data_end(struct json_stream *json)
{
    json_end_object(json);
    json_end_object(json);
    json_finish(json, "");
}
