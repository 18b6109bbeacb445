#include "tools/table/markup.h"

#include "preload/support/plain_text.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Writes the character that begins at `next` in the text. */
typedef void character_writer(const char *text, const char *next, unsigned code, FILE *stream);

static const char *escape(struct pool *pool, const char *text, character_writer *write)
{
    char *escaped = NULL;
    size_t bytes = 0;
    FILE *stream = memory_or_die(open_memstream(&escaped, &bytes));

    text = text_as_plain(pool, text);
    for (const char *next = text; *next;) {
        unsigned code = 0;
        size_t length = plain_text_character(next, &code);
        write(text, next, code, stream);
        next += length;
    }
    fclose(stream);
    return pool_adopt(pool, memory_or_die(escaped));
}

/* GitHub makes links of addresses. */
static bool may_make_link(const char *text, const char *next)
{
    bool is_after_www = next - text >= 3 && strncasecmp(next - 3, "www", 3) == 0;

    return (*next == '.' && is_after_www) || (*next == ':' && next[1] == '/');
}

static void write_markdown(const char *text, const char *next, unsigned code, FILE *stream)
{
    bool is_in_word =
        next > text && isalnum((unsigned char)next[-1]) && isalnum((unsigned char)next[1]);

    if (strchr("<>&", *next)) {
        fputs(*next == '&' ? "&amp;" : (*next == '<' ? "&lt;" : "&gt;"), stream);
        return;
    }
    if (strchr("\\`*[]|~$", *next) || (*next == '_' && !is_in_word) || may_make_link(text, next)) {
        fputc('\\', stream);
    }
    fwrite(next, 1, plain_text_character(next, &code), stream);
}

const char *markup_for_markdown(struct pool *pool, const char *text)
{
    return escape(pool, text, write_markdown);
}

static void write_latex(const char *text, const char *next, unsigned code, FILE *stream)
{
    static const char *const commands[] = {
        ['\\'] = "\\textbackslash{}", ['~'] = "\\textasciitilde{}", ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",       ['>'] = "\\textgreater{}",    ['|'] = "\\textbar{}",
        ['"'] = "\\texttt{\"}",       ['`'] = "\\textasciigrave{}",
    };

    if (code > 0x7f) {
        fprintf(stream, "{[}U+%04X]", code);
    } else if (code < COUNT_OF(commands) && commands[code]) {
        fputs(commands[code], stream);
    } else if (strchr("#$%&_{}", *next)) {
        fprintf(stream, "\\%c", *next);
    } else if (next == text && strchr("[*", *next)) {
        /* Or it would belong to the \\ that ends the row before. */
        fprintf(stream, "{%c}", *next);
    } else {
        /* Two dashes or two quotes would become one character. */
        fprintf(stream, "%c%s", *next, strchr("-'", *next) && next[1] == *next ? "{}" : "");
    }
}

const char *markup_for_latex(struct pool *pool, const char *text)
{
    return escape(pool, text, write_latex);
}
