/* Each process numbers the GPUs in its own way, so tables tell them apart by more than that. */
#ifndef TOOLS_ANALYZE_GPU_IDENTITY_H
#define TOOLS_ANALYZE_GPU_IDENTITY_H

#include "tools/table/table.h"

enum gpu_identity_cell {
    GPU_IDENTITY_UUID,
    GPU_IDENTITY_BUS_ID,
    /* These two serve where a GPU's UUID is not known. */
    GPU_IDENTITY_HOST,
    GPU_IDENTITY_NUMBER,
    GPU_IDENTITY_CELL_COUNT,
};

/* clang-format off */
#define GPU_IDENTITY_COLUMNS                                                                       \
    {"uuid", COLUMN_TEXT, MERGE_KEY, false},                                                       \
    {"bus_id", COLUMN_TEXT, MERGE_KEY, false},                                                     \
    {"bus_host", COLUMN_TEXT, MERGE_KEY, true},                                                    \
    {"bare_device", COLUMN_LABEL, MERGE_KEY, true}
/* clang-format on */

static inline void gpu_identity_put(struct cell *cells, const struct process *process,
                                    int64_t device)
{
    const struct profile_gpu *gpu = process_gpu(process, device);

    cells[GPU_IDENTITY_UUID] = cell_text(gpu->uuid);
    cells[GPU_IDENTITY_BUS_ID] = cell_text(gpu->bus_id);
    cells[GPU_IDENTITY_HOST] = cell_text(gpu->bus_id && !gpu->uuid ? process->host : NULL);
    cells[GPU_IDENTITY_NUMBER] = cell_label(gpu->uuid || gpu->bus_id ? MISSING : device);
}

#endif
