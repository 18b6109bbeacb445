/* Whose data made which kernel wait. */
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/launches.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/tables/definitions.h"

enum {
    KERNEL,
    FUNCTION,
    FILE_NAME,
    LINE,
    LAUNCH,
    ALLOCATION,
    PAGING,
    MODULE = PAGING + PAGING_CELL_COUNT,
    OFFSET,
};

static const struct column columns[] = {
    [KERNEL] = {"kernel", COLUMN_TEXT, MERGE_KEY, false},
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [LAUNCH] = {"launch", COLUMN_TEXT, MERGE_KEY, false},
    [ALLOCATION] = {"allocation", COLUMN_TEXT, MERGE_KEY, false},
    [PAGING] = PAGING_COLUMNS,
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
};

static void add_part(struct builder *builder, const struct profile_kernel_paging *part)
{
    const struct process *process = builder->process;
    struct cell *row = builder->row;

    if (part->work == MISSING) {
        row[KERNEL] =
            paging_knows_kernels(process) ? cell_text("[no kernel]") : cell_measured(MISSING);
    } else {
        const struct profile_gpu_work *work = &process->gpu_work.items[part->work];
        builder_put_site(builder, process_site_of(process, work->call));
        row[KERNEL] = cell_text(work->kernel);
        row[LAUNCH] = cell_text(part->first ? "first" : "later");
    }
    row[ALLOCATION] = builder_allocation_cell(builder, part->paging);
    paging_cells_put(&row[PAGING], process, part);
    builder_add_row(builder);
}

static void add_process(struct builder *builder)
{
    struct launches launches = launches_of(builder->process);

    for (size_t i = 0; i < launches.part_count; i++) {
        if (launches.parts[i].count > 0) {
            add_part(builder, &launches.parts[i]);
        }
    }
    launches_free(&launches);
}

static void finish_row(struct cell *row)
{
    paging_cells_finish(&row[PAGING]);
}

const struct table_definition paging_table = {
    .name = "paging",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .finish_row = finish_row,
    .sort_by = {"gpu_fault_ns"},
};
