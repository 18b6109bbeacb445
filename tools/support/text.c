#include "tools/support/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool text_equals(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

int text_find(const char *const *names, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equals(names[i], text)) {
            return (int)i;
        }
    }
    return -1;
}

bool text_contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

/* The length of the character that begins here, or 0 if it is malformed. */
static size_t character_bytes(const unsigned char *bytes)
{
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = 0;

    while (length < 5 && (bytes[0] << length & 0x80)) {
        length++;
    }
    if (length == 0) {
        return 1;
    }
    if (length == 1 || length > 4) {
        return 0;
    }
    unsigned code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

char *text_as_utf8(struct pool *pool, const char *text)
{
    char *copy = pool_copy(pool, text);

    for (char *next = copy; next && *next;) {
        size_t length = character_bytes((const unsigned char *)next);
        if (length == 0) {
            *next = '?';
        }
        next += length;
    }
    return copy;
}

bool complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("profshim: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

bool text_has_control_characters(const char *text)
{
    for (; text && *text; text++) {
        if (iscntrl((unsigned char)*text)) {
            return true;
        }
    }
    return false;
}

const char *text_join(struct pool *pool, const char *list, const char *item)
{
    return list ? pool_format(pool, "%s, %s", list, item) : item;
}

void text_replace_control_characters(char *text)
{
    for (; *text; text++) {
        *text = iscntrl((unsigned char)*text) ? (char)'?' : *text;
    }
}
