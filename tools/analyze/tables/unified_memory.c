/* The totals that nvprof printed for each GPU. */
#include "tools/analyze/gpu_identity.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/size_cells.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/support/text.h"

enum {
    DEVICE,
    EVENT,
    SIZES,
    GROUPS = SIZES + SIZE_CELL_COUNT,
    FAULTS,
    ELAPSED,
    IDENTITY,
};

static const struct column columns[] = {
    [DEVICE] = {"device", COLUMN_LABEL, MERGE_MIN, false},
    [EVENT] = {"event", COLUMN_TEXT, MERGE_KEY, false},
    [SIZES] = SIZE_COLUMNS,
    [GROUPS] = {"fault_groups", COLUMN_COUNT, MERGE_SUM, false},
    [FAULTS] = {"faults", COLUMN_COUNT, MERGE_SUM, false},
    [ELAPSED] = {"elapsed_ns", COLUMN_NS, MERGE_SUM, false},
    [IDENTITY] = GPU_IDENTITY_COLUMNS,
};

static void add_process(struct builder *builder)
{
    static const char *const main_events[] = {"h2d", "d2h", "gpu-fault", "cpu-fault"};
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        row[DEVICE] = cell_label(paging->device);
        row[EVENT] = cell_text(paging->event);
        gpu_identity_put(&row[IDENTITY], process, paging->device);
        size_cells_put_paging(&row[SIZES], paging);
        if (text_equals(paging->event, "gpu-fault")) {
            row[GROUPS] = cell_measured(paging->count);
            row[FAULTS] = cell_measured(paging->value);
            row[ELAPSED] =
                cell_measured(paging->untimed < paging->count ? paging->elapsed_ns : MISSING);
        }
        builder_add_row(builder);
    }
    for (size_t i = 0; i < COUNT_OF(main_events) && paging_is_unknown(process); i++) {
        row[EVENT] = cell_text(main_events[i]);
        size_cells_put_unknown(&row[SIZES]);
        builder_add_row(builder);
    }
}

static void finish_row(struct cell *row)
{
    size_cells_finish(&row[SIZES]);
}

const struct table_definition unified_memory_table = {
    .name = "unified-memory",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .finish_row = finish_row,
    .sort_by = {"gpu_ns", "count"},
};
