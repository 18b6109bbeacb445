/* Adds single events to a run's totals and to its trace. */
#include "tools/import/nvidia/run.h"
#include "tools/resolve/resolve.h"
#include "tools/support/text.h"

#include <string.h>

enum key_sort {
    KEY_CALL,
    KEY_WORK,
    KEY_PAGING,
    KEY_SORT_COUNT,
};

static record_ref trace_key(struct process *process, enum key_sort sort, int64_t position,
                            bool is_new)
{
    int64_t key = position * KEY_SORT_COUNT + sort + 1;

    if (is_new) {
        *LIST_PUSH(process->trace_keys) = (struct profile_trace_key){
            .key = key,
            .call = sort == KEY_CALL ? position : MISSING,
            .work = sort == KEY_WORK ? position : MISSING,
            .paging = sort == KEY_PAGING ? position : MISSING,
        };
    }
    return (record_ref)key;
}

static uint32_t traced(int64_t number)
{
    return number >= 0 && number < TRACE_UNKNOWN ? (uint32_t)number : TRACE_UNKNOWN;
}

static bool is_timed(const struct nvidia_event *event)
{
    return event->start_ns != MISSING && event->ns != MISSING;
}

static uint64_t end_of(const struct nvidia_event *event)
{
    return (uint64_t)amount_sum(event->start_ns, amount_or_zero(event->ns));
}

static void add_call(struct nvidia_run *run, const struct nvidia_event *event)
{
    struct profile_call *call = nvidia_run_call(run, "cuda", event->name);
    int64_t position = call - run->process->calls.items;
    /* To a query, "not ready" is an answer. */
    bool failed = event->value > 0 && !text_ends_with(call->api, "Query");
    struct trace_call entry = {
        .call = trace_key(run->process, KEY_CALL, position, call->calls == 0),
        .tid = event->thread == MISSING ? 0 : (int32_t)(event->thread & INT32_MAX),
        .start_ticks = (uint64_t)event->start_ns,
        .end_ticks = end_of(event),
    };
    struct trace_link link = {
        .correlation = traced(event->correlation),
        .tid = entry.tid,
        .ticks = entry.start_ticks,
    };

    nvidia_widen(&call->min_ns, &call->max_ns, call->calls == 0, event->ns, event->ns);
    call->calls++;
    call->errors = amount_sum(call->errors, event->value == MISSING ? MISSING : failed);
    call->total_ns = amount_sum(call->total_ns, event->ns);
    call->sum_squared_ns += (double)event->ns * (double)event->ns;
    idle_time_add_call(&run->idle, event->thread, event->correlation, position,
                       (struct interval){entry.start_ticks, entry.end_ticks});
    trace_writer_add(&run->trace, TRACE_CALL, &entry, sizeof entry);
    if (link.correlation == 0 || link.correlation == TRACE_UNKNOWN) {
        return;
    }
    trace_writer_add(&run->trace, TRACE_LINK, &link, sizeof link);
    struct index_key key = {link.correlation, 0};
    if (call->errors != MISSING && index_find(&run->correlations, key) == 0 &&
        !index_insert(&run->correlations, key, (uint32_t)position + 1)) {
        memory_or_die(NULL);
    }
}

static void add_queue_wait(struct nvidia_run *run, const struct nvidia_event *event)
{
    uint32_t known =
        index_find(&run->correlations, (struct index_key){(uint64_t)event->correlation, 0});

    if (known && is_timed(event)) {
        struct profile_call *call = &run->process->calls.items[known - 1];
        call->queue_wait_ns = amount_sum(call->queue_wait_ns, event->ns);
    }
}

static uint16_t device_of(const struct nvidia_event *event)
{
    return event->device != MISSING && event->device < RECORDING_NO_DEVICE ? (uint16_t)event->device
                                                                           : RECORDING_NO_DEVICE;
}

static int64_t volume(const int64_t sides[3])
{
    int64_t area = 0;
    int64_t whole = 0;
    bool is_known = sides[0] != MISSING && sides[1] != MISSING && sides[2] != MISSING &&
                    !__builtin_mul_overflow(sides[0], sides[1], &area) &&
                    !__builtin_mul_overflow(area, sides[2], &whole);

    return is_known ? whole : MISSING;
}

static void add_shape(struct nvidia_run *run, const struct nvidia_event *event, int64_t work)
{
    struct process *process = run->process;
    struct profile_kernel_shape launch = {
        .work = work,
        .block_threads = volume(event->block),
        .shared_bytes = amount_sum(event->static_shared_bytes, event->dynamic_shared_bytes),
        .blocks = volume(event->grid),
    };

    if (launch.blocks == MISSING || launch.block_threads == MISSING) {
        return;
    }
    interner_add_number(&run->shape_keys, work);
    interner_add_number(&run->shape_keys, launch.block_threads);
    interner_add_number(&run->shape_keys, launch.shared_bytes);
    interner_add_number(&run->shape_keys, (int64_t)kernel_grid_class((uint64_t)launch.blocks));
    size_t position = interner_finish_key(&run->shape_keys);
    if (position == process->kernel_shapes.count) {
        *LIST_PUSH(process->kernel_shapes) = launch;
    }
    struct profile_kernel_shape *shape = &process->kernel_shapes.items[position];
    shape->blocks = amount_larger(shape->blocks, launch.blocks);
    shape->count++;
    shape->gpu_ns = amount_sum(shape->gpu_ns, event->ns);
}

static void trace_work(struct nvidia_run *run, const struct nvidia_event *event, record_ref key)
{
    struct trace_gpu_work entry = {
        .work = key,
        .correlation = traced(event->correlation),
        .context = traced(event->context),
        .stream = traced(event->stream),
        .source_memory = event->source,
        .destination_memory = event->destination,
        .start_ns = (uint64_t)event->start_ns,
        .end_ns = end_of(event),
        .bytes = (uint64_t)event->value,
        .shape.static_shared_bytes = traced(event->static_shared_bytes),
        .shape.dynamic_shared_bytes = traced(event->dynamic_shared_bytes),
    };

    for (size_t axis = 0; axis < COUNT_OF(event->grid); axis++) {
        entry.shape.grid[axis] = traced(event->grid[axis]);
        entry.shape.block[axis] = traced(event->block[axis]);
    }
    trace_writer_add(&run->trace, TRACE_GPU_WORK, &entry, sizeof entry);
}

static void add_work(struct nvidia_run *run, const struct nvidia_event *event)
{
    struct profile_gpu_work *work = nvidia_run_work(run, event);
    int64_t position = work - run->process->gpu_work.items;
    bool is_kernel = text_equals(event->kind, "kernel");
    bool is_first = work->first_start_ns == MISSING;
    int64_t count = event->count > 1 ? event->count : 1;

    if (!is_kernel) {
        /* A batch has only the sum of its copies. */
        int64_t each = count > 1 ? MISSING : event->value;
        nvidia_widen(&work->min_bytes, &work->max_bytes, work->count == 0, each, each);
        work->bytes = amount_sum(work->bytes, event->value);
    }
    work->count = amount_sum(work->count, count);
    if (!is_timed(event)) {
        work->untimed = amount_sum(work->untimed, count);
        return;
    }
    work->gpu_ns = is_first ? event->ns : amount_sum(work->gpu_ns, event->ns);
    if (is_kernel) {
        add_shape(run, event, position);
    }
    if (is_first || event->start_ns < work->first_start_ns) {
        work->first_start_ns = event->start_ns;
        work->first_ns = event->ns;
        work->first_blocks = volume(event->grid);
        work->first_block_threads = volume(event->block);
    }
    struct launch launch = {(uint64_t)event->start_ns, end_of(event), (uint32_t)position,
                            device_of(event)};
    uint64_t submission = idle_time_submission(&run->idle, event->correlation);
    if (is_kernel) {
        timeline_add_kernel(nvidia_run_timeline(run),
                            &(struct timeline_kernel){launch, event->name, submission, true});
    } else if (!text_equals(event->way, "h2h")) {
        timeline_add_work(nvidia_run_timeline(run), launch.device,
                          (struct interval){launch.start_ns, launch.end_ns}, submission);
    }
    trace_work(run, event, trace_key(run->process, KEY_WORK, position, is_first));
}

static void add_paging(struct nvidia_run *run, const struct nvidia_event *event)
{
    struct profile_paging *paging = nvidia_run_paging(run, event);
    int64_t position = paging - run->process->paging.items;
    int64_t value = text_equals(event->way, "cpu-fault") ? 0 : event->value;
    int64_t ns = amount_or_zero(event->ns);
    struct trace_paging entry = {
        .paging = trace_key(run->process, KEY_PAGING, position, paging->count == 0),
        .start_ns = (uint64_t)event->start_ns,
        .end_ns = end_of(event),
        .value = (uint64_t)event->value,
        .address = (uint64_t)event->address,
    };
    int counter = text_find(paging_counter_names, COUNT_OF(paging_counter_names), event->way);
    int cause = text_find(paging_cause_names, COUNT_OF(paging_cause_names), event->cause);
    bool is_instant = text_equals(event->way, "cpu-fault") ||
                      text_equals(event->way, "remote-map") ||
                      text_ends_with(event->way, "-thrashing");

    nvidia_widen(&paging->min_value, &paging->max_value, paging->count == 0, value, value);
    paging->count++;
    paging->value = amount_sum(paging->value, value);
    if (event->start_ns == MISSING || (event->ns == MISSING && !is_instant)) {
        paging->untimed++;
        return;
    }
    paging->ns = amount_sum(paging->ns, ns);
    uint64_t elapsed_ns = timeline_add_paging(
        nvidia_run_timeline(run),
        &(struct timeline_paging){
            .paging = (uint32_t)position,
            .device = device_of(event),
            /* nvprof's thrashing has no side, and the timeline needs none. */
            .counter = counter < 0 ? PAGING_GPU_THRASHING : (enum paging_counter)counter,
            .cause = cause < 0 ? CAUSE_NONE : (enum paging_cause)cause,
            .time = {entry.start_ns, entry.end_ns},
            .value = value == MISSING ? 0 : (uint64_t)value,
        });
    paging->elapsed_ns = amount_sum(amount_or_zero(paging->elapsed_ns), (int64_t)elapsed_ns);
    trace_writer_add(&run->trace, TRACE_PAGING, &entry, sizeof entry);
}

void nvidia_run_add(struct nvidia_run *run, const struct nvidia_event *event)
{
    if (strcmp(event->kind, "paging") == 0) {
        add_paging(run, event);
    } else if (strcmp(event->kind, "queue-wait") == 0) {
        add_queue_wait(run, event);
    } else if (strcmp(event->kind, "call") != 0) {
        add_work(run, event);
    } else if (is_timed(event)) {
        add_call(run, event);
    }
}
