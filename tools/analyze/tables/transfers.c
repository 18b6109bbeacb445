#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/size_cells.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    DIRECTION,
    CAUSE,
    SIZES,
    SPECULATIVE = SIZES + SIZE_CELL_COUNT,
};

static const struct column columns[] = {
    [DIRECTION] = {"direction", COLUMN_TEXT, MERGE_KEY, false},
    [CAUSE] = {"cause", COLUMN_TEXT, MERGE_KEY, false},
    [SIZES] = SIZE_COLUMNS,
    [SPECULATIVE] = {"speculative_bytes", COLUMN_BYTES, MERGE_SUM, false},
};

static void add_row(struct builder *builder, const char *direction, const char *cause)
{
    builder->row[DIRECTION] = direction ? cell_text(direction) : cell_measured(MISSING);
    builder->row[CAUSE] = cause ? cell_text(cause) : cell_measured(MISSING);
    builder_add_row(builder);
}

static void add_copies(struct builder *builder, const struct profile_gpu_work *copies)
{
    if (copies->count != 0 && gpu_work_is_transfer(copies)) {
        size_cells_put_copies(&builder->row[SIZES], copies);
        add_row(builder, copies->direction, "copy");
    }
}

/* Without the GPU's records, the calls' arguments still tell what was copied. */
static void add_untimed_copies(struct builder *builder)
{
    const struct process *process = builder->process;
    struct gpu_total *totals = gpu_totals_of(process);

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        bool may_copy = call_has(call, CALL_COPIES | CALL_LAUNCHES_GRAPH);
        bool is_counted = gpu_work_follows_calls(call);
        if (may_copy && !totals[i].has_records && call->calls > call->errors) {
            add_copies(builder, &(struct profile_gpu_work){
                                    .kind = "copy",
                                    .direction = call->direction,
                                    .count = is_counted ? call->calls - call->errors : MISSING,
                                    .bytes = is_counted ? call->bytes : MISSING,
                                    .gpu_ns = MISSING,
                                    .min_bytes = MISSING,
                                    .max_bytes = MISSING,
                                });
        }
    }
    free(totals);
}

static void add_migrations(struct builder *builder)
{
    static const char *const directions[] = {"h2d", "d2h"};
    const struct process *process = builder->process;

    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        if (!paging_is_migration(paging)) {
            continue;
        }
        if (text_equals(paging->cause, "fault")) {
            builder->row[SPECULATIVE] = cell_measured(paging->speculative ? paging->value : 0);
        }
        size_cells_put_paging(&builder->row[SIZES], paging);
        add_row(builder, paging->event, paging->cause);
    }
    for (size_t i = 0; i < COUNT_OF(directions) && paging_is_unknown(process); i++) {
        size_cells_put_unknown(&builder->row[SIZES]);
        add_row(builder, directions[i], process_has_managed_memory(process) ? "fault" : NULL);
    }
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        add_copies(builder, &process->gpu_work.items[i]);
    }
    if (gpu_records_may_be_missing(process)) {
        add_untimed_copies(builder);
    }
    add_migrations(builder);
}

static void finish_row(struct cell *row)
{
    size_cells_finish(&row[SIZES]);
}

const struct table_definition transfers_table = {
    .name = "transfers",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .rank_times = {"gpu_ns"},
    .finish_row = finish_row,
    .sort_by = {"bytes"},
};
