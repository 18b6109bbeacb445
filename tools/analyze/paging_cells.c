#include "tools/analyze/paging_cells.h"

#include "tools/support/text.h"

bool paging_is_migration(const struct profile_paging *paging)
{
    static const char *const directions[] = {"h2d", "d2h", "d2d"};

    return paging->cause || text_find(directions, COUNT_OF(directions), paging->event) >= 0;
}

/* A profile without allocations may still have the calls that made them. */
static bool calls_for_managed_memory(const struct process *process)
{
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call->calls > call->errors && text_ends_with(call->api, "llocManaged")) {
            return true;
        }
    }
    return false;
}

/* Repeats are counted only where every event was seen. Elsewhere whole sorts may be left out. */
static bool has_every_event(const struct process *process)
{
    return process->paging.count == 0 || process->paging.items[0].repeats != MISSING;
}

bool paging_knows_kernels(const struct process *process)
{
    bool has_launch_times = false;

    for (size_t i = 0; i < process->gpu_work.count && !has_launch_times; i++) {
        has_launch_times = process->gpu_work.items[i].first_start_ns != MISSING;
    }
    return has_every_event(process) || (has_launch_times && !gpu_records_may_be_missing(process));
}

bool paging_is_unknown(const struct process *process)
{
    return !process->paging_seen &&
           (process_has_managed_memory(process) || calls_for_managed_memory(process));
}

void paging_cells_start(struct cell *cells, const struct process *process)
{
    for (size_t i = 0; i < PAGING_CELL_DOUBT; i++) {
        cells[i] = cell_measured(process->paging_seen ? 0 : MISSING);
    }
    cells[PAGING_CELL_DOUBT] =
        cell_measured(!has_every_event(process) || gpu_records_may_be_missing(process));
}

void paging_cells_put(struct cell *cells, const struct process *process,
                      const struct profile_kernel_paging *part)
{
    const struct profile_paging *paging = &process->paging.items[part->paging];

    paging_cells_start(cells, process);
    if (text_equals(paging->event, "h2d")) {
        cells[PAGING_CELL_H2D] = cell_measured(part->value);
    } else if (text_equals(paging->event, "d2h")) {
        cells[PAGING_CELL_D2H] = cell_measured(part->value);
    } else if (text_equals(paging->event, "d2d")) {
        cells[PAGING_CELL_D2D] = cell_measured(part->value);
    } else if (text_equals(paging->event, "gpu-fault")) {
        cells[PAGING_CELL_GPU_FAULTS].number = part->count;
        cells[PAGING_CELL_FAULT_NS].number = part->ns;
    } else if (text_equals(paging->event, "cpu-fault")) {
        cells[PAGING_CELL_CPU_FAULTS].number = part->count;
    } else if (text_ends_with(paging->event, "-thrashing")) {
        cells[PAGING_CELL_THRASHING].number = part->count;
    } else if (text_ends_with(paging->event, "-throttling")) {
        cells[PAGING_CELL_THROTTLING].number = part->count;
    }
    if (text_equals(paging->cause, "eviction")) {
        cells[PAGING_CELL_EVICTED] = cell_measured(part->value);
    }
    cells[PAGING_CELL_DOUBT].number |= paging->untimed > 0;
}

void paging_cells_doubt(const struct cell *cells, struct cell *cell)
{
    if (cell_number(cells[PAGING_CELL_DOUBT]) > 0 && cell_number(*cell) == 0) {
        *cell = cell_measured(MISSING);
    }
}

void paging_cells_finish(struct cell *cells)
{
    for (size_t i = 0; i < PAGING_CELL_DOUBT; i++) {
        paging_cells_doubt(cells, &cells[i]);
    }
}
