/* Steps through a text. Each function moves on only if it matches. Inline, as logs are huge. */
#ifndef TOOLS_IMPORT_CRAY_SCAN_H
#define TOOLS_IMPORT_CRAY_SCAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Part of a line. */
struct scan {
    const char *next;
    const char *end;
};

static inline size_t scan_length(struct scan scan)
{
    return (size_t)(scan.end - scan.next);
}

static inline bool scan_is_done(const struct scan *scan)
{
    return scan->next == scan->end;
}

static inline bool scan_is_at_digit(const struct scan *scan)
{
    return !scan_is_done(scan) && *scan->next >= '0' && *scan->next <= '9';
}

__attribute__((always_inline)) static inline bool scan_text(struct scan *scan, const char *text)
{
    size_t length = strlen(text);
    bool matches = scan_length(*scan) >= length && memcmp(scan->next, text, length) == 0;

    scan->next += matches ? length : 0;
    return matches;
}

static inline void scan_blanks(struct scan *scan)
{
    while (scan_text(scan, "    ")) {
    }
    while (!scan_is_done(scan) && (*scan->next == ' ' || *scan->next == '\t')) {
        scan->next++;
    }
}

/* Moves behind the text's first occurrence. */
static inline bool scan_past(struct scan *scan, const char *text)
{
    const char *found = memmem(scan->next, scan_length(*scan), text, strlen(text));

    scan->next = found ? found + strlen(text) : scan->next;
    return found != NULL;
}

/* At most 18 digits, so that it cannot overflow. */
static inline bool scan_number(struct scan *scan, int64_t *number)
{
    struct scan rest = *scan;
    uint64_t value = 0;

    while (scan_is_at_digit(&rest)) {
        value = value * 10 + (uint64_t)(*rest.next++ - '0');
    }
    if (rest.next == scan->next || rest.next - scan->next > 18) {
        return false;
    }
    *number = (int64_t)value;
    *scan = rest;
    return true;
}

static inline bool scan_address(struct scan *scan, int64_t *address)
{
    /* One more than the digit's value. */
    static const unsigned char digits[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['a'] = 11,
        12,        13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
    };
    struct scan rest = *scan;
    uint64_t value = 0;

    scan_text(&rest, "0x");
    const char *first = rest.next;
    while (!scan_is_done(&rest) && digits[(unsigned char)*rest.next]) {
        value = value << 4 | (digits[(unsigned char)*rest.next++] - 1U);
    }
    if (rest.next == first || rest.next - first > 16 || value > INT64_MAX) {
        return false;
    }
    *address = (int64_t)value;
    *scan = rest;
    return true;
}

#endif
