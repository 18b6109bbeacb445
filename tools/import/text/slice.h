/* Parts of a text, which point into it and leave it as it is. */
#ifndef TOOLS_IMPORT_TEXT_SLICE_H
#define TOOLS_IMPORT_TEXT_SLICE_H

#include "tools/import/text/numbers.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define BLANKS " \t"

enum {
    FIELD_BYTES = 512
};

/* Zeroed is empty. */
struct slice {
    const char *start;
    const char *end;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, text + strlen(text)};
}

static inline size_t slice_length(struct slice slice)
{
    return (size_t)(slice.end - slice.start);
}

bool slice_equals(struct slice slice, const char *text);
bool slice_has(struct slice slice, char character);
/* False if it is empty. */
bool slice_is_made_of(struct slice slice, const char *characters);
/* Returns the copy, which is empty if it would not fit. */
char *slice_copy(struct slice slice, char copy[FIELD_BYTES]);
bool slice_is_number(struct slice slice);
/* For a number that is never grouped, so that a dot or a comma is its decimal mark. */
bool slice_to_real(struct slice slice, double *value);
/* The same, exactly, from seconds. Missing if it is no such number. */
int64_t slice_to_ns(struct slice seconds);

/*
 * The rest step through a slice: each moves its start on, but only if it matches. They are inline
 * because logs can be huge.
 */

static inline bool scan_is_done(const struct slice *scan)
{
    return scan->start == scan->end;
}

static inline bool scan_is_at_digit(const struct slice *scan)
{
    return !scan_is_done(scan) && *scan->start >= '0' && *scan->start <= '9';
}

__attribute__((always_inline)) static inline bool scan_text(struct slice *scan, const char *text)
{
    size_t length = strlen(text);
    bool matches = slice_length(*scan) >= length && memcmp(scan->start, text, length) == 0;

    scan->start += matches ? length : 0;
    return matches;
}

static inline void scan_blanks(struct slice *scan)
{
    while (scan_text(scan, "    ")) {
    }
    while (!scan_is_done(scan) && (*scan->start == ' ' || *scan->start == '\t')) {
        scan->start++;
    }
}

/* Moves behind the text's first occurrence. */
static inline bool scan_past(struct slice *scan, const char *text)
{
    const char *found = memmem(scan->start, slice_length(*scan), text, strlen(text));

    scan->start = found ? found + strlen(text) : scan->start;
    return found != NULL;
}

/* At most 18 digits, so that it cannot overflow. */
static inline bool scan_number(struct slice *scan, int64_t *number)
{
    struct slice rest = *scan;
    uint64_t value = 0;

    while (scan_is_at_digit(&rest)) {
        value = value * 10 + (uint64_t)(*rest.start++ - '0');
    }
    if (rest.start == scan->start || rest.start - scan->start > 18) {
        return false;
    }
    *number = (int64_t)value;
    *scan = rest;
    return true;
}

static inline bool scan_address(struct slice *scan, int64_t *address)
{
    /* One more than the digit's value. */
    static const unsigned char digits[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['a'] = 11,
        12,        13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
    };
    struct slice rest = *scan;
    uint64_t value = 0;

    scan_text(&rest, "0x");
    const char *first = rest.start;
    while (!scan_is_done(&rest) && digits[(unsigned char)*rest.start]) {
        value = value << 4 | (digits[(unsigned char)*rest.start++] - 1U);
    }
    if (rest.start == first || rest.start - first > 16 || value > INT64_MAX) {
        return false;
    }
    *address = (int64_t)value;
    *scan = rest;
    return true;
}

#endif
