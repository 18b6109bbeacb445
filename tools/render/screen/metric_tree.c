#include "tools/render/screen/metric_tree.h"

#include "tools/analyze/metric_columns.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/render/screen/labels.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARTS = 5,
    MAX_SITES = 2,
    HEADING_HEAD_WIDTH = 12,
    /* More metrics than this would not fit beside the tables' own columns. */
    MAX_METRICS_AS_COLUMNS = 4,
    INDENT = 2,
};

struct node {
    const char *metric;
    int depth;
};

struct tree {
    LIST(struct node) nodes;
    struct grid grid;
    bool has_value;
    bool has_negative;
};

static bool is_metric(const struct table *table, size_t column)
{
    return table->columns.items[column].type == COLUMN_METRIC;
}

/* -1 unless the parent is shown too. */
static int parent_of(const struct table *table, size_t column)
{
    int parent = table_find_column(table, table->traits.items[column].parent);

    return parent >= 0 && is_metric(table, (size_t)parent) ? parent : -1;
}

bool metric_tree_has(const struct table *table, size_t column)
{
    size_t metrics = 0;
    bool has_parents = false;

    for (size_t i = table->first_event_column;
         i < table->columns.count && metrics <= MAX_METRICS_AS_COLUMNS; i++) {
        metrics += is_metric(table, i);
        has_parents |= parent_of(table, i) >= 0;
    }
    return is_metric(table, column) && (has_parents || metrics > MAX_METRICS_AS_COLUMNS);
}

static bool is_child(const struct table *table, size_t column, int parent)
{
    if (parent < 0) {
        return parent_of(table, column) < 0;
    }
    return text_equals(table->traits.items[column].parent, table->columns.items[parent].name);
}

static void add_nodes(struct tree *tree, const struct table *table, int parent, int depth)
{
    for (size_t i = table->first_event_column; i < table->columns.count; i++) {
        if (is_metric(table, i) && is_child(table, i, parent) && metric_tree_has(table, i)) {
            *LIST_PUSH(tree->nodes) = (struct node){table->columns.items[i].name, depth};
            add_nodes(tree, table, (int)i, depth + 1);
        }
    }
}

/* A metric that is called like a column of some tables has a prefix in those. */
static int column_of(struct tree *tree, const struct table *table, const char *name)
{
    const char *bare =
        text_starts_with(name, RENAMED_METRIC) ? name + strlen(RENAMED_METRIC) : name;
    int renamed =
        table_find_column(table, pool_format(&tree->grid.pool, RENAMED_METRIC "%s", bare));

    return renamed >= 0 ? renamed : table_find_column(table, bare);
}

/* False for a row without a value, which is left out. */
static bool add_column(struct tree *tree, struct row row, const char *name, bool estimated)
{
    struct pool *pool = &tree->grid.pool;
    const char **texts = grid_add_column(&tree->grid, NULL, false);
    bool has_value = false;

    for (size_t i = 0; i < tree->nodes.count; i++) {
        size_t column = (size_t)column_of(tree, row.table, tree->nodes.items[i].metric);
        struct cell cell = row.cells[column];
        texts[i] = units_in_column(pool, row.table, column, cell);
        has_value |= cell.state == CELL_VALUE;
        tree->has_negative |= cell.state == CELL_VALUE && cell.real < 0;
        estimated |= row.table->traits.items[column].estimated;
    }
    texts[-1] = pool_format(pool, "%s%s", estimated ? "~" : "",
                            grid_abridge(pool, name, HEADING_HEAD_WIDTH, 0));
    tree->grid.columns.count -= !has_value;
    tree->has_value |= has_value;
    return has_value;
}

static bool is_part(struct row row)
{
    if (optional_text_in(row, "kind")) {
        return kind_has(optional_text_in(row, "kind"), CALL_IS_REGION | CALL_IS_WRAPPED);
    }
    return (cell_number(cell_in(row, "cpu_self_ns")) > 0 ||
            cell_number(cell_in(row, "self_ns")) > 0) &&
           !text_starts_with(text_in(row, "function"), "[");
}

/* Returns how many it added. */
static size_t add_parts(struct tree *tree, const struct table_definition *definition,
                        const struct profile *profile, size_t most)
{
    struct table table = tables_build(definition, profile);
    size_t count = 0;

    for (size_t i = 0; i < table.rows.count && count < most; i++) {
        struct row row = {&table, table.rows.items[i]};
        const char *name = text_in(row, optional_text_in(row, "kind") ? "api" : "function");
        bool is_sampled = definition->is_sampled && cell_in(row, "calls").state != CELL_VALUE;
        count += is_part(row) && add_column(tree, row, name, is_sampled);
    }
    table_free(&table);
    return count;
}

static void print_tree(struct tree *tree, const struct table *totals, const struct profile *profile,
                       FILE *stream)
{
    const char **labels = grid_add_column(&tree->grid, "Metric", true);

    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        labels[i] = pool_format(&tree->grid.pool, "%*s%s", INDENT * node->depth, "", node->metric);
    }
    add_column(tree, (struct row){totals, totals->rows.items[0]}, "In all", false);
    size_t sites = add_parts(tree, &sites_table, profile, MAX_SITES);
    add_parts(tree, &functions_table, profile, MAX_PARTS - sites);
    if (!tree->has_value) {
        grid_free(&tree->grid);
        return;
    }
    fputc('\n', stream);
    /* The names give way last: a tree's are of little use once shortened. */
    tree->grid.optional_columns = tree->grid.columns.count > 3 ? tree->grid.columns.count - 3 : 0;
    grid_print(&tree->grid, screen_width(), stream);
}

void metric_tree_print(const struct profile *profile, FILE *stream)
{
    struct table totals = tables_build(&totals_table, profile);
    struct tree tree = {0};

    add_nodes(&tree, &totals, -1, 0);
    tree.grid.row_count = tree.nodes.count;
    if (tree.nodes.count > 0) {
        print_tree(&tree, &totals, profile, stream);
    }
    if (tree.has_negative) {
        fputs("! Below zero: the counts that were taken from it add up to more than the whole.\n",
              stream);
    }
    free(tree.nodes.items);
    table_free(&totals);
}
