/* The headers and rows of the summaries of `nsys stats`. */
#include "tools/import/nsys/stats.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define KIBI 1024.0
/* Over a century of nanoseconds. */
#define MAX_AMOUNT 4e18

double nsys_unit_in(const char *text)
{
    /* Unlike nvprof's, its MB has a million bytes. */
    static const struct {
        const char *name;
        double factor;
    } units[] = {
        {"(ns)", 1},
        {"(nanoseconds)", 1},
        {"(us)", 1e3},
        {"(ms)", 1e6},
        {"(sec)", 1e9},
        {"(s)", 1e9},
        {"(B)", 1},
        {"(KB)", 1e3},
        {"(MB)", 1e6},
        {"(GB)", 1e9},
        {"KiB)", KIBI},
        {"MiB)", KIBI * KIBI},
        {"GiB)", KIBI * KIBI * KIBI},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasestr(text, units[i].name)) {
            return units[i].factor;
        }
    }
    return 0;
}

/* NSYS_COLUMN_COUNT for one that is not needed. The second names are those before 2022. */
static enum nsys_column column_of(const char *heading)
{
    static const char *const names[NSYS_COLUMN_COUNT][2] = {
        [NSYS_TOTAL_TIME] = {"Total Time"},  [NSYS_TOTAL_SIZE] = {"Total"},
        [NSYS_MIN] = {"Min", "Minimum"},     [NSYS_MAX] = {"Max", "Maximum"},
        [NSYS_DEVIATION] = {"StdDev"},       [NSYS_CALLS] = {"Num Calls", "Calls"},
        [NSYS_INSTANCES] = {"Instances"},    [NSYS_COUNT] = {"Count", "Operations"},
        [NSYS_NAME] = {"Name", "Operation"}, [NSYS_RANGE] = {"Range"},
        [NSYS_CATEGORY] = {"Category"},      [NSYS_STYLE] = {"Style"},
        [NSYS_GRID] = {"GridXYZ"},           [NSYS_SOURCE] = {"Source"},
    };
    size_t length = strcspn(heading, "(");
    enum nsys_column column = 0;

    while (length > 0 && heading[length - 1] == ' ') {
        length--;
    }
    for (; column < NSYS_COLUMN_COUNT; column++) {
        for (size_t i = 0; i < COUNT_OF(names[0]) && names[column][i]; i++) {
            if (strlen(names[column][i]) == length &&
                strncasecmp(names[column][i], heading, length) == 0) {
                return column;
            }
        }
    }
    return column;
}

/* A spreadsheet pads rows, and a boxed table has a bar at each end. */
static void drop_padding(struct cells *cells, size_t least)
{
    while (cells->count > least && cells->texts[cells->count - 1][0] == '\0') {
        cells->count--;
    }
}

static bool is_summary(const struct nsys_header *header)
{
    const size_t *has = header->places;

    return (has[NSYS_TOTAL_TIME] || has[NSYS_TOTAL_SIZE]) && has[NSYS_MIN] && has[NSYS_MAX] &&
           (has[NSYS_CALLS] || has[NSYS_INSTANCES] || has[NSYS_COUNT]) &&
           (has[NSYS_NAME] || has[NSYS_RANGE]);
}

bool nsys_header_parse(const char *line, struct nsys_header *header)
{
    struct cells cells;
    bool is_found = false;

    if (!strcasestr(line, "Total") || !strcasestr(line, "Max")) {
        return false;
    }
    cells.buffer = NULL;
    for (const char *separator = ",;\t| "; *separator && !is_found; separator++) {
        bool is_whole = cells_split(&cells, line, *separator);
        drop_padding(&cells, 0);
        struct nsys_header trial = {.separator = *separator, .width = cells.count};
        for (size_t i = 0; is_whole && i < cells.count; i++) {
            enum nsys_column column = column_of(cells.texts[i]);
            if (column < NSYS_COLUMN_COUNT && trial.places[column] == 0) {
                trial.places[column] = i + 1;
                trial.factors[column] = nsys_unit_in(cells.texts[i]);
            }
        }
        is_found = is_summary(&trial);
        *header = is_found ? trial : *header;
    }
    free(cells.buffer);
    return is_found;
}

/* The name comes last. It may hold two blanks, and the sides of a grid before it always do. */
static void join_aligned_cells(struct nsys_table *table, const char *line)
{
    const struct nsys_header *header = &table->header;
    struct cells *row = &table->row;
    const char *last = row->texts[row->count - 1];

    if (header->places[NSYS_GRID]) {
        row->texts[header->width - 1] = last;
    } else {
        size_t start = (size_t)(row->texts[header->width - 1] - row->buffer);
        memcpy(row->buffer + start, line + start, (size_t)(last - row->buffer) - start);
    }
    row->count = header->width;
}

static enum nsys_column total_column(const struct nsys_header *header)
{
    return header->places[NSYS_TOTAL_TIME] ? NSYS_TOTAL_TIME : NSYS_TOTAL_SIZE;
}

static const char *count_cell(const struct nsys_table *table)
{
    const char *text = nsys_cell(table, NSYS_CALLS);

    text = text ? text : nsys_cell(table, NSYS_INSTANCES);
    return text ? text : nsys_cell(table, NSYS_COUNT);
}

bool nsys_take_row(struct nsys_table *table, const char *line)
{
    const struct nsys_header *header = &table->header;
    struct cells *row = &table->row;

    if (header->separator == '\0' || !cells_split(row, line, header->separator)) {
        return false;
    }
    drop_padding(row, header->width);
    if (row->count > header->width && header->separator == ' ') {
        join_aligned_cells(table, line);
    } else if (row->count > header->width && cells_split_unquoted(row, line, header->separator)) {
        drop_padding(row, header->width);
    }
    if (row->count != header->width ||
        !(isdigit((unsigned char)*nsys_cell(table, total_column(header))) ||
          isdigit((unsigned char)*count_cell(table)))) {
        return false;
    }
    for (size_t i = 0; i < row->count; i++) {
        numbers_observe(&table->evidence, row->texts[i], table->line);
    }
    return true;
}

const char *nsys_cell(const struct nsys_table *table, enum nsys_column column)
{
    size_t place = table->header.places[column];

    return place > 0 ? table->row.texts[place - 1] : NULL;
}

static int64_t reject(struct nsys_table *table, const char *text, const char *problem)
{
    if (!table->failed) {
        import_fail(table->import, table->line, "\"%.60s\" %s", text, problem);
    }
    table->failed = true;
    return MISSING;
}

int64_t nsys_count(struct nsys_table *table)
{
    const char *text = count_cell(table);
    int64_t count = MISSING;

    return numbers_parse_count(text, &count) ? count : reject(table, text, "is not a whole number");
}

/* Nanoseconds and bytes are whole, and nsys gives all else decimals, so 1.234 is seldom in doubt.
 */
static bool read_number(struct nsys_table *table, enum nsys_column column, const char *text,
                        double *value)
{
    bool is_chosen = table->import->options.decimal_mark != '\0';
    bool is_whole = table->header.factors[column] == 1 && column != NSYS_DEVIATION;
    int64_t whole = 0;

    if (!is_chosen && is_whole && numbers_parse_whole(text, &whole)) {
        *value = (double)whole;
        return true;
    }
    if (!is_chosen && table->evidence.comma_line == 0 && table->header.separator != ';' &&
        strchr(text, '.') && numbers_parse(text, '.', value)) {
        return true;
    }
    return import_read_number(table->import, &table->evidence, text, table->line, value);
}

double nsys_amount(struct nsys_table *table, enum nsys_column column)
{
    const char *text = nsys_cell(table, column);
    double value = 0;

    if (!text || table->failed) {
        return MISSING;
    }
    if (table->header.factors[column] == 0) {
        return (double)reject(table, text, "has no unit in its heading or in the table's title");
    }
    if (!read_number(table, column, text, &value)) {
        table->failed = true;
        return MISSING;
    }
    value *= table->header.factors[column];
    return value <= MAX_AMOUNT ? value : (double)reject(table, text, "is too large to be true");
}
