#include "tools/source/source_text.h"

#include "preload/support/plain_text.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define ELLIPSIS ".."

enum {
    TAB_WIDTH = 8,
    MAX_LINE_BYTES = 500,
    MAX_CHARACTER_BYTES = 4,
};

/*
 * To C's preprocessor and to Python, a carriage return alone ends a line. gfortran skips it, unless
 * the file goes through the preprocessor, which a capital letter in its extension asks for.
 */
static bool is_plain_fortran(const char *name)
{
    static const char *const extensions[] = {".f", ".for", ".ftn", ".f90", ".f95", ".f03", ".f08"};

    return text_find(extensions, COUNT_OF(extensions), strrchr(name, '.')) >= 0;
}

struct source_text source_text_of(struct file_content content, const char *name)
{
    struct source_text text = {.content = content};
    bool ends_at_return = !is_plain_fortran(name);
    size_t first = strlen(BYTE_ORDER_MARK);
    bool is_start = true;

    if (content.length < first || memcmp(content.bytes, BYTE_ORDER_MARK, first) != 0) {
        first = 0;
    }
    for (size_t i = first; i < content.length; i++) {
        if (is_start) {
            *LIST_PUSH(text.starts) = (unsigned)i;
        }
        bool is_lone_return =
            content.bytes[i] == '\r' && i + 1 < content.length && content.bytes[i + 1] != '\n';
        is_start = content.bytes[i] == '\n' || (ends_at_return && is_lone_return);
    }
    return text;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static const char *with_blanks_for_tabs(struct pool *pool, const char *line)
{
    char *wide = pool_allocate(pool, (strchr(line, '\t') ? TAB_WIDTH : 1) * strlen(line) + 1, 1);
    size_t column = 0;

    for (char *end = wide; *line; line++) {
        size_t count = *line == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
        memset(end, *line == '\t' ? ' ' : *line, count);
        end += count;
        column += continues_character(*line) ? 0 : count;
    }
    return wide;
}

const char *source_text_line(const struct source_text *text, size_t position, struct pool *pool)
{
    const char *next = text->content.bytes + text->starts.items[position];
    const char *end =
        text->content.bytes + (position + 1 < text->starts.count ? text->starts.items[position + 1]
                                                                 : text->content.length);
    char line[MAX_LINE_BYTES + MAX_CHARACTER_BYTES + sizeof ELLIPSIS];
    size_t length = 0;

    while (end > next && end[-1] && strchr(" \t\n\r\f", end[-1])) {
        end--;
    }
    /* A long line is cut between characters. */
    for (; next < end &&
           length < MAX_LINE_BYTES + (continues_character(*next) ? MAX_CHARACTER_BYTES : 0);
         next++) {
        line[length++] = (char)(*next ? *next : '?');
    }
    stpcpy(line + length, next < end ? ELLIPSIS : "");
    plain_text_clean(line, "\t");
    return with_blanks_for_tabs(pool, line);
}

void source_text_free(struct source_text *text)
{
    free(text->content.bytes);
    free(text->starts.items);
    *text = (struct source_text){0};
}
