#include "tools/analyze/paging_cells.h"
#include "tools/analyze/peaks.h"
#include "tools/analyze/shared_pages.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    KIND,
    COUNT,
    BYTES,
    PEAK,
    LEAKED,
    PAGING,
    API = PAGING + PAGING_CELL_COUNT,
    MODULE,
    OFFSET,
    NEIGHBOURS,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [KIND] = {"kind", COLUMN_TEXT, MERGE_KEY, false},
    [COUNT] = {"count", COLUMN_COUNT, MERGE_SUM, false},
    [BYTES] = {"bytes", COLUMN_BYTES, MERGE_SUM, false},
    [PEAK] = {"peak_bytes", COLUMN_BYTES, MERGE_MAX, false},
    [LEAKED] = {"leaked_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [PAGING] = PAGING_COLUMNS,
    [API] = {"api", COLUMN_TEXT, MERGE_AGREE, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
    [NEIGHBOURS] = {"shares_pages_with", COLUMN_TEXT, MERGE_AGREE, false},
};

static void put_key(struct builder *builder, int64_t position)
{
    const struct process *process = builder->process;

    if (position == MISSING) {
        builder->row[FUNCTION] = cell_text(UNATTRIBUTED);
        return;
    }
    builder_put_site(builder, process_allocation_site(process, position));
    builder->row[KIND] = cell_text(process->allocations.items[position].kind);
}

static void add_allocation(struct builder *builder, size_t position, int64_t peak_bytes)
{
    const struct process *process = builder->process;
    const struct profile_allocation *allocation = &process->allocations.items[position];
    struct cell *row = builder->row;

    put_key(builder, (int64_t)position);
    row[COUNT] = cell_measured(allocation->count);
    row[BYTES] = cell_measured(allocation->bytes);
    row[PEAK] = cell_measured(peak_bytes);
    if (allocation->variable) {
        row[API] = cell_text("__managed__");
    } else {
        /* A program that was cut short might still have freed them. */
        bool is_known = process->finished || allocation->live_count == 0;
        row[LEAKED] = cell_measured(is_known ? allocation->live_bytes : MISSING);
    }
    if (allocation->call != MISSING) {
        const struct profile_call *call = &process->calls.items[allocation->call];
        row[API] = cell_text(call->via ? call->via : call->api);
    }
    if (text_equals(allocation->kind, "managed")) {
        paging_cells_start(&row[PAGING], process);
    }
    builder_add_row(builder);
}

static void add_paging(struct builder *builder, size_t position)
{
    const struct process *process = builder->process;
    struct shares shares = shared_pages_shares(process, (int64_t)position);
    struct cell *cells = &builder->row[PAGING];

    if (shares.count == 0) {
        struct profile_kernel_paging whole = process_whole_paging(process, position);
        put_key(builder, process->paging.items[position].allocation);
        paging_cells_put(cells, process, &whole);
        builder_add_row(builder);
    }
    for (size_t i = 0; i < shares.count; i++) {
        struct profile_kernel_paging part = shared_pages_part(process, shares, i);
        put_key(builder, shares.items[i].allocation);
        paging_cells_put(cells, process, &part);
        /* Its pages did fault, even if its share of that rounds to nothing. */
        cells[PAGING_CELL_DOUBT].number |= part.count == 0;
        builder_add_row(builder);
    }
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    const char **neighbours = shared_pages_neighbours(&builder->scratch, process);
    int64_t *peaks = peaks_of_sites(process);

    for (size_t i = 0; i < process->allocations.count; i++) {
        if (neighbours[i]) {
            builder->row[NEIGHBOURS] = table_keep_text(builder->table, neighbours[i]);
        }
        add_allocation(builder, i, peaks[i]);
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        add_paging(builder, i);
    }
    free(peaks);
}

static void finish_row(struct cell *row)
{
    paging_cells_finish(&row[PAGING]);
}

const struct table_definition allocations_table = {
    .name = "allocations",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .finish_row = finish_row,
    .sort_by = {"bytes", "h2d_bytes", "d2h_bytes"},
};
