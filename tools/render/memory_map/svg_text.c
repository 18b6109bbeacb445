#include "tools/render/memory_map/svg_text.h"

#include "tools/support/text.h"

#include <string.h>

static void escape_line(const char *text, FILE *stream)
{
    for (; *text; text++) {
        if (*text == '&') {
            fputs("&amp;", stream);
        } else if (*text == '<') {
            fputs("&lt;", stream);
        } else if (*text == '>') {
            fputs("&gt;", stream);
        } else if (text_starts_with(text, "\uFFFE") || text_starts_with(text, "\uFFFF")) {
            /* XML has no way to write these. */
            fputc('?', stream);
            text += 2;
        } else {
            fputc(*text, stream);
        }
    }
}

void svg_escape(const char *text, FILE *stream)
{
    struct pool pool = {0};

    for (char *rest = pool_copy(&pool, text); rest;) {
        escape_line(text_as_plain(&pool, strsep(&rest, "\n")), stream);
        fputs(rest ? "\n" : "", stream);
    }
    pool_free(&pool);
}

static void finish_text(const char *attributes, const char *text, FILE *stream)
{
    fprintf(stream, "%s%s>", *attributes ? " " : "", attributes);
    svg_escape(text, stream);
    fputs("</text>\n", stream);
}

void svg_text(double x, double y, const char *attributes, const char *text, FILE *stream)
{
    fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\"", x, y);
    finish_text(attributes, text, stream);
}

void svg_turned_text(double x, double y, int degrees, const char *attributes, const char *text,
                     FILE *stream)
{
    fprintf(stream, "<text transform=\"translate(%.1f %.1f) rotate(%d)\"", x, y, -degrees);
    finish_text(attributes, text, stream);
}
