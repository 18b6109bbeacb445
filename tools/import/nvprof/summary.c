/* nvprof's summaries: of kernels, copies and calls, and of unified memory. */
#include "tools/import/nvprof/reader.h"
#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NULL for rows that repeat others' times, as those under an NVTX range do. */
static const char *kind_of_row(const struct nvprof_reader *reader, const char *name)
{
    if (text_starts_with(reader->type, "Range")) {
        return "region";
    }
    if (reader->is_in_nvtx_section) {
        return reader->type ? NULL : "region";
    }
    if (text_contains(reader->type, "OpenACC")) {
        return "openacc";
    }
    if (text_contains(reader->type, "API calls") || (!reader->type && nvidia_is_api_name(name))) {
        return "cuda";
    }
    return !reader->type || text_contains(reader->type, "GPU activities") ? "gpu" : NULL;
}

bool nvprof_read_summary(struct nvprof_reader *reader)
{
    struct nvprof_table *table = &reader->table;
    const char *type = nvprof_cell(table, "Type");
    const char *name = import_text(reader->import, nvprof_cell(table, "Name"));

    /* In aligned text a type has a colon; anything else there is the program's output. */
    if (type && (table->separator != ' ' || text_ends_with(type, ":"))) {
        reader->type = import_text(reader->import, type);
    }
    const char *kind = name ? kind_of_row(reader, name) : NULL;
    if (!kind) {
        return reader->is_in_nvtx_section;
    }
    struct nvidia_total total = {
        .event = text_equals(kind, "gpu") ? nvidia_activity(name) : nvidia_event_of("call"),
        .count = nvprof_whole(table, "Calls"),
        .min = nvprof_amount(table, "Min", UNIT_NS),
        .max = nvprof_amount(table, "Max", UNIT_NS),
        .sum_squared_ns = MISSING,
    };
    total.event.ns = nvprof_amount(table, "Time", UNIT_NS);
    total.event.device = reader->device;
    if (!text_equals(kind, "gpu")) {
        total.event.name = name;
        total.event.way = kind;
    }
    if (total.count == MISSING || total.event.ns == MISSING) {
        nvprof_reject(table, total.count == MISSING ? "Calls" : "Time", "a number");
    }
    *LIST_PUSH(reader->totals) = total;
    return true;
}

static const char *paging_event_of(const char *name)
{
    static const char *const events[][2] = {
        {"Host To Device", "h2d"},    {"Device To Host", "d2h"},   {"from Device", "d2d"},
        {"Device To Device", "d2d"},  {"page fault", "gpu-fault"}, {"thrash", PAGE_THRASHING},
        {"throttl", PAGE_THROTTLING},
    };

    /* Its name goes on with "from device", too. */
    if (text_starts_with(name, "Remote mapping")) {
        return "remote-map";
    }
    for (size_t i = 0; name && i < COUNT_OF(events); i++) {
        if (strcasestr(name, events[i][0])) {
            return events[i][1];
        }
    }
    return NULL;
}

bool nvprof_read_unified_memory(struct nvprof_reader *reader)
{
    struct nvprof_table *table = &reader->table;
    const char *name = nvprof_cell(table, "Name");
    struct nvidia_total total = {.event = nvidia_event_of("paging")};
    struct nvprof_quantity time;

    total.event.way = paging_event_of(name);
    if (!total.event.way) {
        /* The GPU at the other end has the same bytes as "Transfers from Device". */
        return text_starts_with(name, "Transfers to Device");
    }
    total.count = nvprof_whole(table, "Count");
    total.min = nvprof_amount(table, "Min Size", UNIT_BYTES);
    total.max = nvprof_amount(table, "Max Size", UNIT_BYTES);
    total.event.value = nvprof_amount(table, "Total Size", UNIT_BYTES);
    total.event.device = nvprof_device(reader, nvprof_cell(table, "Device"));
    /* The CSV has times without a unit, which are 0 whatever they were. */
    if (nvprof_quantity(table, "Total Time", &time) && time.unit == UNIT_NS) {
        total.event.ns = llround(time.value);
    }
    /* It also prints a count of faults as a size. */
    if (total.count == MISSING && !nvprof_cell(table, "Avg Size")) {
        total.count = total.event.value;
        total.event.value = MISSING;
    }
    if (total.count == MISSING) {
        nvprof_reject(table, "Count", "a number");
    }
    *LIST_PUSH(reader->totals) = total;
    return true;
}

void nvprof_add_cpu_faults(struct nvprof_reader *reader, int64_t count)
{
    struct nvidia_total total = {.event = nvidia_event_of("paging"), .count = count};

    total.event.way = "cpu-fault";
    total.event.value = 0;
    total.event.ns = 0;
    *LIST_PUSH(reader->totals) = total;
}

void nvprof_finish_totals(struct nvprof_reader *reader)
{
    struct nvidia_run *run = &reader->run;
    bool traced_calls = run->process->calls.count > 0;
    bool traced_work = run->process->gpu_work.count > 0;
    bool traced_paging = run->process->paging.count > 0;

    for (size_t i = 0; i < reader->totals.count; i++) {
        const struct nvidia_total *total = &reader->totals.items[i];
        bool is_call = text_equals(total->event.kind, "call");
        bool is_paging = text_equals(total->event.kind, "paging");
        bool is_traced = is_call     ? traced_calls && text_equals(total->event.way, "cuda")
                         : is_paging ? traced_paging
                                     : traced_work;
        if (!is_traced) {
            nvidia_run_add_total(run, total);
        }
    }
    free(reader->totals.items);
    memset(&reader->totals, 0, sizeof reader->totals);
}
