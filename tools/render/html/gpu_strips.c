#include "tools/render/html/gpu_strips.h"

#include "preload/gpu/timeline.h"
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/rank_runs.h"
#include "tools/analyze/time_split.h"
#include "tools/profile/spill.h"
#include "tools/profile/trace_reader.h"
#include "tools/render/html/html_data.h"
#include "tools/support/text.h"

#include <stdlib.h>

enum {
    MOST_STRIPS = 16,
    MOST_SLICES = 500,
};

/* An instant counts for the first of these that applies, as in the `time` table. */
enum activity {
    COMPUTING,
    COMMUNICATING,
    COPYING,
    ACTIVITY_COUNT,
};

struct slices {
    int64_t start_ns;
    int64_t end_ns;
    int64_t slice_ns;
    /* For each activity, the time that it or an earlier one covers, and how far that reaches. */
    int64_t covered_ns[ACTIVITY_COUNT][MOST_SLICES];
    int64_t reached_ns[ACTIVITY_COUNT];
};

struct strips {
    struct table strips;
    struct table parts;
    struct table slices;
    size_t count;
};

static const struct column strip_columns[] = {
    {"strip", COLUMN_LABEL, MERGE_KEY, false}, {"pid", COLUMN_LABEL, MERGE_NONE, false},
    {"rank", COLUMN_LABEL, MERGE_NONE, false}, {"device", COLUMN_LABEL, MERGE_NONE, false},
    {"name", COLUMN_TEXT, MERGE_NONE, false},  {"remark", COLUMN_TEXT, MERGE_NONE, false},
};
static const struct column part_columns[] = {
    {"strip", COLUMN_LABEL, MERGE_KEY, false},
    {"category", COLUMN_TEXT, MERGE_KEY, false},
    {"label", COLUMN_TEXT, MERGE_NONE, false},
    {"ns", COLUMN_NS, MERGE_SUM, false},
};
static const struct column slice_columns[] = {
    {"strip", COLUMN_LABEL, MERGE_KEY, false},
    {"start_ns", COLUMN_NS, MERGE_KEY, false},
    {"ns", COLUMN_NS, MERGE_SUM, false},
    {"kernel", COLUMN_NS, MERGE_SUM, false},
    {"communication", COLUMN_NS, MERGE_SUM, false},
    {"copy", COLUMN_NS, MERGE_SUM, false},
};

/* ACTIVITY_COUNT for an event that does not keep this device busy. */
static enum activity activity_of(const struct traced_gpu_event *event, int64_t device)
{
    const struct profile_gpu_work *work = event->work;

    if (event->ns == 0 || (work ? work->device : event->paging->device) != device) {
        return ACTIVITY_COUNT;
    }
    if (!work) {
        return paging_is_migration(event->paging) ? COPYING : ACTIVITY_COUNT;
    }
    if (text_equals(work->kind, "kernel")) {
        return kernel_is_communication(work->kernel) ? COMMUNICATING : COMPUTING;
    }
    return text_equals(work->direction, "h2h") ? ACTIVITY_COUNT : COPYING;
}

/* Events come by their start, so all that is new of one lies beyond what has been reached. */
static void cover(struct slices *slices, int activity, const struct traced_gpu_event *event)
{
    int64_t *reached_ns = &slices->reached_ns[activity];
    int64_t end_ns = event->start_ns + event->ns - slices->start_ns;

    *reached_ns = amount_larger(*reached_ns, event->start_ns - slices->start_ns);
    while (*reached_ns < end_ns) {
        int64_t room_ns = slices->slice_ns - *reached_ns % slices->slice_ns;
        int64_t ns = end_ns - *reached_ns < room_ns ? end_ns - *reached_ns : room_ns;
        slices->covered_ns[activity][*reached_ns / slices->slice_ns] += ns;
        *reached_ns += ns;
    }
}

static void fill_slices(struct slices *slices, const struct trace *trace, int64_t device)
{
    const struct traced_gpu_event *events = trace->gpu_events.items;

    for (size_t i = 0; i < trace->gpu_events.count; i++) {
        if (activity_of(&events[i], device) != ACTIVITY_COUNT) {
            slices->start_ns = slices->end_ns == 0 ? events[i].start_ns : slices->start_ns;
            slices->end_ns = amount_larger(slices->end_ns, events[i].start_ns + events[i].ns);
        }
    }
    slices->slice_ns = (slices->end_ns - slices->start_ns - 1) / MOST_SLICES + 1;
    for (size_t i = 0; i < trace->gpu_events.count; i++) {
        for (int later = (int)activity_of(&events[i], device); later < ACTIVITY_COUNT; later++) {
            cover(slices, later, &events[i]);
        }
    }
}

static void add_slices(struct strips *all, const struct trace *trace, int64_t device)
{
    struct slices slices = {0};

    fill_slices(&slices, trace, device);
    for (int64_t i = 0, start_ns = slices.start_ns; start_ns < slices.end_ns; i++) {
        int64_t left_ns = slices.end_ns - start_ns;
        int64_t ns = left_ns < slices.slice_ns ? left_ns : slices.slice_ns;
        int64_t computing_ns = slices.covered_ns[COMPUTING][i];
        int64_t in_kernels_ns = slices.covered_ns[COMMUNICATING][i];
        table_add_row(
            &all->slices,
            (struct cell[]){cell_label((int64_t)all->count), cell_measured(start_ns),
                            cell_measured(ns), cell_measured(computing_ns),
                            cell_measured(in_kernels_ns - computing_ns),
                            cell_measured(slices.covered_ns[COPYING][i] - in_kernels_ns)});
        start_ns += ns;
    }
}

static void add_strip(struct strips *all, const struct process *process, int64_t device,
                      const char *remark)
{
    struct cell number = cell_label((int64_t)all->count);
    struct time_split split = time_split_of_gpu(process, device);

    table_add_row(&all->strips,
                  (struct cell[]){number, cell_label(process->pid), cell_label(process->rank),
                                  cell_label(device), cell_text(process_gpu(process, device)->name),
                                  cell_text(remark)});
    for (int category = 0; category < TIME_CATEGORY_COUNT; category++) {
        table_add_row(&all->parts, (struct cell[]){number, cell_text(time_category_names[category]),
                                                   cell_text(time_category_labels[category]),
                                                   cell_measured(split.ns[category])});
    }
}

/* Returns what to say of the trace, or NULL. One that is of no use has no events. */
static const char *open_trace(struct trace *trace, const struct process *process)
{
    if (!process->trace && !process->unsaved_trace.bytes) {
        return process->imported_from
                   ? NULL
                   : "With PROFSHIM_TRACE=1, the page also shows when a GPU was busy.";
    }
    if (!trace_open(trace, process)) {
        trace->gpu_events.count = 0;
        return "The trace could not be read.";
    }
    const struct trace_header *header = (const void *)trace->file.bytes;
    return header->ended_early ? "The trace ends early, because it could not grow." : NULL;
}

static void add_process(struct strips *all, const struct profile *profile, size_t position)
{
    const struct process *brief = &profile->processes.items[position];
    const struct process *process = NULL;
    const char *remark = NULL;
    struct trace trace = {0};

    for (int64_t device = 0; device < (int64_t)brief->gpus.count; device++) {
        bool was_used = process_gpu(brief, device)->span_ns > 0;
        if (was_used && all->count < MOST_STRIPS) {
            if (!process) {
                process = spill_fetch(profile, position);
                remark = open_trace(&trace, process);
            }
            add_strip(all, process, device, remark);
            add_slices(all, &trace, device);
        }
        all->count += was_used;
    }
    trace_close(&trace);
}

void gpu_strips_add(struct json_stream *data, const struct profile *profile)
{
    struct strips all = {0};
    size_t *order = ranks_order(profile);

    table_add_columns(&all.strips, strip_columns, COUNT_OF(strip_columns));
    table_add_columns(&all.parts, part_columns, COUNT_OF(part_columns));
    table_add_columns(&all.slices, slice_columns, COUNT_OF(slice_columns));
    for (size_t i = 0; i < profile->processes.count; i++) {
        add_process(&all, profile, order[i]);
    }
    html_data_add_first(data, "gpu_strips", all.strips, all.count);
    html_data_add_and_free(data, "gpu_strip_parts", all.parts);
    html_data_add_and_free(data, "gpu_slices", all.slices);
    free(order);
}
