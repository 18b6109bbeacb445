/* The numbers in the cells of nvprof's tables. */
#include "tools/import/nvprof/table.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define KILO 1024.0
/* Over a century of nanoseconds. */
#define MAX_AMOUNT 4e18

enum {
    MAX_NUMBER_BYTES = 64
};

enum nvprof_unit nvprof_unit_of(const char *text, double *factor)
{
    static const struct {
        const char *name;
        enum nvprof_unit unit;
        double factor;
    } units[] = {
        {"us", UNIT_NS, 1e3},
        {"ms", UNIT_NS, 1e6},
        {"ns", UNIT_NS, 1},
        {"s", UNIT_NS, 1e9},
        {"B", UNIT_BYTES, 1},
        {"KB", UNIT_BYTES, KILO},
        {"MB", UNIT_BYTES, KILO * KILO},
        {"GB", UNIT_BYTES, KILO * KILO * KILO},
        {"TB", UNIT_BYTES, KILO * KILO * KILO * KILO},
        {"B/s", UNIT_RATE, 1},
        {"KB/s", UNIT_RATE, KILO},
        {"MB/s", UNIT_RATE, KILO * KILO},
        {"GB/s", UNIT_RATE, KILO * KILO * KILO},
        {"TB/s", UNIT_RATE, KILO * KILO * KILO * KILO},
        {"%", UNIT_PERCENT, 1},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(text, units[i].name) == 0) {
            *factor = units[i].factor;
            return units[i].unit;
        }
    }
    *factor = 1;
    return UNIT_NONE;
}

int nvprof_column(const struct nvprof_table *table, const char *heading)
{
    for (size_t i = 0; i < table->headings.count; i++) {
        const char *own = table->headings.texts[i];
        if (own[0] == heading[0] && strcmp(own, heading) == 0) {
            return (int)i;
        }
    }
    return -1;
}

const char *nvprof_cell(const struct nvprof_table *table, const char *heading)
{
    int column = nvprof_column(table, heading);
    const char *text = column >= 0 ? table->row.texts[column] : "";

    return text[0] == '\0' || text_equals(text, "-") ? NULL : text;
}

int64_t nvprof_reject(struct nvprof_table *table, const char *heading, const char *expected)
{
    const char *text = nvprof_cell(table, heading);

    if (!table->failed) {
        import_fail(table->import, table->line, "%s is \"%.60s\", which is not %s", heading,
                    text ? text : "", expected);
    }
    table->failed = true;
    return MISSING;
}

int64_t nvprof_whole(struct nvprof_table *table, const char *heading)
{
    const char *text = nvprof_cell(table, heading);
    int64_t value = MISSING;

    if (text && !numbers_parse_count(text, &value)) {
        return nvprof_reject(table, heading, "a whole number");
    }
    return value;
}

/* nvprof groups no digits, so only what a spreadsheet has saved can be in doubt. */
static bool read_number(struct nvprof_table *table, const char *number, bool has_unit,
                        double *value)
{
    bool has_point = strchr(number, '.') != NULL;
    bool is_nvprofs = has_unit || table->separator == ' ' || (table->separator == ',' && has_point);

    if (is_nvprofs && table->import->options.decimal_mark == '\0' &&
        numbers_parse(number, has_point ? '.' : ',', value)) {
        return true;
    }
    for (size_t i = 0; i < table->row.count; i++) {
        numbers_observe(&table->evidence, table->row.texts[i], table->line);
    }
    table->failed = table->failed || !import_read_number(table->import, &table->evidence, number,
                                                         table->line, value);
    return !table->failed;
}

/* Such as "Low (1)". */
static bool read_level(const char *text, struct nvprof_quantity *quantity)
{
    static const char *const levels[] = {
        "Idle (0)", "Low (1)",  "Low (2)",  "Low (3)",  "Mid (4)",  "Mid (5)",
        "Mid (6)",  "High (7)", "High (8)", "High (9)", "Max (10)",
    };
    const char *number = strchr(text, '(');

    for (size_t i = 0; number && i < COUNT_OF(levels); i++) {
        if (text_ends_with(levels[i], number)) {
            *quantity = (struct nvprof_quantity){(double)i, UNIT_LEVEL};
            return true;
        }
    }
    return false;
}

bool nvprof_quantity(struct nvprof_table *table, const char *heading,
                     struct nvprof_quantity *quantity)
{
    static const char *const no_values[] = {"<OVERFLOW>", "<INVALID>", "N/A", "nan", "-nan", "inf"};
    const char *text = nvprof_cell(table, heading);
    char number[MAX_NUMBER_BYTES];
    double factor = 1;

    if (!text || text_find(no_values, COUNT_OF(no_values), text) >= 0) {
        return false;
    }
    if (read_level(text, quantity)) {
        return true;
    }
    size_t length = numbers_length(text, true);
    size_t column = (size_t)nvprof_column(table, heading);
    const char *unit = text + length + strspn(text + length, " ");
    bool has_unit = *unit != '\0';
    if (!has_unit && column < table->units.count) {
        unit = table->units.texts[column];
    }
    quantity->unit = nvprof_unit_of(unit, &factor);
    if (length == 0 || length >= sizeof number || (has_unit && quantity->unit == UNIT_NONE)) {
        nvprof_reject(table, heading, "a number in a unit of nvprof's");
        return false;
    }
    *(char *)mempcpy(number, text, length) = '\0';
    if (!read_number(table, number, has_unit, &quantity->value)) {
        return false;
    }
    quantity->value *= factor;
    if (quantity->value > MAX_AMOUNT) {
        nvprof_reject(table, heading, "of a possible size");
    }
    return !table->failed;
}

int64_t nvprof_amount(struct nvprof_table *table, const char *heading, enum nvprof_unit unit)
{
    struct nvprof_quantity quantity;

    if (!nvprof_quantity(table, heading, &quantity)) {
        return MISSING;
    }
    if (quantity.unit == UNIT_NONE) {
        return nvprof_reject(table, heading, "readable without the row of units under the header");
    }
    if (quantity.unit != unit) {
        return nvprof_reject(table, heading, unit == UNIT_NS ? "a time" : "a size");
    }
    return llround(quantity.value);
}
