#include "tools/render/html_data.h"

#include "tools/analyze/tables.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 100 * 1000,
    JSON_FLAGS = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12),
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

struct frame_names {
    struct interner interner;
    json_t *names;
};

/* Only "</" can end the script element, and only "<!" can keep it from ending. */
static int write_escaped(const char *bytes, size_t length, void *stream)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '<' && (i + 1 == length || bytes[i + 1] == '/' || bytes[i + 1] == '!')) {
            fputs("\\u003c", stream);
        } else {
            fputc_unlocked(bytes[i], stream);
        }
    }
    return 0;
}

static void write_json(json_t *value, FILE *stream)
{
    json_dump_callback(memory_or_die(value), write_escaped, stream, JSON_FLAGS);
    json_decref(value);
}

/* NULL stays NULL. */
static json_t *json_of_text(const char *text)
{
    if (!text) {
        return NULL;
    }
    struct pool pool = {0};
    json_t *string = memory_or_die(json_string(text_as_plain(&pool, text)));

    pool_free(&pool);
    return string;
}

/* Call paths repeat the same long names, so each is written once and then goes by its number. */
static json_t *json_of_path(const char *path, struct frame_names *frames)
{
    json_t *numbers = memory_or_die(json_array());
    char *copy = memory_or_die(strdup(path));

    for (char *rest = copy; rest;) {
        const char *name = strsep(&rest, ";");
        interner_add_text(&frames->interner, name);
        size_t number = interner_finish_key(&frames->interner);
        if (number == json_array_size(frames->names)) {
            json_array_append_new(frames->names, json_of_text(name));
        }
        json_array_append_new(numbers, json_integer((json_int_t)number));
    }
    free(copy);
    return numbers;
}

/* Series and comparisons hold counts as reals, which JSON_FLAGS would cut to 12 digits. */
static json_t *json_of_real(double real)
{
    if (!isfinite(real)) {
        return json_false();
    }
    bool is_count = fabs(real) < 0x1p53 && real == trunc(real);
    return is_count ? json_integer((json_int_t)real) : json_real(real);
}

static json_t *json_of_cell(const struct column *column, struct cell cell,
                            struct frame_names *frames)
{
    if (cell.state != CELL_VALUE) {
        return cell.state == CELL_EMPTY ? json_null() : json_false();
    }
    if (column_holds_text(column)) {
        return text_equals(column->name, "path") ? json_of_path(cell.text, frames)
                                                 : json_of_text(cell.text);
    }
    if (column_holds_reals(column)) {
        return json_of_real(cell.real);
    }
    /* JavaScript's numbers have only 53 bits. */
    return column->type == COLUMN_ADDRESS ? json_sprintf("0x%" PRIx64, (uint64_t)cell.number)
                                          : json_integer(cell.number);
}

static json_t *json_of_column(const struct table *table, size_t position)
{
    const struct column *column = &table->columns.items[position];
    const struct column_traits *traits = &table->traits.items[position];
    bool is_event = table->first_event_column > 0 && position >= table->first_event_column &&
                    !traits->is_about_ranks;
    bool is_sampled =
        text_ends_with(column->name, "cpu_self_ns") || text_ends_with(column->name, "cpu_total_ns");

    return json_pack("{s:o, s:s, s:b, s:b, s:b, s:b, s:o*, s:o*}", "name",
                     json_of_text(column->name), "type", type_names[column->type], "hidden",
                     column->hidden, "estimated", traits->estimated || is_sampled, "quiet",
                     traits->quiet, "event", is_event, "unit", json_of_text(traits->unit), "parent",
                     json_of_text(traits->parent));
}

struct row_writer {
    FILE *stream;
    struct frame_names frames;
    size_t most_rows;
    size_t rows;
    size_t omitted;
};

static void write_row(const struct table *table, const struct cell *row, void *context)
{
    struct row_writer *writer = context;

    if (writer->rows == writer->most_rows) {
        writer->omitted++;
        return;
    }
    json_t *cells = memory_or_die(json_array());
    for (size_t i = 0; i < table->columns.count; i++) {
        json_array_append_new(cells,
                              json_of_cell(&table->columns.items[i], row[i], &writer->frames));
    }
    fputs(writer->rows++ > 0 ? ",\n" : "\n", writer->stream);
    write_json(cells, writer->stream);
}

static void add_rows(struct html_data *data, const char *name, const struct table *table,
                     size_t most_rows)
{
    json_t *columns = memory_or_die(json_array());
    struct row_writer writer = {
        .stream = data->stream,
        .frames = {.names = memory_or_die(json_array())},
        .most_rows = most_rows,
    };

    for (size_t i = 0; i < table->columns.count; i++) {
        json_array_append_new(columns, json_of_column(table, i));
    }
    fprintf(data->stream, "%s\n\"%s\":{\"columns\":", data->table_count++ > 0 ? "," : "", name);
    write_json(columns, data->stream);
    fputs(",\"rows\":[", data->stream);
    tables_for_each_row(table, write_row, &writer);
    fprintf(data->stream, "],\"omitted\":%zu,\"frames\":", writer.omitted);
    write_json(writer.frames.names, data->stream);
    fputc('}', data->stream);
    interner_free(&writer.frames.interner);
}

struct html_data html_data_begin(const char *kind, FILE *stream)
{
    fprintf(stream, "{\"kind\":\"%s\",\"types\":[", kind);
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        fprintf(stream, "%s\"%s\"", i > 0 ? "," : "", type_names[i]);
    }
    fputs("],\"tables\":{", stream);
    return (struct html_data){.stream = stream};
}

void html_data_add(struct html_data *data, const char *name, const struct table *table)
{
    add_rows(data, name, table, MOST_ROWS);
}

void html_data_add_whole(struct html_data *data, const char *name, const struct table *table)
{
    add_rows(data, name, table, SIZE_MAX);
}

void html_data_end(struct html_data *data)
{
    fputs("}}", data->stream);
}
