#include "tools/import/cells.h"

#include "tools/import/fields.h"
#include "tools/support/memory.h"

#include <stdlib.h>
#include <string.h>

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

static char *cut_csv_cell(char *cell, char separator, bool honours_brackets, bool *is_cut_short)
{
    bool is_inside = *cell == '"';
    char *read = cell + is_inside;
    char *write = cell;
    int depth = 0;

    for (; *read && (is_inside || depth > 0 || *read != separator); read++) {
        if (is_inside && *read == '"' && read[1] != '"') {
            is_inside = false;
            continue;
        }
        if (honours_brackets && !is_inside) {
            depth += (strchr("(<", *read) != NULL) - (depth > 0 && strchr(")>", *read));
        }
        read += is_inside && *read == '"';
        *write++ = *read;
    }
    char *next = *read ? read + 1 : NULL;
    *write = '\0';
    *is_cut_short = is_inside || depth > 0;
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
