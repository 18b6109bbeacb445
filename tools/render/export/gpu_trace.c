/* The columns of `nvprof --print-gpu-trace --csv`, then ours. Units are fixed, and nothing is
 * rounded away. */
#include "tools/render/export/exports.h"

#include "tools/analyze/paging_cells.h"
#include "tools/render/export/gpu_event_names.h"
#include "tools/support/text.h"
#include "tools/table/formats.h"

#include <inttypes.h>

enum {
    START,
    DURATION,
    GRID,
    BLOCK = GRID + 3,
    REGISTERS = BLOCK + 3,
    STATIC_SHARED,
    DYNAMIC_SHARED,
    SIZE,
    THROUGHPUT,
    SOURCE,
    DESTINATION,
    DEVICE,
    CONTEXT,
    STREAM,
    UNIFIED_MEMORY,
    ADDRESS,
    NAME,
    CORRELATION,
    PLACE,
    CAUSE,
    PID,
    FIELD_COUNT,
};

static const char *const headings[FIELD_COUNT] = {
    "Start",
    "Duration",
    "Grid X",
    "Grid Y",
    "Grid Z",
    "Block X",
    "Block Y",
    "Block Z",
    "Registers Per Thread",
    "Static SMem",
    "Dynamic SMem",
    "Size",
    "Throughput",
    "SrcMemType",
    "DstMemType",
    "Device",
    "Context",
    "Stream",
    "Unified Memory",
    "Virtual Address",
    "Name",
    "Correlation_ID",
    "Site",
    "Cause",
    "Pid",
};

static const char *const units[FIELD_COUNT] = {
    [START] = "us",         [DURATION] = "us", [STATIC_SHARED] = "B",
    [DYNAMIC_SHARED] = "B", [SIZE] = "B",      [THROUGHPUT] = "GB/s",
};

static void print_fields(const char *const fields[FIELD_COUNT], FILE *stream)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        format_csv_text(fields[i] ? fields[i] : "", stream);
        fputc(i + 1 < FIELD_COUNT ? ',' : '\n', stream);
    }
}

static const char *amount(struct pool *pool, uint64_t value)
{
    return value == UINT64_MAX ? NULL : pool_format(pool, "%" PRIu64, value);
}

static const char *number(struct pool *pool, uint32_t value)
{
    return value == TRACE_UNKNOWN ? NULL : amount(pool, value);
}

static const char *microseconds(struct pool *pool, int64_t ns)
{
    return pool_format(pool, "%" PRId64 ".%03" PRId64, ns / 1000, ns % 1000);
}

static const char *memory_name(uint32_t memory)
{
    static const char *const names[] = {
        [TRACE_MEMORY_PAGEABLE] = "Pageable", [TRACE_MEMORY_PINNED] = "Pinned",
        [TRACE_MEMORY_DEVICE] = "Device",     [TRACE_MEMORY_ARRAY] = "Array",
        [TRACE_MEMORY_MANAGED] = "Managed",
    };

    return memory < COUNT_OF(names) ? names[memory] : NULL;
}

/* nvprof's GB is 2^30 bytes. */
static void put_size(struct pool *pool, const char **fields, uint64_t bytes, int64_t ns)
{
    fields[SIZE] = amount(pool, bytes);
    if (ns > 0 && fields[SIZE]) {
        fields[THROUGHPUT] =
            pool_format(pool, "%.6f", (double)bytes / (1 << 30) / ((double)ns * 1e-9));
    }
}

static void put_work(struct pool *pool, const char **fields, const struct traced_gpu_event *event)
{
    const struct trace_gpu_work *entry = event->work_entry;

    fields[DURATION] = microseconds(pool, event->ns);
    fields[CONTEXT] = number(pool, entry->context);
    fields[STREAM] = number(pool, entry->stream);
    fields[CORRELATION] = number(pool, entry->correlation);
    if (!text_equals(event->work->kind, "kernel")) {
        put_size(pool, fields, entry->bytes, event->ns);
        fields[SOURCE] = memory_name(entry->source_memory);
        fields[DESTINATION] = memory_name(entry->destination_memory);
        return;
    }
    for (size_t axis = 0; axis < COUNT_OF(entry->shape.grid); axis++) {
        fields[GRID + axis] = number(pool, entry->shape.grid[axis]);
        fields[BLOCK + axis] = number(pool, entry->shape.block[axis]);
    }
    fields[REGISTERS] = amount(pool, (uint64_t)event->work->registers);
    fields[STATIC_SHARED] = number(pool, entry->shape.static_shared_bytes);
    fields[DYNAMIC_SHARED] = number(pool, entry->shape.dynamic_shared_bytes);
}

static void put_paging(struct pool *pool, const char **fields, const struct traced_gpu_event *event)
{
    const struct trace_paging *entry = event->paging_entry;

    fields[DURATION] = event->ns > 0 ? microseconds(pool, event->ns) : NULL;
    fields[ADDRESS] =
        entry->address == UINT64_MAX ? NULL : pool_format(pool, "0x%" PRIx64, entry->address);
    fields[CAUSE] = event->paging->cause;
    if (text_equals(event->paging->event, "cpu-fault") && entry->value != UINT64_MAX) {
        fields[UNIFIED_MEMORY] = pool_format(pool, "PC 0x%" PRIx64, entry->value);
    } else if (entry->value > 0) {
        fields[UNIFIED_MEMORY] = amount(pool, entry->value);
    }
    if (paging_is_migration(event->paging)) {
        put_size(pool, fields, entry->value, event->ns);
    }
}

static void print_event(const struct process *process, const struct traced_gpu_event *event,
                        FILE *stream)
{
    int64_t device = event->work ? event->work->device : event->paging->device;
    const char *gpu = process_gpu(process, device)->name;
    const char *fields[FIELD_COUNT] = {0};
    struct pool pool = {0};

    fields[START] = microseconds(&pool, event->start_ns);
    fields[NAME] = gpu_event_name(event);
    fields[PLACE] = gpu_event_place(&pool, process, event);
    fields[PID] = amount(&pool, (uint64_t)process->pid);
    if (device != MISSING) {
        fields[DEVICE] = pool_format(&pool, "%s (%" PRId64 ")", gpu ? gpu : "GPU", device);
    }
    if (event->work) {
        put_work(&pool, fields, event);
    } else {
        put_paging(&pool, fields, event);
    }
    print_fields(fields, stream);
    pool_free(&pool);
}

void export_gpu_trace(const struct trace *traces, size_t count, FILE *stream)
{
    print_fields(headings, stream);
    print_fields(units, stream);
    for (size_t i = 0; i < count; i++) {
        for (size_t event = 0; event < traces[i].gpu_events.count; event++) {
            print_event(traces[i].process, &traces[i].gpu_events.items[event], stream);
        }
    }
}
