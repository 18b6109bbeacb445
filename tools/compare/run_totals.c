#include "tools/compare/run_totals.h"

#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/launches.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/size_cells.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/compare/run_time.h"
#include "tools/import/formats.h"
#include "tools/support/text.h"
#include "tools/table/table.h"

const struct total_definition total_definitions[] = {
    [TOTAL_WALL] = {"wall_ns", "Wall time", COLUMN_NS},
    [TOTAL_CPU] = {"cpu_ns", "CPU time", COLUMN_NS},
    [TOTAL_GPU] = {"gpu_ns", "Kernel + transfer time", COLUMN_NS},
    [TOTAL_KERNEL] = {"kernel_ns", "Kernel time", COLUMN_NS},
    [TOTAL_FIRST] = {"first_ns", "  first launches", COLUMN_NS},
    [TOTAL_LATER_MEAN] = {"later_mean_ns", "  each later launch", COLUMN_NS},
    [TOTAL_TRANSFER] = {"transfer_ns", "Transfer time", COLUMN_NS},
    [TOTAL_COPY] = {"copy_ns", "  copies", COLUMN_NS},
    [TOTAL_MIGRATION] = {"migration_ns", "  migrations", COLUMN_NS},
    [TOTAL_OVERLAP] = {"overlap_ns", "    during kernels", COLUMN_NS},
    [TOTAL_OUTSIDE] = {"outside_ns", "    outside kernels", COLUMN_NS},
    [TOTAL_LAUNCHES] = {"launches", "Launches", COLUMN_COUNT},
    [TOTAL_COPY_BYTES] = {"copy_bytes", "Copied", COLUMN_BYTES},
    [TOTAL_COPY_MEAN] = {"copy_mean_bytes", "  mean size", COLUMN_BYTES},
    [TOTAL_COPY_RATE] = {"copy_bytes_per_s", "  bandwidth", COLUMN_RATE},
    [TOTAL_MIGRATION_BYTES] = {"migration_bytes", "Migrated", COLUMN_BYTES},
    [TOTAL_MIGRATION_MEAN] = {"migration_mean_bytes", "  mean size", COLUMN_BYTES},
    [TOTAL_MIGRATION_RATE] = {"migration_bytes_per_s", "  bandwidth", COLUMN_RATE},
    [TOTAL_GPU_FAULTS] = {"gpu_faults", "GPU faults", COLUMN_COUNT},
    [TOTAL_CPU_FAULTS] = {"cpu_faults", "CPU faults in managed memory", COLUMN_COUNT},
    [TOTAL_PEAK] = {"peak_gpu_bytes", "Peak GPU memory", COLUMN_BYTES},
};

/* Copies, or migrations. */
struct traffic {
    struct cell ns;
    struct cell bytes;
    /* Only those between host and GPU: a copy within a GPU says nothing of the bus. */
    struct cell bus[SIZE_CELL_COUNT];
};

static const struct cell unknown = {.state = CELL_UNKNOWN};

static void add_kernels(struct cell *totals, const struct table *kernels)
{
    struct cell later_ns = {0};
    struct cell later_calls = {0};

    for (size_t i = 0; i < kernels->rows.count; i++) {
        struct row row = {kernels, kernels->rows.items[i]};
        bool knows_first = cell_in(row, "first_ns").state == CELL_VALUE;
        cell_add(&totals[TOTAL_KERNEL], cell_in(row, "gpu_ns"));
        cell_add(&totals[TOTAL_LAUNCHES], cell_in(row, "calls"));
        cell_add(&later_ns, knows_first ? cell_in(row, "later_ns") : unknown);
        cell_add(&later_calls, cell_in(row, "later_calls"));
    }
    totals[TOTAL_LATER_MEAN] = cell_mean(later_ns, later_calls);
    totals[TOTAL_FIRST] = later_ns;
    if (later_ns.state == CELL_VALUE) {
        totals[TOTAL_FIRST] = totals[TOTAL_KERNEL];
        totals[TOTAL_FIRST].number = amount_remainder(totals[TOTAL_KERNEL].number, later_ns.number);
    }
}

static void add_traffic(struct traffic *traffic, struct row row)
{
    cell_add(&traffic->ns, cell_in(row, "gpu_ns"));
    cell_add(&traffic->bytes, cell_in(row, "bytes"));
    if (!text_equals(text_in(row, "direction"), "d2d") &&
        !text_equals(text_in(row, "direction"), "peer")) {
        cell_add(&traffic->bus[SIZE_CELL_EVENTS], cell_in(row, "count"));
        cell_add(&traffic->bus[SIZE_CELL_BYTES], cell_in(row, "bytes"));
        cell_add(&traffic->bus[SIZE_CELL_NS], cell_in(row, "gpu_ns"));
        cell_add(&traffic->bus[SIZE_CELL_UNTIMED], cell_in(row, "untimed"));
    }
}

static void add_transfers(struct cell *totals, const struct profile *run)
{
    struct table transfers = tables_build(&transfers_table, run);
    struct traffic copies = {0};
    struct traffic migrations = {0};

    for (size_t i = 0; i < transfers.rows.count; i++) {
        struct row row = {&transfers, transfers.rows.items[i]};
        add_traffic(text_equals(text_in(row, "cause"), "copy") ? &copies : &migrations, row);
    }
    size_cells_finish(copies.bus);
    size_cells_finish(migrations.bus);
    totals[TOTAL_COPY] = copies.ns;
    totals[TOTAL_COPY_BYTES] = copies.bytes;
    totals[TOTAL_COPY_MEAN] = copies.bus[SIZE_CELL_MEAN];
    totals[TOTAL_COPY_RATE] = copies.bus[SIZE_CELL_RATE];
    totals[TOTAL_MIGRATION] = migrations.ns;
    totals[TOTAL_MIGRATION_BYTES] = migrations.bytes;
    totals[TOTAL_MIGRATION_MEAN] = migrations.bus[SIZE_CELL_MEAN];
    totals[TOTAL_MIGRATION_RATE] = migrations.bus[SIZE_CELL_RATE];
    table_free(&transfers);
}

static void add_overlap(struct run_totals *totals, const struct process *process)
{
    struct launches launches = launches_of(process);
    bool knows_when = paging_knows_kernels(process);

    for (size_t i = 0; i < launches.part_count; i++) {
        const struct profile_kernel_paging *part = &launches.parts[i];
        if (!paging_is_migration(&process->paging.items[part->paging]) || part->count == 0) {
            continue;
        }
        cell_add(&totals->cells[part->work == MISSING ? TOTAL_OUTSIDE : TOTAL_OVERLAP],
                 cell_measured(part->ns));
        totals->overlap_is_unknown |= !knows_when;
    }
    launches_free(&launches);
}

/* Its summaries have no faults, and a user may have kept only some of them. */
static void doubt_what_nsys_left_out(struct cell *cells, const struct process *process)
{
    if (nsys_lacks_kernels(process)) {
        cells[TOTAL_KERNEL] = cells[TOTAL_LAUNCHES] = unknown;
    }
    if (nsys_lacks_copies(process)) {
        cells[TOTAL_COPY] = cells[TOTAL_COPY_BYTES] = unknown;
        cells[TOTAL_MIGRATION] = cells[TOTAL_MIGRATION_BYTES] = unknown;
    }
    if (nsys_lacks_faults(process)) {
        cells[TOTAL_GPU_FAULTS] = cells[TOTAL_CPU_FAULTS] = unknown;
    }
}

static void add_process(struct run_totals *totals, const struct process *process)
{
    static const enum total of_paging[] = {TOTAL_MIGRATION, TOTAL_MIGRATION_BYTES, TOTAL_GPU_FAULTS,
                                           TOTAL_CPU_FAULTS};
    struct cell *cells = totals->cells;

    cell_add(&cells[TOTAL_CPU], cell_measured(process->cpu_ns));
    if (process->peak_gpu_bytes > cell_number(cells[TOTAL_PEAK])) {
        cells[TOTAL_PEAK] = cell_measured(process->peak_gpu_bytes);
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        if (text_equals(paging->event, "gpu-fault")) {
            cell_add(&cells[TOTAL_GPU_FAULTS], cell_measured(paging->count));
        } else if (text_equals(paging->event, "cpu-fault")) {
            cell_add(&cells[TOTAL_CPU_FAULTS], cell_measured(paging->count));
        }
    }
    add_overlap(totals, process);
    doubt_what_nsys_left_out(cells, process);
    if (paging_is_unknown(process)) {
        for (size_t i = 0; i < COUNT_OF(of_paging); i++) {
            cells[of_paging[i]] = unknown;
        }
        totals->overlap_is_unknown |= !process_has_managed_memory(process);
    }
}

static void add_up_gpu_time(struct run_totals *totals)
{
    struct cell *cells = totals->cells;

    if (totals->overlap_is_unknown || cells[TOTAL_MIGRATION].state == CELL_UNKNOWN) {
        cells[TOTAL_OVERLAP] = unknown;
        cells[TOTAL_OUTSIDE] = unknown;
    }
    cell_add(&cells[TOTAL_TRANSFER], cells[TOTAL_COPY]);
    cell_add(&cells[TOTAL_TRANSFER], cells[TOTAL_MIGRATION]);
    cell_add(&cells[TOTAL_GPU], cells[TOTAL_KERNEL]);
    cell_add(&cells[TOTAL_GPU], cells[TOTAL_COPY]);
    if (!totals->overlap_is_unknown) {
        cell_add(&cells[TOTAL_GPU], cells[TOTAL_OUTSIDE]);
    }
}

/* Where the GPU's work was timed, having none of one sort is a result. */
static void put_zeroes(struct cell *cells)
{
    static const enum total sums[] = {
        TOTAL_KERNEL,          TOTAL_TRANSFER,   TOTAL_COPY,       TOTAL_MIGRATION,
        TOTAL_OVERLAP,         TOTAL_OUTSIDE,    TOTAL_LAUNCHES,   TOTAL_COPY_BYTES,
        TOTAL_MIGRATION_BYTES, TOTAL_GPU_FAULTS, TOTAL_CPU_FAULTS,
    };

    for (size_t i = 0; i < COUNT_OF(sums) && cells[TOTAL_GPU].state == CELL_VALUE; i++) {
        cell_add(&cells[sums[i]], cell_measured(0));
    }
}

struct run_totals run_totals_of(const struct profile *run, const struct table *kernels)
{
    struct run_totals totals = {.cells[TOTAL_WALL] = cell_measured(run_wall_ns(run))};

    add_kernels(totals.cells, kernels);
    add_transfers(totals.cells, run);
    for (size_t i = 0; i < run->processes.count; i++) {
        add_process(&totals, &run->processes.items[i]);
    }
    add_up_gpu_time(&totals);
    put_zeroes(totals.cells);
    return totals;
}
