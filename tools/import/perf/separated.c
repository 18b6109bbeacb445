/*
 * perf stat -x: [time] [scope] value unit event [cgroup] [spread%] run-time percentage [metric].
 * Nothing is quoted, so a decimal comma or an event's name may take several fields.
 */
#include "tools/import/perf/row.h"
#include "tools/profile/profile.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_SEPARATOR_BYTES = 8,
    PERCENT_DECIMALS = 2,
};

struct split {
    struct fields fields;
    const char *separator;
    bool by_commas;
};

static bool is_digits(struct slice field)
{
    return slice_is_made_of(field, DECIMAL_DIGITS);
}

/* A spreadsheet drops a time's last zeros, and then only the field after it tells it from a value.
 */
static size_t take_time(const struct split *split, struct perf_row *row)
{
    const struct slice *items = split->fields.items;
    struct perf_row trial = {0};
    bool is_followed = perf_take_scope(&split->fields, 1, &trial) == 2 ||
                       (trial.scope.start && is_digits(items[2])) || slice_is_number(items[1]) ||
                       perf_no_value_length(items[1].start) > 0;
    struct slice with_comma = {items[0].start, items[1].end};

    if (split->by_commas && is_digits(items[0]) && is_digits(items[1]) &&
        perf_is_time(with_comma)) {
        row->time_ns = slice_to_ns(with_comma);
        return 2;
    }
    row->is_summary = slice_equals(items[0], "summary");
    if (perf_is_time(items[0]) || (is_followed && !(split->by_commas && is_digits(items[0])))) {
        row->time_ns = slice_to_ns(items[0]);
    }
    return row->is_summary || row->time_ns != MISSING;
}

/* Returns the field after it; `first` if there is none. */
static size_t take_value(const struct split *split, size_t first, struct perf_row *row)
{
    const struct slice *field = &split->fields.items[first];
    size_t no_value = perf_no_value_length(field->start);

    if (no_value > 0) {
        return first + (no_value > slice_length(*field) ? 2 : 1);
    }
    if (split->by_commas && is_digits(field[0]) && is_digits(field[1])) {
        row->value = (struct slice){field[0].start, field[1].end};
        return first + 2;
    }
    row->value = *field;
    return first + slice_is_number(*field);
}

/* Returns the end of the fields that name the event and its cgroup; 0 if no run time follows. */
static size_t take_percentage(const struct split *split, size_t event, struct perf_row *row)
{
    const struct slice *items = split->fields.items;
    size_t end = event + 1;

    while (end < split->fields.count &&
           !(slice_is_number(items[end]) && slice_is_number(items[end + 1]))) {
        end++;
    }
    if (end >= split->fields.count) {
        return 0;
    }
    row->percent = items[end + 1];
    if (split->by_commas && is_digits(row->percent) && is_digits(items[end + 2]) &&
        slice_length(items[end + 2]) == PERCENT_DECIMALS) {
        row->percent.end = items[end + 2].end;
    }
    row->is_whole = slice_length(row->percent) > PERCENT_DECIMALS + 1 &&
                    !isdigit((unsigned char)row->percent.end[-PERCENT_DECIMALS - 1]);
    if (end > event + 1 && slice_has(items[end - 1], '%')) {
        end--;
        end -= split->by_commas && end > event + 1 && !slice_has(items[end], '.') &&
               is_digits(items[end - 1]);
    }
    return end;
}

static bool has_open_slash(struct slice name)
{
    bool is_open = false;

    for (const char *character = name.start; character < name.end; character++) {
        is_open ^= *character == '/';
    }
    return is_open;
}

static bool take_names(const struct split *split, size_t first, size_t end, struct perf_row *row)
{
    const struct slice *items = split->fields.items;
    bool is_in_names = strlen(split->separator) == 1 && strchr(":-._=", *split->separator);
    size_t next = first + 1;

    row->event = items[first];
    while (next < end &&
           (has_open_slash(row->event) || (is_in_names && perf_is_event(items[next])))) {
        row->event.end = items[next++].end;
    }
    if (next < end) {
        row->cgroup = items[next++];
    }
    return next == end && perf_is_event(row->event);
}

/* It has no value. A group's first line goes on with the run time and the percentage. */
static bool take_metric(const struct slice *items, struct perf_row *row)
{
    row->is_metric_group = is_digits(items[1]) && slice_is_number(items[2]);
    if (row->is_metric_group) {
        row->percent = items[2];
    }
    row->is_metric = slice_length(items[0]) == 0 &&
                     (row->is_metric_group || slice_length(items[1]) + slice_length(items[2]) == 0);
    return row->is_metric;
}

static bool parse_with(const char *line, const char *separator, struct perf_row *row)
{
    struct split split = {.separator = separator, .by_commas = text_equals(separator, ",")};
    const struct slice *items = split.fields.items;

    *row = (struct perf_row){.time_ns = MISSING, .likeness = PERF_CERTAIN};
    fields_split_by(&split.fields, line, separator);
    size_t value = perf_take_scope(&split.fields, take_time(&split, row), row);
    if (value + 3 > split.fields.count) {
        return false;
    }
    size_t unit = take_value(&split, value, row);
    if (unit == value) {
        return take_metric(&items[value], row);
    }
    row->unit = items[unit];
    bool has_unit = slice_length(row->unit) > 0;
    size_t end = take_percentage(&split, unit + 1, row);
    if (end == 0) {
        /* As perf printed it before Linux 4.1. */
        end = unit + 2;
        row->likeness = perf_is_time(items[0]) ? PERF_CERTAIN : PERF_LIKELY;
        if (end != split.fields.count || has_unit) {
            return false;
        }
    } else if (has_unit && !slice_has(row->percent, '.') && !slice_has(row->percent, ',') &&
               !slice_equals(row->unit, "msec")) {
        row->likeness = PERF_LIKELY;
    }
    return (!has_unit || perf_is_event(row->unit)) && take_names(&split, unit + 1, end, row);
}

/* Any other separator shows on both sides of the run time. */
static bool parse_with_its_own(const char *line, struct perf_row *row)
{
    const char *digits = line + strcspn(line, DECIMAL_DIGITS);

    for (size_t tried = 0; *digits != '\0' && tried < MAX_FIELDS; tried++) {
        const char *after = digits + strspn(digits, DECIMAL_DIGITS);
        size_t length = strcspn(after, DECIMAL_DIGITS);
        char separator[FIELD_BYTES];
        if (length > 0 && length <= MAX_SEPARATOR_BYTES && (size_t)(digits - line) > length &&
            strncmp(digits - length, after, length) == 0 &&
            parse_with(line, slice_copy((struct slice){after, after + length}, separator), row) &&
            row->is_whole) {
            return true;
        }
        digits = after + length;
    }
    return false;
}

bool perf_parse_separated(const char *line, struct perf_row *row)
{
    static const char *const usual[] = {",", ";", "\t", "|"};

    line += strspn(line, " ");
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (strstr(line, usual[i]) && parse_with(line, usual[i], row)) {
            return true;
        }
    }
    return parse_with_its_own(line, row);
}
