#include "preload/runtimes/cuda/cupti/gpu_work.h"

#include "preload/output/trace_file.h"
#include "preload/runtimes/cuda/cupti/capture_windows.h"
#include "preload/runtimes/cuda/cupti/device_times.h"
#include "preload/runtimes/cuda/cupti/graph_nodes.h"
#include "preload/runtimes/cuda/cupti/kernel_names.h"
#include "preload/state/recording.h"
#include "preload/support/index.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    KNOWN_NAMES = 17,
    /* Launches of further shapes count in their work's record alone. */
    MAX_SHAPES = 1 << 15,
};

/* The id in the high half, its call in the low. */
static _Atomic uint64_t expected[GPU_WORK_REMEMBERED_IDS];
/* Beside each, where its call is in its thread's history. */
static _Atomic uint32_t bookmarks[GPU_WORK_REMEMBERED_IDS];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct index work_records;
static struct index name_records;
static struct index shape_records;
/* Numbers each pair of a graph's launch and a captured call. */
static struct index graph_origins;

void gpu_work_expect(uint32_t correlation, record_ref call, uint32_t bookmark)
{
    atomic_store_explicit(&bookmarks[correlation % GPU_WORK_REMEMBERED_IDS], bookmark,
                          memory_order_relaxed);
    atomic_store_explicit(&expected[correlation % GPU_WORK_REMEMBERED_IDS],
                          (uint64_t)correlation << 32 | call, memory_order_release);
}

record_ref gpu_work_call_of(uint32_t correlation)
{
    uint64_t entry = expected[correlation % GPU_WORK_REMEMBERED_IDS];

    return entry >> 32 == correlation ? (record_ref)entry : 0;
}

/*
 * A template's name may have a thousand characters to hash, but CUPTI gives all of a kernel's
 * records the same pointer. It is trusted only within a batch, since modules can be unloaded.
 */
struct known_name {
    const char *text;
    record_ref record;
};

static record_ref find_name(struct known_name known[KNOWN_NAMES], const char *text)
{
    struct known_name *name = &known[(uintptr_t)text / sizeof(max_align_t) % KNOWN_NAMES];

    if (text && name->text != text) {
        *name = (struct known_name){text, kernel_names_intern(&name_records, text)};
    }
    return text ? name->record : 0;
}

/* A key has no room for both calls, so their pair's number stands in for them. */
static uint32_t graph_origin(record_ref call, record_ref captured_by)
{
    struct index_key pair = {call, captured_by};

    if (index_find(&graph_origins, pair) == 0) {
        index_insert(&graph_origins, pair, graph_origins.count + 1);
    }
    return index_find(&graph_origins, pair);
}

static struct record_gpu_work *find_record(const struct gpu_event *event, record_ref call,
                                           record_ref name)
{
    bool pageable =
        event->source == TRACE_MEMORY_PAGEABLE || event->destination == TRACE_MEMORY_PAGEABLE;
    record_ref captured_by = event->graph_node != 0 ? graph_nodes_call_of(event->graph_node) : 0;
    uint32_t origin = captured_by != 0 ? graph_origin(call, captured_by) : call;
    uint64_t sort = (uint64_t)(captured_by != 0) << 15 | (uint64_t)event->kind << 8 |
                    (uint64_t)event->direction << 1 | pageable;
    uint64_t devices = (uint64_t)event->device << 32 | (uint64_t)event->source_device << 16 |
                       event->destination_device;
    struct index_key key = {(uint64_t)origin << 32 | name, devices << 16 | sort};
    record_ref known = index_find(&work_records, key);

    if (known) {
        return recording_at(known);
    }
    struct record_gpu_work *work = recording_append(sizeof *work);
    if (work) {
        work->call = call;
        work->captured_by = captured_by;
        work->name = name;
        work->kind = (uint8_t)event->kind;
        work->direction = (uint8_t)event->direction;
        work->pageable = pageable;
        work->device = event->device;
        work->source_device = event->source_device;
        work->destination_device = event->destination_device;
        work->registers = event->registers;
        work->min_bytes = UINT64_MAX;
        work->first_start_ns = UINT64_MAX;
        index_insert(&work_records, key, recording_publish(work, RECORD_GPU_WORK));
    }
    return work;
}

static uint64_t volume(const uint32_t sides[3])
{
    return (uint64_t)sides[0] * sides[1] * sides[2];
}

static void add_shape(const struct record_gpu_work *work, const struct gpu_event *event)
{
    uint64_t blocks = volume(event->shape.grid);
    uint32_t threads = (uint32_t)volume(event->shape.block);
    uint64_t shared_bytes =
        (uint64_t)event->shape.static_shared_bytes + event->shape.dynamic_shared_bytes;
    struct index_key key = {(uint64_t)recording_ref_of(work) << 32 | threads,
                            shared_bytes << 8 | kernel_grid_class(blocks)};
    record_ref known = index_find(&shape_records, key);
    struct record_kernel_shape *shape = known ? recording_at(known) : NULL;

    if (!known && shape_records.count < MAX_SHAPES &&
        (shape = recording_append(sizeof *shape)) != NULL) {
        shape->work = recording_ref_of(work);
        shape->block_threads = threads;
        shape->shared_bytes = shared_bytes;
        index_insert(&shape_records, key, recording_publish(shape, RECORD_KERNEL_SHAPE));
    }
    if (shape) {
        shape->blocks = blocks > shape->blocks ? blocks : shape->blocks;
        shape->count++;
        shape->gpu_ns += event->end_ns - event->start_ns;
    }
}

static void add_to(struct record_gpu_work *work, const struct gpu_event *event)
{
    uint64_t count = event->batch_count > 1 ? event->batch_count : 1;
    uint64_t most_bytes = count > 1 ? UINT64_MAX : event->bytes;

    work->count += count;
    work->bytes += event->bytes;
    work->min_bytes = event->bytes < work->min_bytes ? event->bytes : work->min_bytes;
    work->max_bytes = most_bytes > work->max_bytes ? most_bytes : work->max_bytes;
    if (!gpu_event_is_timed(event)) {
        work->untimed += count;
        return;
    }
    work->gpu_ns += event->end_ns - event->start_ns;
    if (event->kind == GPU_KERNEL) {
        add_shape(work, event);
    }
    if (event->start_ns < work->first_start_ns) {
        work->first_start_ns = event->start_ns;
        work->first_ns = event->end_ns - event->start_ns;
        work->first_blocks = volume(event->shape.grid);
        work->first_block_threads = volume(event->shape.block);
    }
}

static void trace(const struct record_gpu_work *work, const struct gpu_event *event)
{
    static struct trace_stream stream;
    struct trace_gpu_work entry = {
        .work = recording_ref_of(work),
        .correlation = event->correlation,
        .context = event->context,
        .stream = event->stream,
        .source_memory = event->source,
        .destination_memory = event->destination,
        .start_ns = event->start_ns,
        .end_ns = event->end_ns,
        .bytes = event->bytes,
        .shape = event->shape,
    };

    trace_file_append(&stream, TRACE_GPU_WORK, &entry, sizeof entry);
}

/* NULL if it is not counted. */
static const struct record_gpu_work *count_event(const struct gpu_event *event,
                                                 struct known_name names[KNOWN_NAMES])
{
    record_ref call = gpu_work_call_of(event->correlation);

    if (call == GPU_WORK_IGNORED || (call == 0 && !capture_windows_cover(event->start_ns))) {
        return NULL;
    }
    struct record_gpu_work *work = find_record(event, call, find_name(names, event->name));
    if (!work) {
        __atomic_fetch_add(&recording->gpu_dropped_records, 1, __ATOMIC_RELAXED);
        return NULL;
    }
    add_to(work, event);
    if (gpu_event_is_timed(event) && trace_is_on()) {
        trace(work, event);
    }
    return work;
}

void gpu_work_add(const struct gpu_event *events, size_t count)
{
    struct known_name names[KNOWN_NAMES] = {0};
    struct timed_work timed[GPU_WORK_BATCH];
    size_t timed_count = 0;

    pthread_mutex_lock(&mutex);
    for (const struct gpu_event *event = events; event < events + count; event++) {
        const struct record_gpu_work *work = count_event(event, names);
        /* The CPU makes the copies within the host. */
        if (work && gpu_event_is_timed(event) && event->direction != DIRECTION_H2H) {
            timed[timed_count++] =
                (struct timed_work){work,
                                    {event->start_ns, event->end_ns},
                                    bookmarks[event->correlation % GPU_WORK_REMEMBERED_IDS]};
        }
    }
    pthread_mutex_unlock(&mutex);
    if (timed_count > 0) {
        device_times_add_work(timed, timed_count);
    }
}
