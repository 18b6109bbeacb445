#include "tools/support/text.h"

#include "preload/support/plain_text.h"
#include "preload/support/secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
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

bool text_matches(const char *text, const char *pattern)
{
    return text && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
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

char *text_as_utf8(struct pool *pool, const char *text)
{
    char *copy = pool_copy(pool, text);

    for (char *next = copy; next && *next;) {
        unsigned code = 0;
        size_t length = plain_text_character(next, &code);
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
    char *message = memory_format(format, arguments);
    va_end(arguments);
    text_replace_control_characters(message);
    fprintf(stderr, "profshim: %s\n", message);
    free(message);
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
    plain_text_clean(text, "");
}

const char *text_without_secrets(struct pool *pool, const char *line)
{
    if (!line) {
        return NULL;
    }
    size_t capacity = secrets_capacity_for(strlen(line));
    char *copy = pool_allocate(pool, capacity, 1);

    secrets_hide_in_line(line, copy, capacity);
    return copy;
}

char *text_as_plain(struct pool *pool, const char *text)
{
    char *copy = pool_copy(pool, text);

    text_replace_control_characters(copy);
    return copy;
}
