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
};

static const struct column columns[] = {
    [GROUP] = {"group", COLUMN_TEXT, MERGE_KEY, false},
    [KERNELS] = {"kernels", COLUMN_COUNT, MERGE_SUM, false},
    [CALLS] = {"calls", COLUMN_COUNT, MERGE_SUM, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [SHARE] = {"share_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [SITES] = {"sites", COLUMN_COUNT, MERGE_SUM, false},
    [SHORT_NAME] = {"short_name", COLUMN_TEXT, MERGE_NONE, false},
    {"function", COLUMN_TEXT, MERGE_NONE, false},
    {"file", COLUMN_FILE, MERGE_NONE, false},
    {"line", COLUMN_LABEL, MERGE_NONE, false},
    {"module", COLUMN_TEXT, MERGE_NONE, false},
    {"offset", COLUMN_LABEL, MERGE_NONE, false},
    {"first_ns", COLUMN_NS, MERGE_NONE, false},
    {"later_mean_ns", COLUMN_NS, MERGE_NONE, false},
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

static void add_kernel(struct builder *builder, struct row kernel, struct interner *seen)
{
    struct table *table = builder->table;
    size_t known_count = table->rows.count;
    struct cell *row = builder->row;

    row[GROUP] = table_keep_text(table, text_in(kernel, "group"));
    row[CALLS] = cell_in(kernel, "calls");
    row[GPU] = cell_in(kernel, "gpu_ns");
    interner_add_text(seen, text_in(kernel, "kernel"));
    row[KERNELS] = count_if_new(seen);
    if (text_in(kernel, "function") && !text_equals(text_in(kernel, "function"), UNKNOWN_CALL)) {
        interner_add_text(seen, text_in(kernel, "group"));
        interner_add_text(seen, text_in(kernel, "function"));
        interner_add_number(seen, cell_amount(cell_in(kernel, "line")));
        interner_add_number(seen, cell_amount(cell_in(kernel, "offset")));
        row[SITES] = count_if_new(seen);
    }

    size_t position = builder_add_row(builder);
    for (size_t i = SHORT_NAME; i < COUNT_OF(columns); i++) {
        struct cell *cell = &table->rows.items[position][i];
        if (columns[i].merge == MERGE_SUM) {
            cell_add(cell, cell_in(kernel, columns[i].name));
        } else if (position == known_count) {
            *cell = column_holds_text(&columns[i])
                        ? table_keep_text(table, text_in(kernel, columns[i].name))
                        : cell_in(kernel, columns[i].name);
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
