#include "tools/support/json_stream.h"

#include "preload/support/plain_text.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    INDENT_WIDTH = 2,
    MAX_NUMBER_BYTES = 32,
    MAX_PLAIN_KEY_BYTES = 64,
    /*
     * Room is checked once for each value, bracket, level of indentation and character of a string.
     * This is more than can be written between two checks.
     */
    SPARE_BYTES = 128,
    FULL_BYTES = JSON_STREAM_BUFFER_BYTES - SPARE_BYTES,
};

static void flush(struct json_stream *json)
{
    fwrite(json->buffer, 1, json->used, json->file);
    json->used = 0;
}

static void make_room(struct json_stream *json)
{
    if (json->used >= FULL_BYTES) {
        flush(json);
    }
}

static void put_byte(struct json_stream *json, char byte)
{
    json->buffer[json->used++] = byte;
}

static void put_piece(struct json_stream *json, const char *bytes, size_t count)
{
    memcpy(json->buffer + json->used, bytes, count);
    json->used += count;
}

static void put_code_unit(struct json_stream *json, unsigned unit)
{
    json->used += (size_t)snprintf(json->buffer + json->used, sizeof "\\uFFFF", "\\u%04X", unit);
}

/* Writes the text's first character, and returns its length. */
__attribute__((noinline)) static size_t put_character(struct json_stream *json, const char *text)
{
    static const char escaped[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    const char *special = strchr(escaped, *text);
    unsigned code = 0;
    size_t length = plain_text_character(text, &code);
    /* Only "</" can end a script element, and only "<!" can keep it from ending. */
    bool is_markup = json->style.is_for_script && code == '<' && (text[1] == '/' || text[1] == '!');

    if (length == 0) {
        json->has_replaced_bytes = true;
        put_byte(json, '?');
        return 1;
    }
    if (special) {
        put_piece(json, (char[]){'\\', letters[special - escaped]}, 2);
    } else if (json->style.is_ascii && code > 0xffff) {
        put_code_unit(json, 0xd800 | (code - 0x10000) >> 10);
        put_code_unit(json, 0xdc00 | (code & 0x3ff));
    } else if (code < ' ' || is_markup || (json->style.is_ascii && code > 0x7f)) {
        put_code_unit(json, code);
    } else {
        put_piece(json, text, length);
    }
    return length;
}

static bool is_plain(unsigned char byte)
{
    return (byte >= ']' && byte <= '~') ||
           (byte >= ' ' && byte <= '[' && byte != '"' && byte != '<');
}

static inline void put_string(struct json_stream *json, const char *text)
{
    put_byte(json, '"');
    for (;;) {
        char *next = json->buffer + json->used;
        while (is_plain((unsigned char)*text) && next < json->buffer + FULL_BYTES) {
            *next++ = *text++;
        }
        json->used = (size_t)(next - json->buffer);
        if (*text == '\0') {
            break;
        }
        make_room(json);
        text += put_character(json, text);
    }
    put_byte(json, '"');
}

__attribute__((noinline)) static void start_line(struct json_stream *json)
{
    json->needs_line_break = false;
    put_byte(json, '\n');
    for (int level = 0; json->style.is_indented && level < json->depth; level++) {
        make_room(json);
        put_piece(json, "  ", INDENT_WIDTH);
    }
}

static inline void put_key(struct json_stream *json, const char *key)
{
    size_t length = strlen(key);

    if (json->style.has_plain_keys && length <= MAX_PLAIN_KEY_BYTES) {
        put_byte(json, '"');
        put_piece(json, key, length);
        put_byte(json, '"');
    } else {
        put_string(json, key);
    }
    put_piece(json, ": ", 2);
    json->used -= !json->style.is_indented;
}

static inline void begin_value(struct json_stream *json, const char *key)
{
    make_room(json);
    if (json->needs_comma) {
        put_byte(json, ',');
    }
    json->needs_comma = true;
    if (json->needs_line_break || (json->style.is_indented && json->depth > 0)) {
        start_line(json);
    }
    if (key) {
        put_key(json, key);
    }
}

static void open_bracket(struct json_stream *json, const char *key, char bracket)
{
    begin_value(json, key);
    put_byte(json, bracket);
    json->depth++;
    json->needs_comma = false;
}

static void close_bracket(struct json_stream *json, char bracket)
{
    make_room(json);
    json->depth--;
    if (json->needs_line_break || (json->style.is_indented && json->needs_comma)) {
        start_line(json);
    }
    put_byte(json, bracket);
    json->needs_comma = true;
}

void json_begin_object(struct json_stream *json, const char *key)
{
    open_bracket(json, key, '{');
}

void json_end_object(struct json_stream *json)
{
    close_bracket(json, '}');
}

void json_begin_array(struct json_stream *json, const char *key)
{
    open_bracket(json, key, '[');
}

void json_end_array(struct json_stream *json)
{
    close_bracket(json, ']');
}

static void put_word(struct json_stream *json, const char *key, const char *word)
{
    begin_value(json, key);
    put_piece(json, word, strlen(word));
}

void json_put_null(struct json_stream *json, const char *key)
{
    put_word(json, key, "null");
}

void json_put_bool(struct json_stream *json, const char *key, bool value)
{
    put_word(json, key, value ? "true" : "false");
}

void json_put_integer(struct json_stream *json, const char *key, int64_t value)
{
    char digits[2 * MAX_NUMBER_BYTES];
    char *end = digits + MAX_NUMBER_BYTES;
    char *first = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0) {
        *--first = '-';
    }
    begin_value(json, key);
    /* A copy of a fixed size needs no call, and numbers are most of a profile. */
    memcpy(json->buffer + json->used, first, MAX_NUMBER_BYTES);
    json->used += (size_t)(end - first);
}

void json_put_real(struct json_stream *json, const char *key, double value)
{
    int digits = json->style.significant_digits;
    char text[MAX_NUMBER_BYTES];

    if (!isfinite(value)) {
        json_put_null(json, key);
        return;
    }
    snprintf(text, sizeof text, "%.*g", digits > 0 ? digits : DBL_DECIMAL_DIG, value);
    put_word(json, key, text);
    /* Without a point or an exponent it would be read back as an integer. */
    if (!strpbrk(text, ".e")) {
        put_piece(json, ".0", 2);
    }
}

void json_put_text(struct json_stream *json, const char *key, const char *text)
{
    if (text) {
        begin_value(json, key);
        put_string(json, text);
    }
}

void json_break_line(struct json_stream *json)
{
    json->needs_line_break = true;
}

void json_finish(struct json_stream *json, const char *ending)
{
    flush(json);
    fputs(ending, json->file);
}
