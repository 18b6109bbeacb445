#include "tools/import/perf/row.h"

#include "tools/profile/profile.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

enum {
    /* A kernel worker's name has up to 63 bytes; its number follows. */
    MAX_THREAD_BYTES = 80,
};

size_t perf_no_value_length(const char *text)
{
    static const char *const words[] = {"<not counted>", "<not supported>"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_starts_with(text, words[i])) {
            return strlen(words[i]);
        }
    }
    return 0;
}

bool perf_is_time(struct slice field)
{
    return slice_length(field) > PERF_TIME_DECIMALS + 1 &&
           !isdigit((unsigned char)field.end[-10]) && slice_to_ns(field) != MISSING;
}

bool perf_is_unit(struct slice field)
{
    static const char *const units[] = {"msec", "ns", "us", "Joules", "MiB", "MB", "Bytes"};
    char copy[FIELD_BYTES];

    return text_find(units, COUNT_OF(units), slice_copy(field, copy)) >= 0;
}

bool perf_is_event(struct slice field)
{
    size_t length = slice_length(field);

    return length > 0 && length < FIELD_BYTES &&
           (isalnum((unsigned char)*field.start) || *field.start == '_') &&
           !slice_is_made_of(field, DECIMAL_DIGITS ".,%") && !slice_is_number(field);
}

static bool is_numbered(struct slice field, const char *prefix, const char *characters)
{
    size_t length = strlen(prefix);

    return slice_length(field) > length && text_starts_with(field.start, prefix) &&
           isdigit((unsigned char)field.start[length]) &&
           slice_is_made_of((struct slice){field.start + length, field.end}, characters);
}

static bool ends_with_tid(struct slice field)
{
    const char *dash = memrchr(field.start, '-', slice_length(field));

    return dash && slice_is_made_of((struct slice){dash + 1, field.end}, DECIMAL_DIGITS);
}

static bool starts_value(struct slice field)
{
    return slice_is_number(field) || perf_no_value_length(field.start) > 0;
}

size_t perf_take_scope(const struct fields *fields, size_t first, struct perf_row *row)
{
    const struct slice *items = fields->items;

    if (is_numbered(items[first], "CPU", DECIMAL_DIGITS)) {
        row->scope = items[first];
        return first + 1;
    }
    /* Such as S0-D0-C3 or S0-D0-L3-ID0, followed by how many CPUs it has. */
    if ((is_numbered(items[first], "S", DECIMAL_DIGITS "-CDILS") ||
         is_numbered(items[first], "N", DECIMAL_DIGITS)) &&
        slice_is_made_of(items[first + 1], DECIMAL_DIGITS)) {
        row->scope = items[first];
        return first + 2;
    }
    if (starts_value(items[first])) {
        return first;
    }
    /* A thread's name may have blanks and separators in it. */
    for (size_t last = first;
         last < fields->count && items[last].end - items[first].start <= MAX_THREAD_BYTES; last++) {
        if (ends_with_tid(items[last]) && starts_value(items[last + 1])) {
            row->scope = (struct slice){items[first].start, items[last].end};
            row->is_thread = true;
            return last + 1;
        }
    }
    return first;
}
