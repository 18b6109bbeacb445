#include "tools/import/pqos/columns.h"

#include "tools/support/text.h"

#include <ctype.h>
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
static bool add_column(struct pqos_columns *columns, struct slice heading, const char *line)
{
    char name[FIELD_BYTES];
    char *bracket = strchr(slice_copy(heading, name), '[');
    struct pqos_column *column = &columns->items[columns->count++];

    *column = (struct pqos_column){.end = (size_t)(heading.end - line)};
    if (bracket) {
        *bracket++ = '\0';
        bracket[strcspn(bracket, "]")] = '\0';
        snprintf(column->unit, sizeof column->unit, "%.*s", PQOS_NAME_BYTES - 1, bracket);
    }
    snprintf(column->name, sizeof column->name, "%.*s", PQOS_NAME_BYTES - 1,
             pqos_is_count(name) ? count_name(name) : name);
    /* Beside a pid, the cores are only where it ran. */
    if (scope_kind(name) && (!columns->scope_kind || text_equals(scope_kind(name), "pid"))) {
        columns->scope_kind = scope_kind(name);
        columns->scope = columns->count - 1;
    }
    for (char *letter = column->name; *letter != '\0'; letter++) {
        *letter = (char)toupper((unsigned char)*letter);
    }
    bool is_its_own =
        pqos_is_count(name) || text_starts_with(name, "I/O-") ||
        (bracket && (text_equals(column->name, "LLC") || text_starts_with(column->name, "MB")));
    column->has_values = is_its_own || bracket || text_equals(column->name, "IPC");
    return is_its_own;
}

static void split(const char *separator, const char *line, struct fields *fields)
{
    if (separator) {
        fields_split_by(fields, line, separator);
    } else {
        fields_split_words(fields, line);
    }
}

/* CSV has the time as a column. */
static void find_separator(const char *line, struct pqos_columns *columns)
{
    static const char *const separators[] = {",", ";", "\t", "|"};
    struct fields headings;
    char heading[FIELD_BYTES];

    columns->separator = NULL;
    for (size_t i = 0; i < COUNT_OF(separators) && strcasestr(line, "time"); i++) {
        fields_split_by(&headings, line, separators[i]);
        for (size_t j = 0; j < headings.count; j++) {
            if (strcasecmp(slice_copy(headings.items[j], heading), "time") == 0) {
                columns->separator = separators[i];
                columns->time = j;
            }
        }
    }
}

bool pqos_columns_parse(const char *line, struct pqos_columns *columns)
{
    struct fields headings;
    char first[FIELD_BYTES];
    bool is_pqos = false;

    columns->count = 0;
    columns->scope_kind = NULL;
    find_separator(line, columns);
    split(columns->separator, line, &headings);
    if (!columns->separator && !scope_kind(slice_copy(headings.items[0], first))) {
        return false;
    }
    for (size_t i = 0; i < headings.count && columns->count + 1 < MAX_FIELDS; i++) {
        struct slice heading = headings.items[i];
        /* Some versions put blanks in place of the comma before MBL. */
        const char *blanks = memmem(heading.start, slice_length(heading), "   MB", 5);
        if (blanks) {
            is_pqos |= add_column(columns, (struct slice){heading.start, blanks}, line);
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
        cells->items[i] = is_under ? words.items[word++] : (struct slice){line, line};
    }
    return word == words.count && word > 1;
}

bool pqos_shows_its_end(struct slice cell)
{
    return slice_has(cell, '.') || slice_has(cell, ',') || slice_has(cell, 'k');
}

/* Text has no bare whole numbers, and a "k" after every count; a program's own table differs. */
static bool is_as_in_text(const struct pqos_column *column, struct slice cell)
{
    if (pqos_is_count(column->name)) {
        return cell.end[-1] == 'k';
    }
    return pqos_shows_its_end(cell) || text_starts_with(column->name, "I/O-");
}

static bool is_value(const struct pqos_columns *columns, size_t column, struct slice cell)
{
    if (slice_length(cell) == 0 || slice_equals(cell, "N/A")) {
        return true;
    }
    struct slice number = {cell.start, cell.end - (cell.end[-1] == 'k')};
    return slice_is_number(number) &&
           (columns->separator || is_as_in_text(&columns->items[column], cell));
}

static bool split_row(const struct pqos_columns *columns, const char *line, struct fields *cells)
{
    split(columns->separator, line, cells);
    while (cells->count > columns->count && slice_length(cells->items[cells->count - 1]) == 0) {
        cells->count--;
    }
    if (cells->count != columns->count && (columns->separator || !align(columns, line, cells))) {
        return false;
    }
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i].has_values && !is_value(columns, i, cells->items[i])) {
            return false;
        }
    }
    return slice_is_made_of(cells->items[columns->scope], DECIMAL_DIGITS ",-xabcdef");
}

/* A row of text is as wide as its header, so what comes before that is the program's output. */
bool pqos_columns_split(const struct pqos_columns *columns, const char *line, struct fields *cells)
{
    size_t width = columns->items[columns->count - 1].end;
    size_t length = strlen(line);

    if (split_row(columns, line, cells)) {
        return true;
    }
    const char *row = !columns->separator && length > width ? line + length - width : NULL;
    return row && split_row(columns, row, cells) &&
           cells->items[0].end == row + columns->items[0].end;
}
