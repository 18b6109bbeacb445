#include "tools/table/selection.h"

#include "tools/support/name_search.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

struct sorted_row {
    struct cell *cells;
    size_t position;
    size_t key;
    const struct column *column;
};

bool table_selection_is_set(const struct table_selection *selection)
{
    return selection->function || selection->sort || selection->top > 0 || selection->columns;
}

/* By its name, or by its heading in text, which lacks the unit. -1 if there is none. */
static int find_column(struct table *table, const char *name)
{
    static const char *const units[] = {"", "_ns", "_pct"};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        int position = table_find_column(
            table, pool_format(&table->pool, "%s%s", name + strspn(name, " ~"), units[i]));
        if (position >= 0 && !table->columns.items[position].hidden) {
            return position;
        }
    }
    return -1;
}

static enum selection_outcome refuse_column(struct table *table, const char *flag, const char *name)
{
    const char *names = NULL;

    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->columns.items[i].hidden) {
            names = text_join(&table->pool, names, table->columns.items[i].name);
        }
    }
    complain("%s: the table \"%s\" has no column \"%s\"; it has %s", flag, table->name, name,
             names);
    return SELECTION_HAS_BAD_COLUMN;
}

static bool keep_matching_rows(struct table *table, size_t column, const char *pattern)
{
    struct name_search search = {.pattern = pattern};
    size_t kept = 0;

    for (size_t i = 0; i < table->rows.count; i++) {
        struct cell *row = table->rows.items[i];
        if (row[column].state == CELL_VALUE && name_search_offer(&search, row[column].text)) {
            table->rows.items[kept++] = row;
        }
    }
    table->rows.count = kept;
    return name_search_check(&search, "--function", "function");
}

/* Amounts go largest first, and what names something goes in rising order. */
static int compare_values(const struct column *column, struct cell one, struct cell other)
{
    if (column_holds_text(column)) {
        return strverscmp(one.text, other.text);
    }
    if (column_holds_reals(column)) {
        return (one.real < other.real) - (one.real > other.real);
    }
    int rising = (one.number > other.number) - (one.number < other.number);
    return column->type == COLUMN_LABEL || column->type == COLUMN_ADDRESS ? rising : -rising;
}

static int compare_rows(const void *one_item, const void *other_item)
{
    const struct sorted_row *one = one_item;
    const struct sorted_row *other = other_item;
    struct cell one_cell = one->cells[one->key];
    struct cell other_cell = other->cells[one->key];
    int order = (other_cell.state == CELL_VALUE) - (one_cell.state == CELL_VALUE);

    if (order == 0 && one_cell.state == CELL_VALUE) {
        order = compare_values(one->column, one_cell, other_cell);
    }
    return order != 0 ? order
                      : (one->position > other->position) - (one->position < other->position);
}

static void sort_rows(struct table *table, size_t key)
{
    struct sorted_row *rows = memory_allocate(table->rows.count, sizeof *rows);

    for (size_t i = 0; i < table->rows.count; i++) {
        rows[i] = (struct sorted_row){table->rows.items[i], i, key, &table->columns.items[key]};
    }
    qsort(rows, table->rows.count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < table->rows.count; i++) {
        table->rows.items[i] = rows[i].cells;
    }
    free(rows);
}

static void keep_columns(struct table *table, const size_t *positions, size_t count)
{
    struct table narrow = {0};

    for (size_t i = 0; i < count; i++) {
        table_add_column(&narrow, table->columns.items[positions[i]],
                         table->traits.items[positions[i]]);
        narrow.traits.items[i].is_asked_for = true;
    }
    table->columns.count = table->traits.count = 0;
    for (size_t i = 0; i < count; i++) {
        table_add_column(table, narrow.columns.items[i], narrow.traits.items[i]);
    }
    table->first_event_column = count;
    table_free(&narrow);
    for (size_t row = 0; row < table->rows.count; row++) {
        struct cell *cells = pool_allocate(&table->pool, count, sizeof *cells);
        for (size_t i = 0; i < count; i++) {
            cells[i] = table->rows.items[row][positions[i]];
        }
        table->rows.items[row] = cells;
    }
}

/* Takes the longest name that the list begins with, since an event's may hold commas. */
static int take_column(struct table *table, char **list)
{
    char *name = pool_copy(&table->pool, *list);
    int position = find_column(table, name);

    for (char *comma; position < 0 && (comma = strrchr(name, ','));) {
        *comma = '\0';
        position = find_column(table, name);
    }
    if (position < 0) {
        refuse_column(table, "--columns", name);
    }
    *list = (*list)[strlen(name)] == ',' ? *list + strlen(name) + 1 : NULL;
    return position;
}

static bool choose_columns(struct table *table, const char *names)
{
    size_t *positions = pool_allocate(&table->pool, table->columns.count, sizeof *positions);
    bool *is_taken = pool_allocate(&table->pool, table->columns.count, sizeof *is_taken);
    size_t count = 0;

    for (char *rest = pool_copy(&table->pool, names); rest;) {
        int position = take_column(table, &rest);
        if (position < 0) {
            return false;
        }
        if (!is_taken[position]) {
            is_taken[position] = true;
            positions[count++] = (size_t)position;
        }
    }
    keep_columns(table, positions, count);
    return true;
}

enum selection_outcome table_select(struct table *table, const struct table_selection *selection)
{
    int function = table_find_column(table, "function");
    int key = selection->sort ? find_column(table, selection->sort) : 0;

    if (selection->function && function < 0) {
        return refuse_column(table, "--function", "function");
    }
    if (key < 0) {
        return refuse_column(table, "--sort", selection->sort);
    }
    if (selection->function && !keep_matching_rows(table, (size_t)function, selection->function)) {
        return SELECTION_MATCHES_NOTHING;
    }
    if (selection->sort) {
        sort_rows(table, (size_t)key);
    }
    if (selection->top > 0 && (size_t)selection->top < table->rows.count) {
        table->rows.count = (size_t)selection->top;
    }
    return !selection->columns || choose_columns(table, selection->columns)
               ? SELECTION_MADE
               : SELECTION_HAS_BAD_COLUMN;
}
