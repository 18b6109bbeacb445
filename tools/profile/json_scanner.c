#include "tools/profile/json_scanner.h"

#include "tools/support/memory.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 64 << 10,
    MAX_DEPTH = 100,
    /* No number of this many digits overflows. */
    MAX_PLAIN_DIGITS = 18,
};

static void fail(struct json_scanner *scanner, const char *error, size_t position)
{
    if (!scanner->error) {
        scanner->error = error;
        scanner->is_cut_short = position == scanner->end;
    }
}

/* Keeps the unread bytes, so that a value is always in one piece. False if no more came. */
static bool read_more(struct json_scanner *scanner)
{
    size_t kept = scanner->end - scanner->next;

    if (kept >= scanner->capacity / 2) {
        scanner->capacity = scanner->capacity ? 2 * scanner->capacity : CHUNK_BYTES;
        scanner->buffer = memory_or_die(realloc(scanner->buffer, scanner->capacity + 1));
    }
    memmove(scanner->buffer, scanner->buffer + scanner->next, kept);
    size_t got = fread(scanner->buffer + kept, 1, scanner->capacity - kept, scanner->stream);
    scanner->bytes_read += got;
    scanner->next = 0;
    scanner->end = kept + got;
    scanner->buffer[scanner->end] = '\0';
    return got > 0;
}

static char peek_past_blanks(struct json_scanner *scanner)
{
    for (; !scanner->error && (scanner->next < scanner->end || read_more(scanner));
         scanner->next++) {
        char letter = scanner->buffer[scanner->next];
        if (letter != ' ' && letter != '\t' && letter != '\r' && letter != '\n') {
            return letter;
        }
        scanner->lines_passed += letter == '\n';
    }
    return '\0';
}

/* The next byte that is no blank; NUL at the end, and after an error. */
static inline char peek(struct json_scanner *scanner)
{
    bool is_at_hand =
        !scanner->error && scanner->next < scanner->end && scanner->buffer[scanner->next] > ' ';

    if (is_at_hand) {
        return scanner->buffer[scanner->next];
    }
    return peek_past_blanks(scanner);
}

static inline bool take(struct json_scanner *scanner, char letter)
{
    bool is_there = peek(scanner) == letter;

    scanner->next += is_there;
    return is_there;
}

/* For the next `length` bytes. */
static struct scanned_value decode(struct json_scanner *scanner, size_t length, const char *error)
{
    json_t *value = json_loadb(scanner->buffer + scanner->next, length, JSON_DECODE_ANY, NULL);

    json_decref(scanner->decoded);
    scanner->decoded = value;
    if (!value) {
        fail(scanner, error, scanner->next + length);
        return (struct scanned_value){0};
    }
    scanner->next += length;
    if (json_is_string(value)) {
        return (struct scanned_value){SCANNED_STRING, .string = json_string_value(value)};
    }
    if (json_is_integer(value)) {
        return (struct scanned_value){SCANNED_INTEGER, .integer = json_integer_value(value)};
    }
    return (struct scanned_value){SCANNED_REAL, .real = json_real_value(value)};
}

/* Up to the closing quote, or to the control character or the end that comes first. */
static inline size_t measure_string(const char *start, bool *is_plain)
{
    const unsigned char *next = (const unsigned char *)start + 1;

    while (*next >= ' ' && *next <= '~' && *next != '"' && *next != '\\') {
        next++;
    }
    *is_plain = *next == '"';
    while (*next >= ' ' && *next != '"') {
        next += *next == '\\' && next[1] >= ' ' ? 2 : 1;
    }
    return (size_t)((const char *)next - start);
}

static struct scanned_value scan_string(struct json_scanner *scanner)
{
    bool is_plain = false;
    size_t length = 0;

    do {
        length = measure_string(scanner->buffer + scanner->next, &is_plain);
    } while (scanner->next + length == scanner->end && read_more(scanner));

    char *start = scanner->buffer + scanner->next;
    if (start[length] != '"') {
        fail(scanner, "a text has no closing quote", scanner->next + length);
        return (struct scanned_value){0};
    }
    if (!is_plain) {
        return decode(scanner, length + 1, "a text has a bad escape, or is not UTF-8");
    }
    start[length] = '\0';
    scanner->next += length + 1;
    return (struct scanned_value){SCANNED_STRING, .string = start + 1};
}

static inline bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline size_t measure_word(const char *start)
{
    const char *next = start;

    while (is_digit(*next) || (*next >= 'a' && *next <= 'z') || *next == '-' || *next == '+' ||
           *next == '.' || *next == 'E') {
        next++;
    }
    return (size_t)(next - start);
}

static bool read_plain_integer(const char *word, size_t length, int64_t *integer)
{
    int64_t sum = 0;

    if (length == 0 || length > MAX_PLAIN_DIGITS || (word[0] == '0' && length > 1)) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        if (!is_digit(word[i])) {
            return false;
        }
        sum = 10 * sum + (word[i] - '0');
    }
    *integer = sum;
    return true;
}

static inline bool is_word(const char *word, size_t length, const char *wanted)
{
    return length == strlen(wanted) && memcmp(word, wanted, strlen(wanted)) == 0;
}

/* A value without quotes or brackets. */
static struct scanned_value scan_word(struct json_scanner *scanner)
{
    struct scanned_value value = {.type = SCANNED_INTEGER};
    size_t length = 0;

    do {
        length = measure_word(scanner->buffer + scanner->next);
    } while (scanner->next + length == scanner->end && read_more(scanner));

    const char *word = scanner->buffer + scanner->next;
    if (is_word(word, length, "true") || is_word(word, length, "false")) {
        value = (struct scanned_value){SCANNED_BOOLEAN, .boolean = word[0] == 't'};
    } else if (is_word(word, length, "null")) {
        value.type = SCANNED_NULL;
    } else if (!read_plain_integer(word, length, &value.integer)) {
        return decode(scanner, length,
                      is_digit(word[0]) || word[0] == '-' ? "a number is malformed or too large"
                                                          : "expected a value");
    }
    scanner->next += length;
    return value;
}

struct scanned_value json_scan_value(struct json_scanner *scanner)
{
    if (scanner->is_after_key && !take(scanner, ':')) {
        fail(scanner, "expected ':'", scanner->next);
    }
    char first = peek(scanner);
    scanner->is_after_key = false;
    scanner->is_after_opening = first == '[' || first == '{';
    if (scanner->error) {
        return (struct scanned_value){0};
    }
    if (scanner->is_after_opening) {
        scanner->next++;
        return (struct scanned_value){.type = first == '[' ? SCANNED_ARRAY : SCANNED_OBJECT};
    }
    return first == '"' ? scan_string(scanner) : scan_word(scanner);
}

static inline bool has_more(struct json_scanner *scanner, char closing, const char *error)
{
    bool is_first = scanner->is_after_opening;

    scanner->is_after_opening = false;
    if (take(scanner, closing)) {
        return false;
    }
    if (!is_first && !take(scanner, ',')) {
        fail(scanner, error, scanner->next);
    }
    return !scanner->error;
}

bool json_scan_element(struct json_scanner *scanner)
{
    return has_more(scanner, ']', "expected ',' or ']'");
}

const char *json_scan_key(struct json_scanner *scanner)
{
    if (!has_more(scanner, '}', "expected ',' or '}'")) {
        return NULL;
    }
    if (peek(scanner) != '"') {
        fail(scanner, "expected a key in quotes", scanner->next);
        return NULL;
    }
    scanner->is_after_key = true;
    struct scanned_value key = scan_string(scanner);
    return key.type == SCANNED_STRING ? key.string : NULL;
}

static void skip_nested(struct json_scanner *scanner, enum scanned_type type, int depth)
{
    if (depth > MAX_DEPTH) {
        fail(scanner, "values are nested over 100 deep", SIZE_MAX);
    }
    while (type == SCANNED_ARRAY ? json_scan_element(scanner)
                                 : type == SCANNED_OBJECT && json_scan_key(scanner)) {
        skip_nested(scanner, json_scan_value(scanner).type, depth + 1);
    }
}

void json_scan_skip(struct json_scanner *scanner, struct scanned_value value)
{
    skip_nested(scanner, value.type, 0);
}

void json_scan_finish(struct json_scanner *scanner)
{
    peek(scanner);
    if (scanner->next < scanner->end) {
        fail(scanner, "there is more after its end", scanner->next);
    }
    json_decref(scanner->decoded);
    free(scanner->buffer);
    scanner->decoded = NULL;
    scanner->buffer = NULL;
}
