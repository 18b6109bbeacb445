#include "tools/import/nvprof/table.h"

#include "tools/support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    CSV_DECIMALS = 6
};

static bool has(const struct cells *headings, const char *heading)
{
    return text_find(headings->texts, headings->count, heading) >= 0;
}

static enum nvprof_table_kind kind_of(const struct cells *headings)
{
    if (has(headings, "Time(%)") && has(headings, "Time") && has(headings, "Calls") &&
        has(headings, "Name")) {
        return NVPROF_SUMMARY;
    }
    if (has(headings, "Avg Size") && has(headings, "Total Time")) {
        return NVPROF_UNIFIED_MEMORY;
    }
    if (has(headings, "Start") && has(headings, "Duration") && has(headings, "Name")) {
        return NVPROF_TRACE;
    }
    if (has(headings, "Invocations") &&
        (has(headings, "Metric Name") || has(headings, "Event Name"))) {
        return NVPROF_METRICS;
    }
    bool is_per_launch =
        has(headings, "Device") && has(headings, "Stream") && has(headings, "Kernel");
    return is_per_launch ? NVPROF_METRIC_TRACE : NVPROF_NO_TABLE;
}

/* Gives the separator, or NUL if the line is no header. */
static char split_header(struct cells *headings, const char *line)
{
    static const char *const clues[] = {"Time(%)", "Avg Size", "Duration", "Invocations", "Stream"};
    bool has_clue = false;

    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        has_clue |= text_contains(line, clues[i]);
    }
    for (const char *separator = ",;\t "; has_clue && *separator; separator++) {
        if (cells_split(headings, line, *separator) && kind_of(headings) != NVPROF_NO_TABLE) {
            return *separator;
        }
    }
    return '\0';
}

bool nvprof_is_header(const char *line)
{
    struct cells headings;

    headings.buffer = NULL;
    bool is_header = split_header(&headings, line) != '\0';
    free(headings.buffer);
    return is_header;
}

bool nvprof_take_header(struct nvprof_table *table, const char *line)
{
    struct cells *headings = &table->headings;

    if (!nvprof_is_header(line)) {
        return false;
    }
    table->separator = split_header(headings, line);
    table->kind = kind_of(headings);
    table->units.count = 0;
    /* A spreadsheet pads rows. */
    while (headings->texts[headings->count - 1][0] == '\0') {
        headings->count--;
    }
    if (table->kind == NVPROF_UNIFIED_MEMORY && !has(headings, "Name") &&
        headings->count < MAX_CELLS) {
        headings->texts[headings->count++] = "Name";
    }
    return true;
}

bool nvprof_take_units(struct nvprof_table *table, const char *line)
{
    struct cells *units = &table->units;
    size_t unit_count = 0;
    size_t other_count = 0;
    double factor = 0;

    if (table->kind == NVPROF_NO_TABLE || units->count > 0 || table->separator == ' ') {
        return false;
    }
    bool fits = cells_split(units, line, table->separator);
    for (size_t i = 0; fits && i < units->count; i++) {
        bool is_unit = nvprof_unit_of(units->texts[i], &factor) != UNIT_NONE;
        unit_count += is_unit;
        other_count += !is_unit && units->texts[i][0] != '\0';
    }
    /* Columns that a user has added may have anything in this row. */
    units->count = fits && unit_count > other_count ? units->count : 0;
    return units->count > 0;
}

static void remove_cell(struct cells *row, size_t position)
{
    size_t later = --row->count - position;

    memmove(&row->texts[position], &row->texts[position + 1], later * sizeof *row->texts);
    memmove(&row->is_quoted[position], &row->is_quoted[position + 1], later * sizeof(bool));
}

static bool is_always_whole(const char *heading)
{
    static const char *const headings[] = {
        "Calls",   "Count",   "Invocations", "Grid X",  "Grid Y", "Grid Z",
        "Block X", "Block Y", "Block Z",     "Context", "Stream", "Registers Per Thread",
    };

    return text_find(headings, COUNT_OF(headings), heading) >= 0;
}

/* nvprof does not quote a decimal comma, but it always prints six decimals after one. */
static void join_decimals(struct nvprof_table *table)
{
    struct cells *row = &table->row;

    for (size_t i = 0; i < table->headings.count && row->count > table->headings.count; i++) {
        const char *whole = row->texts[i];
        size_t digits = strspn(whole, DECIMAL_DIGITS);
        if (digits > 0 && whole[digits] == '\0' && row->texts[i + 1] == whole + digits + 1 &&
            !row->is_quoted[i + 1] && strspn(row->texts[i + 1], DECIMAL_DIGITS) == CSV_DECIMALS &&
            !is_always_whole(table->headings.texts[i])) {
            row->buffer[whole + digits - row->buffer] = ',';
            remove_cell(row, i + 1);
        }
    }
}

static size_t count_without_padding(const struct nvprof_table *table)
{
    size_t count = table->row.count;

    while (count > table->headings.count && table->row.texts[count - 1][0] == '\0') {
        count--;
    }
    return count;
}

/* In aligned text, only the first row of each type names it. */
static void place_type(struct nvprof_table *table)
{
    struct cells *row = &table->row;

    if (nvprof_column(table, "Type") == 0 && row->count + 1 == table->headings.count &&
        isdigit((unsigned char)row->texts[0][0])) {
        memmove(&row->texts[1], &row->texts[0], row->count++ * sizeof *row->texts);
        row->texts[0] = "";
    }
}

static bool starts_with_number(const struct nvprof_table *table)
{
    static const char *const first_numbers[] = {
        [NVPROF_SUMMARY] = "Time(%)",     [NVPROF_UNIFIED_MEMORY] = "Avg Size",
        [NVPROF_TRACE] = "Start",         [NVPROF_METRICS] = "Invocations",
        [NVPROF_METRIC_TRACE] = "Stream",
    };
    const char *text = nvprof_cell(table, first_numbers[table->kind]);

    if (table->kind == NVPROF_SUMMARY && table->separator == ' ' && !text_ends_with(text, "%")) {
        return false;
    }
    return text ? isdigit((unsigned char)text[0]) : table->kind == NVPROF_UNIFIED_MEMORY;
}

/* A program's own table of numbers may have as many columns. */
static bool has_number_for_name(const struct nvprof_table *table)
{
    static const char *const names[] = {"Name", "Kernel", "Event Name", "Metric Name"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = nvprof_cell(table, names[i]);
        if (name && numbers_is_one(name + (*name == '-'))) {
            return true;
        }
    }
    return false;
}

static bool take_cells(struct nvprof_table *table, const char *line)
{
    if (!cells_split(&table->row, line, table->separator)) {
        return false;
    }
    if (table->separator != ' ' && count_without_padding(table) > table->headings.count &&
        strpbrk(line, "(<") && !cells_split_unquoted(&table->row, line, table->separator)) {
        return false;
    }
    if (table->separator == ',' && count_without_padding(table) > table->headings.count &&
        !has(&table->headings, "Event Name")) {
        join_decimals(table);
    }
    table->row.count = count_without_padding(table);
    if (table->separator == ' ') {
        place_type(table);
    }
    return table->row.count == table->headings.count && starts_with_number(table) &&
           !has_number_for_name(table);
}

/* The program's output may lack its newline, and so come before a row. */
bool nvprof_take_row(struct nvprof_table *table, const char *line)
{
    if (table->kind == NVPROF_NO_TABLE) {
        return false;
    }
    if (table->separator == ' ') {
        const char *gap = strstr(line + strspn(line, BLANKS), "  ");
        return take_cells(table, line) || (gap && take_cells(table, gap));
    }
    const char *quote = strchr(line, '"');
    bool starts_quoted = table->kind != NVPROF_TRACE && table->headings.is_quoted[0];
    return (starts_quoted && quote && quote > line && take_cells(table, quote)) ||
           take_cells(table, line);
}

void nvprof_table_free(struct nvprof_table *table)
{
    free(table->headings.buffer);
    free(table->units.buffer);
    free(table->row.buffer);
}

size_t nvprof_count_cells(const char *line, char separator)
{
    struct cells cells;

    cells.buffer = NULL;
    bool is_whole = cells_split(&cells, line, separator);
    free(cells.buffer);
    return is_whole ? cells.count : 0;
}
