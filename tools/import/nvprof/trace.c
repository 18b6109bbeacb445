/* The rows of --print-gpu-trace and --print-api-trace. */
#include "tools/import/nvprof/reader.h"
#include "tools/import/text/fields.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int64_t nvprof_device(struct nvprof_reader *reader, const char *text)
{
    const char *number = text ? strrchr(text, '(') : NULL;
    size_t digits = number ? strspn(number + 1, DECIMAL_DIGITS) : 0;

    if (!text) {
        return reader->device;
    }
    if (digits == 0 || digits > 4 || number == text || !text_equals(number + 1 + digits, ")")) {
        return MISSING;
    }
    int64_t device = strtol(number + 1, NULL, 10);
    /* Thrashing names both its sides. */
    if (!process_gpu(reader->run.process, device)->name && !strchr(text, ',')) {
        char *name = memory_or_die(strndup(text, (size_t)(number - 1 - text)));
        nvidia_run_name_gpu(&reader->run, device, name);
        free(name);
    }
    return device;
}

/* Aligned text has a kernel's correlation id after its name, as " [112]". */
static int64_t cut_correlation(char *name)
{
    char *bracket = strrchr(name, '[');
    size_t digits = bracket ? strspn(bracket + 1, DECIMAL_DIGITS) : 0;

    if (digits == 0 || bracket == name || bracket[-1] != ' ' ||
        !text_equals(bracket + 1 + digits, "]")) {
        return MISSING;
    }
    bracket[-1] = '\0';
    return strtoll(bracket + 1, NULL, 10);
}

/* From "(64 64 1)", or from a column for each side. */
static void read_sides(struct nvprof_table *table, const char *const headings[4], int64_t sides[3])
{
    const char *text = nvprof_cell(table, headings[3]);
    char *end = NULL;

    for (size_t axis = 0; axis < 3; axis++) {
        if (!text) {
            sides[axis] = nvprof_whole(table, headings[axis]);
        } else if (*text == (axis == 0 ? '(' : ' ') && isdigit((unsigned char)text[1])) {
            sides[axis] = strtoll(text + 1, &end, 10);
            text = end;
        } else {
            nvprof_reject(table, headings[3], "three numbers in brackets");
        }
    }
}

static void read_launch(struct nvprof_table *table, struct nvidia_event *event)
{
    static const char *const grid[] = {"Grid X", "Grid Y", "Grid Z", "Grid Size"};
    static const char *const block[] = {"Block X", "Block Y", "Block Z", "Block Size"};
    bool is_aligned = table->separator == ' ';

    read_sides(table, grid, event->grid);
    read_sides(table, block, event->block);
    event->registers = nvprof_whole(table, is_aligned ? "Regs*" : "Registers Per Thread");
    event->static_shared_bytes =
        nvprof_amount(table, is_aligned ? "SSMem*" : "Static SMem", UNIT_BYTES);
    event->dynamic_shared_bytes =
        nvprof_amount(table, is_aligned ? "DSMem*" : "Dynamic SMem", UNIT_BYTES);
}

static enum trace_memory memory_of(const char *name)
{
    static const char *const names[] = {
        [TRACE_MEMORY_UNKNOWN] = "Unknown", [TRACE_MEMORY_PAGEABLE] = "Pageable",
        [TRACE_MEMORY_PINNED] = "Pinned",   [TRACE_MEMORY_DEVICE] = "Device",
        [TRACE_MEMORY_ARRAY] = "Array",     [TRACE_MEMORY_MANAGED] = "Managed",
    };
    int position = text_find(names, COUNT_OF(names), name);

    return position < 0 ? TRACE_MEMORY_UNKNOWN : (enum trace_memory)position;
}

static int64_t address_in(const char *text)
{
    const char *digits = text ? strstr(text, "0x") : NULL;

    errno = 0;
    int64_t address = digits ? strtoll(digits, NULL, 16) : MISSING;
    return errno == 0 ? address : MISSING;
}

static void read_paging(struct nvprof_table *table, struct nvidia_event *event)
{
    /* Our own export has a column for these. */
    static const char *const causes[] = {"fault", "prefetch", "eviction", "other"};
    int cause = text_find(causes, COUNT_OF(causes), nvprof_cell(table, "Cause"));
    struct nvprof_quantity amount;

    event->cause = cause < 0 ? NULL : causes[cause];
    event->address = address_in(nvprof_cell(table, "Virtual Address"));
    if (text_equals(event->way, "cpu-fault")) {
        event->value = address_in(nvprof_cell(table, "Unified Memory"));
    } else if (nvprof_quantity(table, "Unified Memory", &amount)) {
        event->value = llround(amount.value);
    }
}

static void read_gpu_event(struct nvprof_reader *reader, struct nvidia_event *event)
{
    struct nvprof_table *table = &reader->table;
    const char *device = nvprof_cell(table, "Device");

    event->device = nvprof_device(reader, device);
    if (text_equals(event->kind, "paging")) {
        read_paging(table, event);
        return;
    }
    reader->has_cut_gpu_name |= device && event->device == MISSING;
    event->context = nvprof_whole(table, "Context");
    event->stream = nvprof_whole(table, "Stream");
    if (text_equals(event->kind, "kernel")) {
        read_launch(table, event);
    } else {
        event->value = nvprof_amount(table, "Size", UNIT_BYTES);
        event->source = memory_of(nvprof_cell(table, "SrcMemType"));
        event->destination = memory_of(nvprof_cell(table, "DstMemType"));
    }
}

static bool read_event(struct nvprof_reader *reader, char *name)
{
    struct nvprof_table *table = &reader->table;
    int64_t correlation = cut_correlation(name);
    struct nvidia_event event = nvidia_activity(name);

    if (text_equals(event.kind, "kernel") && !nvprof_cell(table, "Device")) {
        /* A launch is followed by its kernel's name. Marks and ranges have no place here. */
        name[strcspn(name, " ")] = '\0';
        if (!nvidia_is_api_name(name)) {
            return false;
        }
        event.kind = "call";
    } else {
        read_gpu_event(reader, &event);
    }
    event.start_ns = nvprof_amount(table, "Start", UNIT_NS);
    event.ns = nvprof_amount(table, "Duration", UNIT_NS);
    event.correlation =
        correlation != MISSING ? correlation : nvprof_whole(table, "Correlation_ID");
    nvidia_run_add(&reader->run, &event);
    return true;
}

bool nvprof_read_trace(struct nvprof_reader *reader)
{
    const char *cell = nvprof_cell(&reader->table, "Name");
    char *name = cell ? memory_or_die(strdup(cell)) : NULL;
    bool is_used = name && read_event(reader, name);

    free(name);
    return is_used;
}
