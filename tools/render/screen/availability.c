#include "tools/render/screen/availability.h"

#include "tools/support/text.h"
#include "tools/table/grid.h"

#include <stdlib.h>

static void print_available(const struct table *table, size_t why_not, const char *const *headings,
                            FILE *stream)
{
    struct grid grid = {0};

    for (size_t i = 0; i < table->rows.count; i++) {
        grid.row_count += table->rows.items[i][why_not].state != CELL_VALUE;
    }
    for (size_t column = 0; column < table->columns.count; column++) {
        const char **texts =
            headings[column] ? grid_add_column(&grid, headings[column], true) : NULL;
        for (size_t i = 0; texts && i < table->rows.count; i++) {
            const struct cell *row = table->rows.items[i];
            if (row[why_not].state != CELL_VALUE) {
                *texts++ = row[column].state == CELL_VALUE ? row[column].text : "";
            }
        }
    }
    grid_print(&grid, GRID_ANY_WIDTH, stream);
}

/* One paragraph for the row's reason, with this and the later rows that have it. */
static void print_refused(const struct table *table, size_t why_not, size_t first, FILE *stream)
{
    const char *reason = table->rows.items[first][why_not].text;
    char *names = NULL;
    size_t length = 0;
    FILE *list = memory_or_die(open_memstream(&names, &length));

    for (size_t i = first; i < table->rows.count; i++) {
        if (text_equals(table->rows.items[i][why_not].text, reason)) {
            fprintf(list, " %s", table->rows.items[i][0].text);
        }
    }
    fclose(list);
    fputs("\nNot available: ", stream);
    print_wrapped(reason, GRID_ANY_WIDTH, stream);
    fputc(' ', stream);
    print_wrapped(names, screen_width() - 1, stream);
    free(names);
}

void availability_print(const struct table *table, const char *const *headings, FILE *stream)
{
    size_t why_not = table_column(table, WHY_NOT_COLUMN);
    struct interner reasons = {0};
    size_t reason_count = 0;

    print_available(table, why_not, headings, stream);
    for (size_t i = 0; i < table->rows.count; i++) {
        if (table->rows.items[i][why_not].state != CELL_VALUE) {
            continue;
        }
        interner_add_text(&reasons, table->rows.items[i][why_not].text);
        if (interner_finish_key(&reasons) == reason_count) {
            reason_count++;
            print_refused(table, why_not, i, stream);
        }
    }
    interner_free(&reasons);
}
