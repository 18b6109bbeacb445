/*
 * Reads JSON from a stream, one value at a time. Jansson can only make a tree of a whole document,
 * which takes eight times the file's size; here it decodes just the values that are not plain.
 * After the first error, every call finds nothing.
 */
#ifndef TOOLS_PROFILE_JSON_SCANNER_H
#define TOOLS_PROFILE_JSON_SCANNER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum scanned_type {
    SCANNED_NOTHING,
    SCANNED_NULL,
    SCANNED_BOOLEAN,
    SCANNED_INTEGER,
    SCANNED_REAL,
    SCANNED_STRING,
    /* Only the opening bracket has been read. */
    SCANNED_ARRAY,
    SCANNED_OBJECT,
};

struct scanned_value {
    enum scanned_type type;
    union {
        bool boolean;
        int64_t integer;
        double real;
        /* Valid until the next call. */
        const char *string;
    };
};

/* Set the stream, and zero the rest. */
struct json_scanner {
    FILE *stream;
    /* What is wrong, such as "expected a value", or NULL. */
    const char *error;
    /* The stream ended, or could not be read, at the error. */
    bool is_cut_short;
    size_t lines_passed;
    size_t bytes_read;
    /* The bytes from `next` to `end` are unread, and followed by a NUL. */
    char *buffer;
    size_t capacity;
    size_t next;
    size_t end;
    bool is_after_key;
    bool is_after_opening;
    struct json_t *decoded;
};

struct scanned_value json_scan_value(struct json_scanner *scanner);
/* In an array: whether a value comes next. If not, the array has been read. */
bool json_scan_element(struct json_scanner *scanner);
/* The same in an object, with the value's key or NULL. It is valid until the next call. */
const char *json_scan_key(struct json_scanner *scanner);
/* Passes over the rest of a value that has just been scanned. */
void json_scan_skip(struct json_scanner *scanner, struct scanned_value value);
/* Checks that nothing follows, and frees the scanner's memory. */
void json_scan_finish(struct json_scanner *scanner);

#endif
