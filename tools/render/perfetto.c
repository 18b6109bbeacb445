/* The Trace Event Format, which ui.perfetto.dev opens. It is written event by event. */
#include "tools/render/exports.h"

#include "tools/analyze/paging_cells.h"
#include "tools/analyze/units.h"
#include "tools/render/counter_tracks.h"
#include "tools/render/gpu_event_names.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

enum {
    /* Above every real pid and tid. */
    FIRST_MADE_UP_ID = 1 << 23,
    JSON_FLAGS = JSON_ENSURE_ASCII | JSON_COMPACT | JSON_REAL_PRECISION(15),
};

/* A row of the timeline for GPU events. Those that overlap need one each. */
struct track {
    int64_t tid;
    int64_t busy_until_ns;
};

struct writer {
    FILE *stream;
    size_t event_count;
    int64_t next_id;
    /* When the earliest process started. */
    int64_t first_unix_ns;
    /* The rest is of the trace being written. */
    const struct trace *trace;
    int64_t pid;
    struct interner track_numbers;
    LIST(struct track) tracks;
};

static json_t *new_event(const struct writer *writer, const char *phase, const char *category,
                         const char *name, int64_t tid, int64_t ns)
{
    int64_t start_ns = writer->trace->process->start_unix_ns;
    int64_t late_ns = start_ns == MISSING ? 0 : amount_remainder(start_ns, writer->first_unix_ns);

    return memory_or_die(json_pack("{s:s, s:s, s:s, s:I, s:I, s:f}", "ph", phase, "cat", category,
                                   "name", name, "pid", (json_int_t)writer->pid, "tid",
                                   (json_int_t)tid, "ts", (double)amount_sum(late_ns, ns) / 1000));
}

static json_t *with(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
    return object;
}

static void write_event(struct writer *writer, json_t *event)
{
    fputs(writer->event_count++ > 0 ? ",\n" : "\n", writer->stream);
    json_dumpf(event, writer->stream, JSON_FLAGS);
    json_decref(event);
}

static void write_name(struct writer *writer, const char *what, int64_t tid, const char *name)
{
    json_t *event = new_event(writer, "M", "__metadata", what, tid, 0);

    write_event(writer, with(event, "args", json_pack("{s:s}", "name", name)));
}

static json_t *call_arguments(const struct process *process, const struct traced_call *call)
{
    const struct profile_frame *site = process_frame_of(process, call->call->path);
    struct pool pool = {0};
    json_t *arguments = json_pack("{s:s, s:s, s:s*}", "function", site->function, "site",
                                  units_place(&pool, site), "via", call->call->via);

    pool_free(&pool);
    return call->bytes > 0 ? with(arguments, "bytes", json_integer((json_int_t)call->bytes))
                           : arguments;
}

/* Slices of a thread must nest. A range that does not, as NVTX allows, gets a row of its own. */
static void write_call(struct writer *writer, const struct traced_call *call, bool nests)
{
    const char *kind = call->call->kind;
    json_t *event =
        new_event(writer, nests ? "X" : "b", kind, call->call->api, call->tid, call->start_ns);

    with(event, "args", call_arguments(writer->trace->process, call));
    if (nests) {
        write_event(writer,
                    with(event, "dur", json_real((double)(call->end_ns - call->start_ns) / 1000)));
        return;
    }
    json_int_t id = writer->next_id++;
    json_t *end = new_event(writer, "e", kind, call->call->api, call->tid, call->end_ns);
    write_event(writer, with(event, "id", json_integer(id)));
    write_event(writer, with(end, "id", json_integer(id)));
}

static void write_calls(struct writer *writer)
{
    const struct traced_call *calls = writer->trace->calls.items;
    size_t *open = memory_allocate(writer->trace->calls.count, sizeof *open);
    size_t depth = 0;

    for (size_t i = 0; i < writer->trace->calls.count; i++) {
        while (depth > 0 && (calls[open[depth - 1]].tid != calls[i].tid ||
                             calls[open[depth - 1]].end_ns <= calls[i].start_ns)) {
            depth--;
        }
        bool nests = depth == 0 || calls[i].end_ns <= calls[open[depth - 1]].end_ns;
        if (nests) {
            open[depth++] = i;
        }
        write_call(writer, &calls[i], nests);
    }
    free(open);
}

static int64_t find_track(struct writer *writer, const char *name,
                          const struct traced_gpu_event *event)
{
    for (int64_t lane = 0;; lane++) {
        interner_add_text(&writer->track_numbers, name);
        interner_add_number(&writer->track_numbers, lane);
        size_t number = interner_finish_key(&writer->track_numbers);
        if (number >= writer->tracks.count) {
            LIST_PUSH(writer->tracks)->tid = writer->next_id;
            write_name(writer, "thread_name", writer->next_id++, name);
        }
        struct track *track = &writer->tracks.items[number];
        if (track->busy_until_ns <= event->start_ns) {
            track->busy_until_ns = event->start_ns + event->ns;
            return track->tid;
        }
    }
}

static const char *track_name(struct pool *pool, const struct traced_gpu_event *event)
{
    if (event->work) {
        int64_t device = event->work->device;
        uint32_t stream = event->work_entry->stream;
        const char *gpu = device == MISSING ? "GPU" : pool_format(pool, "GPU %" PRId64, device);
        return stream == TRACE_UNKNOWN ? gpu : pool_format(pool, "%s stream %" PRIu32, gpu, stream);
    }
    if (event->paging->device == MISSING) {
        return pool_format(pool, "unified memory: %s", event->paging->event);
    }
    return pool_format(pool, "GPU %" PRId64 " unified memory: %s", event->paging->device,
                       event->paging->event);
}

/* What an imported trace does not say is left out. */
static json_t *amount(uint64_t value)
{
    return value == UINT64_MAX ? NULL : json_integer((json_int_t)value);
}

static json_t *sides(const uint32_t lengths[3])
{
    if (lengths[0] == TRACE_UNKNOWN) {
        return NULL;
    }
    return json_pack("[I, I, I]", (json_int_t)lengths[0], (json_int_t)lengths[1],
                     (json_int_t)lengths[2]);
}

static json_t *work_arguments(const struct traced_gpu_event *event, const char *place)
{
    const struct trace_gpu_work *entry = event->work_entry;
    json_t *arguments = json_pack("{s:s*}", "site", place);

    if (entry->correlation != TRACE_UNKNOWN) {
        with(arguments, "correlation", amount(entry->correlation));
    }
    if (!text_equals(event->work->kind, "kernel")) {
        return with(arguments, "bytes", amount(entry->bytes));
    }
    with(arguments, "grid", sides(entry->shape.grid));
    return with(arguments, "block", sides(entry->shape.block));
}

static json_t *paging_arguments(struct pool *pool, const struct process *process,
                                const struct traced_gpu_event *event, const char *place)
{
    const struct profile_paging *paging = event->paging;
    const char *line =
        paging->path == MISSING ? NULL : units_place(pool, process_frame_of(process, paging->path));
    uint64_t page = event->paging_entry->address;
    const char *address = page == UINT64_MAX ? NULL : pool_format(pool, "0x%" PRIx64, page);
    json_t *arguments = json_pack("{s:s*, s:s*, s:s*, s:s*}", "allocation", place, "address",
                                  address, "cause", paging->cause, "site", line);

    if (paging_is_migration(paging)) {
        with(arguments, "bytes", amount(event->paging_entry->value));
    }
    return arguments;
}

/* An arrow has one end, so each node of a graph gets its own from the launch. */
static void write_arrow(struct writer *writer, const struct traced_gpu_event *event, int64_t tid)
{
    const struct traced_link *link = trace_find_link(writer->trace, event->work_entry->correlation);

    if (link) {
        json_int_t id = writer->next_id++;
        json_t *start = new_event(writer, "s", "launch", "launch", link->tid, link->time_ns);
        json_t *end = new_event(writer, "f", "launch", "launch", tid, event->start_ns);
        write_event(writer, with(start, "id", json_integer(id)));
        write_event(writer, with(with(end, "id", json_integer(id)), "bp", json_string("e")));
    }
}

static void write_gpu_event(struct writer *writer, const struct traced_gpu_event *event)
{
    const struct process *process = writer->trace->process;
    struct pool pool = {0};
    const char *place = gpu_event_place(&pool, process, event);
    int64_t tid = find_track(writer, track_name(&pool, event), event);
    json_t *slice = new_event(writer, "X", event->work ? event->work->kind : "unified-memory",
                              gpu_event_name(event), tid, event->start_ns);

    with(slice, "dur", json_real((double)event->ns / 1000));
    with(slice, "args",
         event->work ? work_arguments(event, place)
                     : paging_arguments(&pool, process, event, place));
    write_event(writer, slice);
    if (event->work) {
        write_arrow(writer, event, tid);
    }
    pool_free(&pool);
}

static void write_counter(void *context, const char *phase, const char *name, int64_t ns,
                          json_t *arguments)
{
    struct writer *writer = context;

    write_event(writer,
                with(new_event(writer, phase, "series", name, writer->pid, ns), "args", arguments));
}

static void write_process(struct writer *writer)
{
    const struct process *process = writer->trace->process;
    struct pool pool = {0};
    const char *name = process->program;

    if (process->rank != MISSING) {
        name = pool_format(&pool, "%s, rank %" PRId64, name, process->rank);
    }
    if (process_gpu(process, 0)->name) {
        name = pool_format(&pool, "%s on %s", name, process_gpu(process, 0)->name);
    }
    write_name(writer, "process_name", writer->pid, name);
    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        if (thread->tid != MISSING && thread->name) {
            write_name(writer, "thread_name", thread->tid, thread->name);
        }
    }
    write_calls(writer);
    counter_tracks_write(process, write_counter, writer);
    for (size_t i = 0; i < writer->trace->gpu_events.count; i++) {
        write_gpu_event(writer, &writer->trace->gpu_events.items[i]);
    }
    interner_free(&writer->track_numbers);
    writer->track_numbers = (struct interner){0};
    writer->tracks.count = 0;
    pool_free(&pool);
}

/* Processes on several hosts may share a pid. */
static int64_t choose_pid(struct writer *writer, const struct trace *traces, size_t position)
{
    if (traces[position].process->pid == MISSING) {
        return writer->next_id++;
    }
    for (size_t i = 0; i < position; i++) {
        if (traces[i].process->pid == traces[position].process->pid) {
            return writer->next_id++;
        }
    }
    return traces[position].process->pid == MISSING ? writer->next_id++
                                                    : traces[position].process->pid;
}

void export_perfetto(const struct trace *traces, size_t count, FILE *stream)
{
    struct writer writer = {
        .stream = stream, .next_id = FIRST_MADE_UP_ID, .first_unix_ns = INT64_MAX};

    for (size_t i = 0; i < count; i++) {
        int64_t start_ns = traces[i].process->start_unix_ns;
        if (start_ns != MISSING && start_ns < writer.first_unix_ns) {
            writer.first_unix_ns = start_ns;
        }
    }
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", stream);
    for (size_t i = 0; i < count; i++) {
        writer.trace = &traces[i];
        writer.pid = choose_pid(&writer, traces, i);
        write_process(&writer);
    }
    fputs("\n]}\n", stream);
    free(writer.tracks.items);
}
