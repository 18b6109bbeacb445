/* Writes JSON as it goes: a tree of a million rows would take a gigabyte and many seconds. */
#ifndef TOOLS_SUPPORT_JSON_STREAM_H
#define TOOLS_SUPPORT_JSON_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    JSON_STREAM_BUFFER_BYTES = 1 << 16
};

/* Zeroed is compact UTF-8, with reals that read back exactly. */
struct json_style {
    bool is_indented;
    bool is_ascii;
    /* It can stand inside an HTML <script> element. */
    bool is_for_script;
    /* No key needs escaping, which saves looking at each of their letters. */
    bool has_plain_keys;
    int significant_digits;
};

/* Set the file and the style, and zero the rest. Write errors are left in the file. */
struct json_stream {
    FILE *file;
    struct json_style style;
    /* A byte that is not UTF-8 was written as a question mark. */
    bool has_replaced_bytes;
    int depth;
    bool needs_comma;
    bool needs_line_break;
    /* A large document has millions of pieces, and a call of stdio for each would be slow. */
    size_t used;
    char buffer[JSON_STREAM_BUFFER_BYTES];
};

/* The key is NULL for an item of an array, and for the document itself. */
void json_begin_object(struct json_stream *json, const char *key);
void json_end_object(struct json_stream *json);
void json_begin_array(struct json_stream *json, const char *key);
void json_end_array(struct json_stream *json);

void json_put_null(struct json_stream *json, const char *key);
void json_put_bool(struct json_stream *json, const char *key, bool value);
void json_put_integer(struct json_stream *json, const char *key, int64_t value);
/* JSON has no infinity or NaN, so they become null. */
void json_put_real(struct json_stream *json, const char *key, double value);
/* Writes nothing for a NULL text. */
void json_put_text(struct json_stream *json, const char *key, const char *text);

/* Starts a new line before the next value or closing bracket, also in a compact style. */
void json_break_line(struct json_stream *json);
/* Adds the ending, such as a newline, and hands all that is buffered to the file. */
void json_finish(struct json_stream *json, const char *ending);

#endif
