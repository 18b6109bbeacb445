#include "tools/analyze/row.h"

struct cell cell_in(struct row row, const char *column)
{
    int position = table_find_column(row.table, column);

    return position >= 0 ? row.cells[position] : (struct cell){0};
}

const char *text_in(struct row row, const char *column)
{
    struct cell cell = cell_in(row, column);

    return cell.state == CELL_VALUE ? cell.text : NULL;
}
