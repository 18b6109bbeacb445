#include "tools/table/table.h"

#include "tools/support/text.h"

#include <stdlib.h>

struct ranked_row {
    int64_t weight;
    size_t position;
    struct cell *cells;
};

struct cell cell_text(const char *text)
{
    return (struct cell){.state = text ? CELL_VALUE : CELL_EMPTY, .text = text};
}

struct cell cell_label(int64_t number)
{
    return (struct cell){.state = number == MISSING ? CELL_EMPTY : CELL_VALUE, .number = number};
}

struct cell cell_measured(int64_t number)
{
    return (struct cell){.state = number == MISSING ? CELL_UNKNOWN : CELL_VALUE, .number = number};
}

struct cell cell_real(double real)
{
    return (struct cell){.state = CELL_VALUE, .real = real};
}

int64_t cell_number(struct cell cell)
{
    return cell.state == CELL_VALUE ? cell.number : 0;
}

int64_t cell_amount(struct cell cell)
{
    return cell.state == CELL_VALUE ? cell.number : MISSING;
}

struct cell cell_mean(struct cell total, struct cell count)
{
    if (total.state == CELL_UNKNOWN || count.state == CELL_UNKNOWN) {
        return cell_measured(MISSING);
    }
    return cell_number(count) > 0 ? cell_measured(cell_number(total) / count.number)
                                  : (struct cell){0};
}

bool column_holds_text(const struct column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_FILE;
}

bool column_holds_reals(const struct column *column)
{
    return column->type == COLUMN_PERCENT || column->type == COLUMN_RATIO ||
           column->type == COLUMN_GPU_METRIC || column->type == COLUMN_METRIC ||
           column->type == COLUMN_AMOUNT;
}

static void merge_values(const struct column *column, struct cell *sum, struct cell cell)
{
    if (column->merge == MERGE_SUM && column_holds_reals(column)) {
        sum->real += cell.real;
    } else if (column->merge == MERGE_SUM) {
        sum->number = amount_sum(sum->number, cell.number);
    } else if ((column->merge == MERGE_MIN && cell.number < sum->number) ||
               (column->merge == MERGE_MAX && cell.number > sum->number)) {
        sum->number = cell.number;
    } else if (column->merge == MERGE_AGREE && !text_equals(sum->text, cell.text)) {
        sum->text = TABLE_SEVERAL;
    }
}

static void merge_cell(const struct column *column, struct cell *sum, struct cell cell)
{
    if (cell.state == CELL_VALUE && sum->state == CELL_VALUE) {
        merge_values(column, sum, cell);
    } else if (cell.state != CELL_EMPTY && sum->state != CELL_UNKNOWN) {
        *sum = cell;
    }
}

void cell_add(struct cell *sum, struct cell cell)
{
    merge_cell(&(struct column){.type = COLUMN_COUNT, .merge = MERGE_SUM}, sum, cell);
}

size_t table_add_column(struct table *table, struct column column, struct column_traits traits)
{
    *LIST_PUSH(table->columns) = column;
    *LIST_PUSH(table->traits) = traits;
    return table->columns.count - 1;
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        table_add_column(table, columns[i], (struct column_traits){0});
    }
}

int table_find_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (text_equals(table->columns.items[i].name, name)) {
            return (int)i;
        }
    }
    return -1;
}

size_t table_column(const struct table *table, const char *name)
{
    int position = table_find_column(table, name);

    if (position < 0) {
        complain("a bug: the table \"%s\" has no column \"%s\"", table->name ? table->name : "",
                 name);
        abort();
    }
    return (size_t)position;
}

static size_t number_row(struct table *table, const struct cell *cells)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        bool has_value = cells[i].state == CELL_VALUE;
        if (column->merge == MERGE_KEY && column_holds_text(column)) {
            interner_add_text(&table->keys, has_value ? cells[i].text : NULL);
        } else if (column->merge == MERGE_KEY) {
            interner_add_number(&table->keys, has_value ? cells[i].number : MISSING);
        }
    }
    return interner_finish_key(&table->keys);
}

struct cell table_keep_text(struct table *table, const char *text)
{
    return cell_text(interner_keep(&table->texts, text));
}

size_t table_add_row(struct table *table, const struct cell *cells)
{
    size_t position = number_row(table, cells);

    if (position == table->rows.count) {
        struct cell *row = pool_allocate(&table->pool, table->columns.count, sizeof *row);
        *LIST_PUSH(table->rows) = row;
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        merge_cell(&table->columns.items[i], &table->rows.items[position][i], cells[i]);
    }
    return position;
}

static int compare_ranks(const void *one_item, const void *other_item)
{
    const struct ranked_row *one = one_item;
    const struct ranked_row *other = other_item;

    if (one->weight != other->weight) {
        return one->weight > other->weight ? -1 : 1;
    }
    return one->position < other->position ? -1 : 1;
}

void table_sort(struct table *table, const char *const *column_names, size_t count)
{
    struct ranked_row *ranks = memory_allocate(table->rows.count, sizeof *ranks);

    for (size_t row = 0; row < table->rows.count; row++) {
        ranks[row] = (struct ranked_row){0, row, table->rows.items[row]};
    }
    for (size_t i = 0; i < count; i++) {
        size_t column = table_column(table, column_names[i]);
        for (size_t row = 0; row < table->rows.count; row++) {
            int64_t weight = cell_number(table->rows.items[row][column]);
            ranks[row].weight = weight > ranks[row].weight ? weight : ranks[row].weight;
        }
    }
    qsort(ranks, table->rows.count, sizeof *ranks, compare_ranks);
    for (size_t row = 0; row < table->rows.count; row++) {
        table->rows.items[row] = ranks[row].cells;
    }
    free(ranks);
}

void table_for_each_row(const struct table *table, row_visitor *visit, void *context)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        visit(table, table->rows.items[i], context);
    }
    if (table->list_rows) {
        table->list_rows(table, visit, context);
    }
}

void table_free(struct table *table)
{
    free(table->columns.items);
    free(table->traits.items);
    free(table->rows.items);
    interner_free(&table->keys);
    pool_free(&table->pool);
    interner_free(&table->texts);
    *table = (struct table){0};
}

struct cell cell_in(struct row row, const char *column)
{
    return row.cells[table_column(row.table, column)];
}

struct cell optional_cell_in(struct row row, const char *column)
{
    int position = table_find_column(row.table, column);

    return position >= 0 ? row.cells[position] : (struct cell){0};
}

static const char *text_of(struct cell cell)
{
    return cell.state == CELL_VALUE ? cell.text : NULL;
}

const char *text_in(struct row row, const char *column)
{
    return text_of(cell_in(row, column));
}

const char *optional_text_in(struct row row, const char *column)
{
    return text_of(optional_cell_in(row, column));
}
