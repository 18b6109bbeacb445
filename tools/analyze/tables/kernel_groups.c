/* The kernels table, added up by its groups. */
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/support/text.h"

enum {
    GROUP,
    KERNELS,
    CALLS,
    GPU,
    SHARE,
    SITES,
    /* From here on they are those of the group's costliest row of kernels. */
    SHORT_NAME,
    FUNCTION,
    FILE_NAME,
    LINE,
    MODULE,
    OFFSET,
};

static const struct column columns[] = {
    [GROUP] = {"group", COLUMN_TEXT, MERGE_KEY, false},
    [KERNELS] = {"kernels", COLUMN_COUNT, MERGE_SUM, false},
    [CALLS] = {"calls", COLUMN_COUNT, MERGE_SUM, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [SHARE] = {"share_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [SITES] = {"sites", COLUMN_COUNT, MERGE_SUM, false},
    [SHORT_NAME] = {"short_name", COLUMN_TEXT, MERGE_NONE, false},
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_NONE, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_NONE, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_NONE, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_NONE, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_NONE, false},
    {"first_ns", COLUMN_NS, MERGE_NONE, false},
    {"later_mean_ns", COLUMN_NS, MERGE_NONE, false},
    {"typical_blocks", COLUMN_COUNT, MERGE_NONE, false},
    {"typical_block_threads", COLUMN_COUNT, MERGE_NONE, false},
    {"waves", COLUMN_RATIO, MERGE_NONE, false},
    {"occupancy_pct", COLUMN_PERCENT, MERGE_NONE, false},
    {"occupancy_limit", COLUMN_TEXT, MERGE_NONE, false},
    {"bound", COLUMN_TEXT, MERGE_NONE, false},
    {"memory_pct", COLUMN_PERCENT, MERGE_NONE, false},
    {"arithmetic_pct", COLUMN_PERCENT, MERGE_NONE, false},
    /* These are sums again. */
    {"gpu_fault_ns", COLUMN_NS, MERGE_SUM, false},
    {"h2d_bytes", COLUMN_BYTES, MERGE_SUM, false},
};

/* 1 for the first key of its kind, and 0 after. */
static struct cell count_if_new(struct interner *seen)
{
    size_t known_count = seen->keys.count;

    return cell_measured(interner_finish_key(seen) == known_count);
}

/* The kernel's cell for one of our columns. A graph's kernel is placed where it was captured. */
static struct cell cell_for(struct table *table, struct row kernel, size_t column)
{
    static const char *const captured[] = {
        [FUNCTION] = "captured_function", [FILE_NAME] = "captured_file", [LINE] = "captured_line"};
    const char *name = columns[column].name;

    if (column >= FUNCTION && column <= OFFSET && text_in(kernel, "captured_function")) {
        name = column <= LINE ? captured[column] : NULL;
    }
    struct cell cell = name ? cell_in(kernel, name) : (struct cell){0};
    return column_holds_text(&columns[column]) && cell.state == CELL_VALUE
               ? table_keep_text(table, cell.text)
               : cell;
}

static void add_kernel(struct builder *builder, struct row kernel, struct interner *seen)
{
    struct table *table = builder->table;
    size_t known_count = table->rows.count;
    const char *function = cell_for(table, kernel, FUNCTION).text;
    struct cell *row = builder->row;

    row[GROUP] = cell_for(table, kernel, GROUP);
    row[CALLS] = cell_for(table, kernel, CALLS);
    row[GPU] = cell_for(table, kernel, GPU);
    interner_add_text(seen, text_in(kernel, "kernel"));
    row[KERNELS] = count_if_new(seen);
    if (function && !text_equals(function, UNKNOWN_CALL)) {
        interner_add_text(seen, row[GROUP].text);
        interner_add_text(seen, function);
        interner_add_number(seen, cell_amount(cell_for(table, kernel, LINE)));
        interner_add_number(seen, cell_amount(cell_for(table, kernel, OFFSET)));
        row[SITES] = count_if_new(seen);
    }

    size_t position = builder_add_row(builder);
    for (size_t i = SHORT_NAME; i < COUNT_OF(columns); i++) {
        struct cell *cell = &table->rows.items[position][i];
        if (columns[i].merge == MERGE_SUM) {
            cell_add(cell, cell_for(table, kernel, i));
        } else if (position == known_count) {
            *cell = cell_for(table, kernel, i);
        } else if (columns[i].type == COLUMN_NS) {
            /* Beside the group's sums, one row's first and later launches would mislead. */
            *cell = (struct cell){0};
        }
    }
}

static void add_groups(struct builder *builder, const struct profile *profile)
{
    struct table kernels = tables_build(&kernels_table, profile);
    struct interner seen = {0};
    struct cell total = {0};

    for (size_t i = 0; i < kernels.rows.count; i++) {
        struct row kernel = {&kernels, kernels.rows.items[i]};
        cell_add(&total, cell_in(kernel, "gpu_ns"));
        add_kernel(builder, kernel, &seen);
    }
    for (size_t i = 0; i < builder->table->rows.count; i++) {
        struct cell *row = builder->table->rows.items[i];
        row[SHARE] = row[GPU].state == CELL_VALUE && cell_number(total) > 0
                         ? cell_real(100 * (double)row[GPU].number / (double)total.number)
                         : cell_measured(MISSING);
    }
    interner_free(&seen);
    table_free(&kernels);
}

const struct table_definition kernel_groups_table = {
    .name = "kernel-groups",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_last = add_groups,
    .sort_by = {"gpu_ns", "calls"},
};
