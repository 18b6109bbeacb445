/* The Trace Event Format, which ui.perfetto.dev opens. It is written event by event. */
#include "tools/analyze/paging_cells.h"
#include "tools/analyze/tables/tables.h"
#include "tools/render/export/exports.h"
#include "tools/render/export/gpu_event_names.h"
#include "tools/support/json_stream.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* Above every real pid and tid. */
    FIRST_MADE_UP_ID = 1 << 23
};

/* A row of the timeline for GPU events. Those that overlap need one each. */
struct track {
    int64_t tid;
    int64_t busy_until_ns;
};

/* One quantity of a series. */
struct counter {
    const char *name;
    /* Its last value, which is empty before the first and during a gap. */
    struct cell value;
    int64_t end_ns;
};

struct writer {
    struct json_stream *json;
    int64_t next_id;
    /* When the earliest process started. */
    int64_t first_unix_ns;
    /* The rest is of the trace being written. */
    const struct trace *trace;
    int64_t pid;
    struct interner track_numbers;
    LIST(struct track) tracks;
};

/* The caller adds its own members, and ends the object. */
static struct json_stream *begin_event(const struct writer *writer, const char *phase,
                                       const char *category, const char *name, int64_t tid,
                                       int64_t ns)
{
    struct json_stream *json = writer->json;
    int64_t start_ns = writer->trace->process->start_unix_ns;
    int64_t late_ns = start_ns == MISSING ? 0 : amount_remainder(start_ns, writer->first_unix_ns);

    json_break_line(json);
    json_begin_object(json, NULL);
    json_put_text(json, "ph", phase);
    json_put_text(json, "cat", category);
    json_put_text(json, "name", name);
    json_put_integer(json, "pid", writer->pid);
    json_put_integer(json, "tid", tid);
    json_put_real(json, "ts", (double)amount_sum(late_ns, ns) / 1000);
    return json;
}

static void end_with_argument(struct json_stream *json, const char *key, const char *text)
{
    json_begin_object(json, "args");
    json_put_text(json, key, text);
    json_end_object(json);
    json_end_object(json);
}

static void end_with_id(struct json_stream *json, int64_t id)
{
    json_put_integer(json, "id", id);
    json_end_object(json);
}

static void write_name(struct writer *writer, const char *what, int64_t tid, const char *name)
{
    end_with_argument(begin_event(writer, "M", "__metadata", what, tid, 0), "name", name);
}

static void put_call_arguments(struct json_stream *json, const struct process *process,
                               const struct traced_call *call)
{
    const struct profile_frame *site = process_frame_of(process, call->call->path);
    struct pool pool = {0};

    json_begin_object(json, "args");
    json_put_text(json, "function", site->function);
    json_put_text(json, "site", units_place(&pool, site));
    json_put_text(json, "via", call->call->via);
    if (call->bytes > 0) {
        json_put_integer(json, "bytes", (int64_t)call->bytes);
    }
    json_end_object(json);
    pool_free(&pool);
}

/* Slices of a thread must nest. A range that does not, as NVTX allows, gets a row of its own. */
static void write_call(struct writer *writer, const struct traced_call *call, bool nests)
{
    const char *kind = call->call->kind;
    struct json_stream *json =
        begin_event(writer, nests ? "X" : "b", kind, call->call->api, call->tid, call->start_ns);

    put_call_arguments(json, writer->trace->process, call);
    if (nests) {
        json_put_real(json, "dur", (double)(call->end_ns - call->start_ns) / 1000);
        json_end_object(json);
        return;
    }
    int64_t id = writer->next_id++;
    end_with_id(json, id);
    end_with_id(begin_event(writer, "e", kind, call->call->api, call->tid, call->end_ns), id);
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
static void put_amount(struct json_stream *json, const char *key, uint64_t value)
{
    if (value != UINT64_MAX) {
        json_put_integer(json, key, (int64_t)value);
    }
}

static void put_sides(struct json_stream *json, const char *key, const uint32_t lengths[3])
{
    if (lengths[0] != TRACE_UNKNOWN) {
        json_begin_array(json, key);
        for (size_t i = 0; i < 3; i++) {
            json_put_integer(json, NULL, lengths[i]);
        }
        json_end_array(json);
    }
}

static void put_work_arguments(struct json_stream *json, const struct traced_gpu_event *event,
                               const char *place)
{
    const struct trace_gpu_work *entry = event->work_entry;

    json_put_text(json, "site", place);
    if (entry->correlation != TRACE_UNKNOWN) {
        put_amount(json, "correlation", entry->correlation);
    }
    if (text_equals(event->work->kind, "kernel")) {
        put_sides(json, "grid", entry->shape.grid);
        put_sides(json, "block", entry->shape.block);
    } else {
        put_amount(json, "bytes", entry->bytes);
    }
}

static void put_paging_arguments(struct json_stream *json, const struct process *process,
                                 const struct traced_gpu_event *event, const char *place)
{
    const struct profile_paging *paging = event->paging;
    uint64_t page = event->paging_entry->address;
    struct pool pool = {0};

    json_put_text(json, "allocation", place);
    if (page != UINT64_MAX) {
        json_put_text(json, "address", pool_format(&pool, "0x%" PRIx64, page));
    }
    json_put_text(json, "cause", paging->cause);
    if (paging->path != MISSING) {
        json_put_text(json, "site", units_place(&pool, process_frame_of(process, paging->path)));
    }
    if (paging_is_migration(paging)) {
        put_amount(json, "bytes", event->paging_entry->value);
    }
    pool_free(&pool);
}

/* An arrow has one end, so each node of a graph gets its own from the launch. */
static void write_arrow(struct writer *writer, const struct traced_gpu_event *event, int64_t tid)
{
    const struct traced_link *link = trace_find_link(writer->trace, event->work_entry->correlation);

    if (link) {
        int64_t id = writer->next_id++;
        end_with_id(begin_event(writer, "s", "launch", "launch", link->tid, link->time_ns), id);
        struct json_stream *json =
            begin_event(writer, "f", "launch", "launch", tid, event->start_ns);
        json_put_integer(json, "id", id);
        json_put_text(json, "bp", "e");
        json_end_object(json);
    }
}

static void write_gpu_event(struct writer *writer, const struct traced_gpu_event *event)
{
    const struct process *process = writer->trace->process;
    struct pool pool = {0};
    const char *place = gpu_event_place(&pool, process, event);
    int64_t tid = find_track(writer, track_name(&pool, event), event);
    struct json_stream *json =
        begin_event(writer, "X", event->work ? event->work->kind : "unified-memory",
                    gpu_event_name(event), tid, event->start_ns);

    json_put_real(json, "dur", (double)event->ns / 1000);
    json_begin_object(json, "args");
    if (event->work) {
        put_work_arguments(json, event, place);
    } else {
        put_paging_arguments(json, process, event, place);
    }
    json_end_object(json);
    json_end_object(json);
    if (event->work) {
        write_arrow(writer, event, tid);
    }
    pool_free(&pool);
}

static const char *counter_name(struct pool *pool, struct row row)
{
    const char *scope = text_in(row, "scope");
    const char *unit = text_in(row, "unit");
    const char *name = text_in(row, "event");

    if (unit && *unit != '\0') {
        name = pool_format(pool, "%s (%s)", name, unit);
    }
    return text_equals(scope, "process") || text_equals(scope, "all")
               ? name
               : pool_format(pool, "%s, %s", name, scope);
}

static void write_counter(struct writer *writer, const struct counter *counter, int64_t ns)
{
    struct json_stream *json = begin_event(writer, "C", "series", counter->name, writer->pid, ns);

    json_begin_object(json, "args");
    json_put_real(json, "value", counter->value.real);
    json_end_object(json);
    json_end_object(json);
}

/* A counter holds its value until the next, so it is set where its interval starts. */
static void write_interval(struct writer *writer, struct counter *counter, struct row row)
{
    struct cell value = cell_in(row, "value");
    int64_t end_ns = cell_number(cell_in(row, "time_ns"));
    int64_t start_ns = amount_remainder(end_ns, cell_number(cell_in(row, "interval_ns")));

    if (value.state == CELL_VALUE) {
        counter->value = value;
        write_counter(writer, counter, amount_larger(start_ns, counter->end_ns));
    } else if (counter->value.state == CELL_VALUE) {
        /* The format has no gaps, and 0 would be a measurement. */
        counter->value = (struct cell){0};
        end_with_argument(
            begin_event(writer, "i", "series", "n/a from here", writer->pid, start_ns), "track",
            counter->name);
    }
    counter->end_ns = end_ns;
}

static void write_series(struct writer *writer)
{
    struct process copy = *writer->trace->process;
    struct profile alone = {.processes = {&copy, 1}};
    struct table table = tables_build(tables_find("series"), &alone);
    struct interner numbers = {0};
    LIST(struct counter) counters = {0};

    for (size_t i = 0; i < table.rows.count; i++) {
        struct row row = {&table, table.rows.items[i]};
        interner_add_text(&numbers, text_in(row, "scope"));
        interner_add_text(&numbers, text_in(row, "event"));
        size_t number = interner_finish_key(&numbers);
        if (number >= counters.count) {
            LIST_PUSH(counters)->name = counter_name(&table.pool, row);
        }
        write_interval(writer, &counters.items[number], row);
    }
    /* Without this, the last interval would have no width. */
    for (size_t i = 0; i < counters.count; i++) {
        if (counters.items[i].value.state == CELL_VALUE) {
            write_counter(writer, &counters.items[i], counters.items[i].end_ns);
        }
    }
    free(counters.items);
    interner_free(&numbers);
    table_free(&table);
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
    write_series(writer);
    for (size_t i = 0; i < writer->trace->gpu_events.count; i++) {
        write_gpu_event(writer, &writer->trace->gpu_events.items[i]);
    }
    interner_free(&writer->track_numbers);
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
    return traces[position].process->pid;
}

void export_perfetto(const struct trace *traces, size_t count, FILE *stream)
{
    struct json_stream json = {.file = stream,
                               .style = {.is_ascii = true, .significant_digits = 15}};
    struct writer writer = {.json = &json, .next_id = FIRST_MADE_UP_ID, .first_unix_ns = INT64_MAX};

    for (size_t i = 0; i < count; i++) {
        int64_t start_ns = traces[i].process->start_unix_ns;
        if (start_ns != MISSING && start_ns < writer.first_unix_ns) {
            writer.first_unix_ns = start_ns;
        }
    }
    json_begin_object(&json, NULL);
    json_put_text(&json, "displayTimeUnit", "ns");
    json_begin_array(&json, "traceEvents");
    for (size_t i = 0; i < count; i++) {
        writer.trace = &traces[i];
        writer.pid = choose_pid(&writer, traces, i);
        write_process(&writer);
    }
    json_break_line(&json);
    json_end_array(&json);
    json_end_object(&json);
    json_finish(&json, "\n");
    free(writer.tracks.items);
}
