#include "tools/import/text/fields.h"

#include "tools/support/text.h"

#include <stdlib.h>

struct csv_field {
    /* At the separator, or at the end of the line. */
    const char *end;
    /* The line ends inside its quotes or brackets. */
    bool is_cut_short;
};

static struct csv_field find_csv_field(const char *text, const char *separator,
                                       bool honours_brackets)
{
    int depth = 0;

    /* "" closes the quotes and opens them again. */
    while (*text == '"') {
        const char *quote = strchr(text + 1, '"');
        if (!quote) {
            return (struct csv_field){strchr(text, '\0'), true};
        }
        text = quote + 1;
    }
    for (; *text && (depth > 0 || *text != *separator || !text_starts_with(text, separator));
         text++) {
        if (honours_brackets) {
            depth += (strchr("(<", *text) != NULL) - (depth > 0 && strchr(")>", *text));
        }
    }
    return (struct csv_field){text, depth > 0};
}

static void end_fields(struct fields *fields, const char *end)
{
    for (size_t i = fields->count; i < COUNT_OF(fields->items); i++) {
        fields->items[i] = (struct slice){end, end};
    }
}

void fields_split_words(struct fields *fields, const char *text)
{
    fields->count = 0;
    for (text += strspn(text, BLANKS); *text != '\0' && fields->count < MAX_FIELDS;
         text += strspn(text, BLANKS)) {
        const char *end = text + strcspn(text, BLANKS);
        fields->items[fields->count++] = (struct slice){text, end};
        text = end;
    }
    end_fields(fields, text);
}

static struct slice trimmed(const char *start, const char *end)
{
    while (start < end && strchr(BLANKS "\"", *start)) {
        start++;
    }
    while (start < end && strchr(BLANKS "\"", end[-1])) {
        end--;
    }
    return (struct slice){start, end};
}

void fields_split_by(struct fields *fields, const char *text, const char *separator)
{
    const char *end = text;

    fields->count = 0;
    while (fields->count < MAX_FIELDS) {
        end = find_csv_field(text, separator, false).end;
        fields->items[fields->count++] = trimmed(text, end);
        if (*end == '\0') {
            break;
        }
        text = end + strlen(separator);
    }
    end_fields(fields, end);
}

static void trim_end(char *text)
{
    for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]);) {
        text[--length] = '\0';
    }
}

/* Two spaces part the cells; one may be inside a cell. These return where the next one starts. */
static char *cut_aligned_cell(char *cell)
{
    char *gap = strstr(cell, "  ");

    if (gap) {
        *gap++ = '\0';
    }
    return gap;
}

static void remove_quotes(char *cell)
{
    bool is_inside = true;
    char *write = cell;

    for (const char *read = cell + 1; *read; read++) {
        if (is_inside && *read == '"' && read[1] != '"') {
            is_inside = false;
        } else {
            read += is_inside && *read == '"';
            *write++ = *read;
        }
    }
    *write = '\0';
}

static char *cut_csv_cell(char *cell, char separator, bool honours_brackets, bool *is_cut_short)
{
    struct csv_field field = find_csv_field(cell, (char[]){separator, '\0'}, honours_brackets);
    char *end = cell + (field.end - cell);
    char *next = *end ? end + 1 : NULL;

    *end = '\0';
    *is_cut_short = field.is_cut_short;
    if (*cell == '"') {
        remove_quotes(cell);
    }
    trim_end(cell);
    return next;
}

static bool split(struct cells *cells, const char *line, char separator, bool honours_brackets)
{
    bool is_cut_short = false;

    free(cells->buffer);
    cells->buffer = memory_or_die(strdup(line));
    cells->count = 0;
    if (separator == ' ') {
        trim_end(cells->buffer);
    }
    char *next = cells->buffer;
    while (next && cells->count < MAX_CELLS) {
        char *cell = next + strspn(next, separator == '\t' ? " " : BLANKS);
        cells->is_quoted[cells->count] = *cell == '"';
        cells->texts[cells->count++] = cell;
        next = separator == ' ' ? cut_aligned_cell(cell)
                                : cut_csv_cell(cell, separator, honours_brackets, &is_cut_short);
    }
    return !next && !is_cut_short;
}

bool cells_split(struct cells *cells, const char *line, char separator)
{
    return split(cells, line, separator, false);
}

bool cells_split_unquoted(struct cells *cells, const char *line, char separator)
{
    return split(cells, line, separator, true);
}
