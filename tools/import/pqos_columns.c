#include "tools/import/pqos_columns.h"

#include "tools/support/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *const counts[][2] = {
    {"MISSES", "LLC Misses"},
    {"REFERENCES", "LLC References"},
    {"MISS_READ", "LLC Misses Read"},
    {"MISS_WRITE", "LLC Misses Write"},
    {"REF_READ", "LLC References Read"},
    {"REF_WRITE", "LLC References Write"},
};

static const char *count_name(const char *heading)
{
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (strcasecmp(heading, counts[i][0]) == 0 || strcasecmp(heading, counts[i][1]) == 0) {
            return counts[i][0];
        }
    }
    return NULL;
}

bool pqos_is_count(const char *name)
{
    return count_name(name) != NULL;
}

static const char *scope_kind(const char *heading)
{
    static const char *const kinds[] = {"core", "pid", "socket", "channel"};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcasecmp(heading, kinds[i]) == 0) {
            return kinds[i];
        }
    }
    return NULL;
}

/* Returns whether only pqos would have it. */
static bool add_column(struct pqos_columns *columns, struct stretch heading, const char *line)
{
    char name[FIELD_BYTES];
    char *bracket = strchr(stretch_copy(heading, name), '[');
    struct pqos_column *column = &columns->items[columns->count++];

    *column = (struct pqos_column){.end = (size_t)(heading.end - line)};
    if (bracket) {
        *bracket++ = '\0';
        bracket[strcspn(bracket, "]")] = '\0';
        snprintf(column->unit, sizeof column->unit, "%.*s", PQOS_NAME_BYTES - 1, bracket);
    }
    snprintf(column->name, sizeof column->name, "%.*s", PQOS_NAME_BYTES - 1,
             pqos_is_count(name) ? count_name(name) : name);
    if (!columns->scope_kind && scope_kind(name)) {
        columns->scope_kind = scope_kind(name);
        columns->scope = columns->count - 1;
    }
    column->has_values = *name != '\0' && !scope_kind(name) && strcasecmp(name, "time") != 0 &&
                         strcasecmp(name, "rmid") != 0;
    return pqos_is_count(name) || text_starts_with(name, "I/O-") ||
           (bracket && (strcasecmp(name, "LLC") == 0 || strncasecmp(name, "MB", 2) == 0));
}

static void split(const char *separator, const char *line, struct fields *fields)
{
    if (separator) {
        fields_split_by(fields, line, separator);
    } else {
        fields_split_words(fields, line);
    }
}

static const char *separator_after_time(const char *line)
{
    static const char *const separators[] = {",", ";", "\t", "|"};
    const char *text = line + strspn(line, BLANKS "\"");

    if (strncasecmp(text, "time", strlen("time")) != 0) {
        return NULL;
    }
    text += strlen("time");
    text += strspn(text, "\" ");
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (*text == *separators[i]) {
            return separators[i];
        }
    }
    return NULL;
}

bool pqos_columns_parse(const char *line, struct pqos_columns *columns)
{
    struct fields headings;
    char first[FIELD_BYTES];
    bool is_pqos = false;

    columns->count = 0;
    columns->scope_kind = NULL;
    columns->separator = separator_after_time(line);
    split(columns->separator, line, &headings);
    if (!columns->separator && !scope_kind(stretch_copy(headings.items[0], first))) {
        return false;
    }
    for (size_t i = 0; i < headings.count && columns->count + 1 < MAX_FIELDS; i++) {
        struct stretch heading = headings.items[i];
        /* Some versions put blanks in place of the comma before MBL. */
        const char *blanks = memmem(heading.start, stretch_length(heading), "   MB", 5);
        if (blanks) {
            is_pqos |= add_column(columns, (struct stretch){heading.start, blanks}, line);
            heading.start = blanks + strspn(blanks, " ");
        }
        is_pqos |= add_column(columns, heading, line);
    }
    return is_pqos && columns->scope_kind;
}

/* In text, what was not monitored is left blank, and the rest end where their headings do. */
static bool align(const struct pqos_columns *columns, const char *line, struct fields *cells)
{
    struct fields words = *cells;
    size_t word = 0;

    for (size_t i = 0; i < columns->count; i++) {
        bool is_under =
            word < words.count && (size_t)(words.items[word].end - line) == columns->items[i].end;
        cells->items[i] = is_under ? words.items[word++] : (struct stretch){line, line};
    }
    return word == words.count && word > 1;
}

static bool is_value(struct stretch cell)
{
    cell.end -= stretch_length(cell) > 1 && cell.end[-1] == 'k';
    return stretch_length(cell) == 0 || stretch_is_number(cell) || stretch_equals(cell, "N/A");
}

bool pqos_columns_split(const struct pqos_columns *columns, const char *line, struct fields *cells)
{
    split(columns->separator, line, cells);
    while (cells->count > columns->count && stretch_length(cells->items[cells->count - 1]) == 0) {
        cells->count--;
    }
    if (cells->count != columns->count && (columns->separator || !align(columns, line, cells))) {
        return false;
    }
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i].has_values && !is_value(cells->items[i])) {
            return false;
        }
    }
    return stretch_is_made_of(cells->items[columns->scope], DECIMAL_DIGITS ",-xabcdef");
}
