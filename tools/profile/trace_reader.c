#include "tools/profile/trace_reader.h"

#include "preload/support/index.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Over a century. Keeps sums of two times from overflowing, whatever the file holds. */
#define MAX_NS ((INT64_MAX >> 1) - 1)

struct reader {
    struct trace *trace;
    const struct trace_header *header;
    /* From a key to its position among the process's, plus 1. */
    struct index keys;
    /* The GPU's clock at the process's start. */
    int64_t gpu_origin_ns;
};

static int64_t bounded(uint64_t ns)
{
    return ns < MAX_NS ? (int64_t)ns : MAX_NS;
}

static int64_t host_ns(const struct reader *reader, uint64_t ticks)
{
    uint64_t start = reader->header->start_ticks;
    double ns =
        (double)(ticks > start ? ticks - start : 0) * reader->trace->process->trace_ns_per_tick;

    return ns >= 0 && ns < (double)MAX_NS ? (int64_t)ns : MAX_NS;
}

/* All missing for a key that the profile lacks, as when it was read while the program ran on. */
static struct profile_trace_key look_up(const struct reader *reader, record_ref key)
{
    uint32_t position = index_find(&reader->keys, (struct index_key){key, 0});

    return position ? reader->trace->process->trace_keys.items[position - 1]
                    : (struct profile_trace_key){key, MISSING, MISSING, MISSING};
}

static void read_call(struct reader *reader, const struct trace_call *entry)
{
    int64_t call = look_up(reader, entry->call).call;

    if (call != MISSING && entry->end_ticks >= entry->start_ticks) {
        *LIST_PUSH(reader->trace->calls) = (struct traced_call){
            .call = &reader->trace->process->calls.items[call],
            .tid = entry->tid,
            .start_ns = host_ns(reader, entry->start_ticks),
            .end_ns = host_ns(reader, entry->end_ticks),
            .bytes = entry->bytes,
        };
    }
}

/* Of all comparisons of the clocks, the one is taken that puts no work before its call. */
static void read_link(struct reader *reader, const struct trace_link *entry)
{
    int64_t time_ns = host_ns(reader, entry->ticks);
    int64_t origin_ns = bounded(entry->gpu_ns) - time_ns;

    if (entry->gpu_ns != 0 && origin_ns < reader->gpu_origin_ns) {
        reader->gpu_origin_ns = origin_ns;
    }
    *LIST_PUSH(reader->trace->links) =
        (struct traced_link){entry->correlation, entry->tid, time_ns};
}

static struct traced_gpu_event *add_gpu_event(struct reader *reader, uint64_t start_ns,
                                              uint64_t end_ns)
{
    struct traced_gpu_event *event = LIST_PUSH(reader->trace->gpu_events);

    event->start_ns = bounded(start_ns);
    event->ns = end_ns > start_ns ? bounded(end_ns - start_ns) : 0;
    return event;
}

static void read_work(struct reader *reader, const struct trace_gpu_work *entry)
{
    int64_t work = look_up(reader, entry->work).work;

    if (work != MISSING) {
        struct traced_gpu_event *event = add_gpu_event(reader, entry->start_ns, entry->end_ns);
        event->work = &reader->trace->process->gpu_work.items[work];
        event->work_entry = entry;
    }
}

static void read_paging(struct reader *reader, const struct trace_paging *entry)
{
    int64_t paging = look_up(reader, entry->paging).paging;

    if (paging != MISSING) {
        struct traced_gpu_event *event = add_gpu_event(reader, entry->start_ns, entry->end_ns);
        event->paging = &reader->trace->process->paging.items[paging];
        event->paging_entry = entry;
    }
}

static size_t least_bytes(uint32_t type)
{
    static const size_t sizes[] = {
        [TRACE_CALL] = sizeof(struct trace_call),
        [TRACE_LINK] = sizeof(struct trace_link),
        [TRACE_GPU_WORK] = sizeof(struct trace_gpu_work),
        [TRACE_PAGING] = sizeof(struct trace_paging),
    };

    return type < COUNT_OF(sizes) ? sizes[type] : sizeof(struct record_head);
}

static bool read_chunk(struct reader *reader, const char *chunk)
{
    for (size_t offset = 0; offset < TRACE_CHUNK_BYTES;) {
        const struct record_head *head = (const void *)(chunk + offset);
        if (head->type == TRACE_END) {
            break;
        }
        if (head->bytes % sizeof *head != 0 || head->bytes < least_bytes(head->type) ||
            head->bytes > TRACE_CHUNK_BYTES - offset) {
            return false;
        }
        if (head->type == TRACE_CALL) {
            read_call(reader, (const void *)head);
        } else if (head->type == TRACE_LINK) {
            read_link(reader, (const void *)head);
        } else if (head->type == TRACE_GPU_WORK) {
            read_work(reader, (const void *)head);
        } else if (head->type == TRACE_PAGING) {
            read_paging(reader, (const void *)head);
        }
        offset += head->bytes;
    }
    return true;
}

static int compare(int64_t one, int64_t other)
{
    return (one > other) - (one < other);
}

static int compare_calls(const void *one_item, const void *other_item)
{
    const struct traced_call *one = one_item;
    const struct traced_call *other = other_item;

    if (one->tid != other->tid) {
        return compare(one->tid, other->tid);
    }
    return one->start_ns != other->start_ns ? compare(one->start_ns, other->start_ns)
                                            : compare(other->end_ns, one->end_ns);
}

static int compare_links(const void *one, const void *other)
{
    return compare(((const struct traced_link *)one)->correlation,
                   ((const struct traced_link *)other)->correlation);
}

static int compare_gpu_events(const void *one_item, const void *other_item)
{
    const struct traced_gpu_event *one = one_item;
    const struct traced_gpu_event *other = other_item;

    return one->start_ns != other->start_ns ? compare(one->start_ns, other->start_ns)
                                            : compare(other->ns, one->ns);
}

static void put_in_order(struct trace *trace, int64_t gpu_origin_ns)
{
    for (size_t i = 0; i < trace->gpu_events.count; i++) {
        int64_t start_ns = trace->gpu_events.items[i].start_ns - gpu_origin_ns;
        trace->gpu_events.items[i].start_ns = start_ns > 0 ? bounded((uint64_t)start_ns) : 0;
    }
    LIST_SORT(trace->calls, compare_calls);
    LIST_SORT(trace->links, compare_links);
    LIST_SORT(trace->gpu_events, compare_gpu_events);
}

static bool read_chunks(struct trace *trace, const char *path)
{
    const struct process *process = trace->process;
    struct reader reader = {
        .trace = trace, .header = (const void *)trace->file.bytes, .gpu_origin_ns = MAX_NS};
    size_t offset = TRACE_CHUNK_BYTES;

    for (size_t i = 0; i < process->trace_keys.count; i++) {
        index_insert(&reader.keys,
                     (struct index_key){(uint64_t)process->trace_keys.items[i].key, 0},
                     (uint32_t)i + 1);
    }
    while (offset + TRACE_CHUNK_BYTES <= trace->file.length &&
           read_chunk(&reader, trace->file.bytes + offset)) {
        offset += TRACE_CHUNK_BYTES;
    }
    index_clear(&reader.keys);
    if (offset + TRACE_CHUNK_BYTES <= trace->file.length) {
        return complain("%s: damaged trace: the chunk at byte %zu makes no sense", path, offset);
    }
    if (reader.header->ended_early) {
        complain("%s: the trace ends early, because it could not grow", path);
    }
    /* With nothing to compare, the GPU's clock is taken to be the time of day, as it usually is. */
    put_in_order(trace, reader.gpu_origin_ns < MAX_NS ? reader.gpu_origin_ns
                                                      : bounded(reader.header->start_unix_ns));
    return true;
}

static bool check_header(const struct trace *trace, const char *path)
{
    const struct trace_header *header = (const void *)trace->file.bytes;

    if (trace->file.length < sizeof *header ||
        memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0) {
        return complain("%s: not a profshim trace", path);
    }
    if (header->version > TRACE_VERSION) {
        return complain("%s: trace format %u is newer than this profshim, which reads up to %d; "
                        "upgrade profshim",
                        path, header->version, TRACE_VERSION);
    }
    if (header->pid != trace->process->pid ||
        header->start_unix_ns != (uint64_t)trace->process->start_unix_ns) {
        return complain("%s: the trace of another run than %s", path, trace->process->input);
    }
    return trace->file.length >= header->file_bytes ||
           complain("%s: truncated trace; copy it again", path);
}

const char *trace_path(const struct process *process, struct pool *pool)
{
    const char *input = process->input;

    if (!process->trace) {
        return NULL;
    }
    const char *beside = pool_format(pool, "%.*s%s", (int)(basename(input) - input), input,
                                     basename(process->trace));
    return access(beside, F_OK) == 0 || access(process->trace, F_OK) != 0 ? beside : process->trace;
}

bool trace_open(struct trace *trace, const struct process *process)
{
    struct pool pool = {0};

    *trace = (struct trace){.process = process};
    if (process->unsaved_trace.bytes) {
        trace->file = process->unsaved_trace;
        return read_chunks(trace, process->input);
    }
    if (!process->trace && !process_has_whole_run(process)) {
        return complain("%s has no timeline: it is not from a GPU trace or a database",
                        process->input);
    }
    if (!process->trace) {
        return complain("%s has no trace; run the program again with PROFSHIM_TRACE=1",
                        process->input);
    }
    const char *path = trace_path(process, &pool);
    bool opened =
        file_map(path, &trace->file) && check_header(trace, path) && read_chunks(trace, path);
    pool_free(&pool);
    return opened;
}

void trace_close(struct trace *trace)
{
    free(trace->calls.items);
    free(trace->links.items);
    free(trace->gpu_events.items);
    if (trace->process && !trace->process->unsaved_trace.bytes) {
        file_unmap(trace->file);
    }
}

const struct traced_link *trace_find_link(const struct trace *trace, uint32_t correlation)
{
    struct traced_link wanted = {.correlation = correlation};

    if (trace->links.count == 0 || correlation == 0) {
        return NULL;
    }
    return bsearch(&wanted, trace->links.items, trace->links.count, sizeof wanted, compare_links);
}
