/* What each physical GPU that was used did. */
#include "tools/analyze/gpu_identity.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/support/text.h"

enum {
    HOST,
    DEVICE,
    NAME,
    KERNELS,
    KERNEL_NS,
    COPIED,
    COPY_NS,
    MIGRATED,
    IDENTITY,
    SPAN = IDENTITY + GPU_IDENTITY_CELL_COUNT,
    BUSY,
    KERNEL_BUSY,
    IDLE,
    SENT,
    RECEIVED,
    PROCESSES,
    COMMUNICATION,
    STARTUP,
};

static const struct column columns[] = {
    [HOST] = {"host", COLUMN_TEXT, MERGE_KEY, false},
    [DEVICE] = {"device", COLUMN_LABEL, MERGE_MIN, false},
    [NAME] = {"name", COLUMN_TEXT, MERGE_KEY, false},
    [KERNELS] = {"kernels", COLUMN_COUNT, MERGE_SUM, false},
    [KERNEL_NS] = {"kernel_ns", COLUMN_NS, MERGE_SUM, false},
    [COPIED] = {"copy_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [COPY_NS] = {"copy_ns", COLUMN_NS, MERGE_SUM, false},
    [MIGRATED] = {"migration_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [IDENTITY] = GPU_IDENTITY_COLUMNS,
    [SPAN] = {"span_ns", COLUMN_NS, MERGE_SUM, false},
    [BUSY] = {"busy_ns", COLUMN_NS, MERGE_SUM, false},
    [KERNEL_BUSY] = {"kernel_busy_ns", COLUMN_NS, MERGE_SUM, false},
    [IDLE] = {"idle_ns", COLUMN_NS, MERGE_SUM, false},
    [SENT] = {"peer_sent_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [RECEIVED] = {"peer_received_bytes", COLUMN_BYTES, MERGE_SUM, false},
    [PROCESSES] = {"processes", COLUMN_COUNT, MERGE_SUM, false},
    [COMMUNICATION] = {"communication_ns", COLUMN_NS, MERGE_SUM, false},
    [STARTUP] = {"startup_ns", COLUMN_NS, MERGE_MIN, false},
};

static void add_row(struct builder *builder, int64_t device)
{
    builder->row[HOST] = cell_text(builder->process->host);
    builder->row[DEVICE] = cell_label(device);
    builder->row[NAME] = cell_text(process_gpu(builder->process, device)->name);
    gpu_identity_put(&builder->row[IDENTITY], builder->process, device);
    builder_add_row(builder);
}

static void add_peer_copies(struct builder *builder, const struct profile_gpu_work *work)
{
    if (work->source_device != MISSING && work->destination_device != MISSING) {
        builder->row[SENT] = cell_measured(work->bytes);
        add_row(builder, work->source_device);
        builder->row[RECEIVED] = cell_measured(work->bytes);
        add_row(builder, work->destination_device);
    }
}

/* Once for each device that the process used. `devices` remembers those. */
static void put_times(struct builder *builder, struct interner *devices, int64_t device)
{
    const struct profile_gpu *gpu = process_gpu(builder->process, device);
    size_t known_count = devices->keys.count;
    struct cell *row = builder->row;

    interner_add_number(devices, device);
    if (interner_finish_key(devices) < known_count) {
        return;
    }
    row[PROCESSES] = cell_measured(1);
    row[SPAN] = cell_measured(gpu->span_ns);
    row[BUSY] = cell_measured(gpu->busy_ns);
    row[KERNEL_BUSY] = cell_measured(gpu->kernel_busy_ns);
    row[IDLE] = cell_measured(gpu_idle_ns(builder->process, device));
    row[COMMUNICATION] = cell_measured(amount_remainder(gpu->kernel_busy_ns, gpu->compute_busy_ns));
    row[STARTUP] = cell_measured(gpu->startup_ns);
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    bool migrations_are_unknown = paging_is_unknown(process);
    struct cell *row = builder->row;
    struct interner devices = {0};

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (text_equals(work->kind, "kernel")) {
            row[KERNELS] = cell_measured(process->has_unseen_gpu_work ? MISSING : work->count);
            row[KERNEL_NS] = cell_measured(work->gpu_ns);
        } else if (gpu_work_is_transfer(work)) {
            row[COPIED] = cell_measured(work->bytes);
            row[COPY_NS] = cell_measured(work->gpu_ns);
        }
        if (migrations_are_unknown) {
            row[MIGRATED] = cell_measured(MISSING);
        }
        put_times(builder, &devices, work->device);
        add_row(builder, work->device);
        add_peer_copies(builder, work);
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        if (paging_is_migration(paging)) {
            row[MIGRATED] = cell_measured(paging->value);
            put_times(builder, &devices, paging->device);
            add_row(builder, paging->device);
        }
    }
    interner_free(&devices);
}

/* Each process knows only its own work, which may or may not overlap the others'. */
static void finish_row(struct cell *row)
{
    if (cell_number(row[PROCESSES]) <= 1) {
        return;
    }
    for (size_t i = SPAN; i <= IDLE; i++) {
        row[i] = cell_measured(MISSING);
    }
    row[COMMUNICATION] = cell_measured(MISSING);
}

const struct table_definition gpus_table = {
    .name = "gpus",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .add_process = add_process,
    .finish_row = finish_row,
    .sort_by = {"kernel_ns", "copy_ns"},
};
