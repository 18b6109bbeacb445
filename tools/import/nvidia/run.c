#include "tools/import/nvidia/run.h"

#include "tools/import/nvidia/names.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

struct nvidia_event nvidia_event_of(const char *kind)
{
    return (struct nvidia_event){
        .kind = kind,
        .start_ns = MISSING,
        .ns = MISSING,
        .value = MISSING,
        .count = MISSING,
        .address = MISSING,
        .device = MISSING,
        .source_device = MISSING,
        .destination_device = MISSING,
        .context = MISSING,
        .stream = MISSING,
        .thread = MISSING,
        .correlation = MISSING,
        .registers = MISSING,
        .grid = {MISSING, MISSING, MISSING},
        .block = {MISSING, MISSING, MISSING},
        .static_shared_bytes = MISSING,
        .dynamic_shared_bytes = MISSING,
    };
}

void nvidia_run_start(struct nvidia_run *run, struct import *import, const char *command,
                      int64_t pid)
{
    const char *path =
        command ? pool_format(&import->profile->pool, "%.*s", (int)strcspn(command, " "), command)
                : import->path;

    *run = (struct nvidia_run){
        .import = import,
        .process = import_add_process(import, basename(path)),
    };
    run->idle.process = run->process;
    run->process->command = import_text(import, command);
    run->process->pid = pid <= INT32_MAX ? pid : MISSING;
}

/* The files name no call sites, so every call has the one path. */
static int64_t unknown_path(struct process *process)
{
    if (process->paths.count == 0) {
        *LIST_PUSH(process->frames) = (struct profile_frame){
            .function = UNKNOWN_CALL,
            .line = MISSING,
            .function_line = MISSING,
            .offset = MISSING,
        };
        *LIST_PUSH(process->paths) = (struct profile_path){.parent = MISSING, .frame = 0};
    }
    return 0;
}

struct profile_call *nvidia_run_call(struct nvidia_run *run, const char *kind, const char *name)
{
    struct process *process = run->process;
    struct pool *pool = &run->import->profile->pool;

    interner_add_text(&run->call_keys, kind);
    interner_add_text(&run->call_keys, name);
    size_t position = interner_finish_key(&run->call_keys);
    if (position == process->calls.count) {
        int64_t path = unknown_path(process);
        *LIST_PUSH(process->calls) = (struct profile_call){
            .thread = MISSING,
            .path = path,
            .region = MISSING,
            .kind = kind,
            .api =
                text_equals(kind, "cuda") ? nvidia_api_name(pool, name) : text_as_utf8(pool, name),
            .unfinished = MISSING,
            .bytes = MISSING,
            .events = pool_allocate(pool, 0, sizeof(int64_t)),
        };
    }
    return &process->calls.items[position];
}

static bool is_pageable(const struct nvidia_event *event)
{
    return event->source == TRACE_MEMORY_PAGEABLE || event->destination == TRACE_MEMORY_PAGEABLE;
}

struct profile_gpu_work *nvidia_run_work(struct nvidia_run *run, const struct nvidia_event *event)
{
    struct process *process = run->process;
    struct pool *pool = &run->import->profile->pool;
    struct index_key correlation = {(uint64_t)event->correlation, 0};
    int64_t call = (int64_t)index_find(&run->correlations, correlation) - 1;

    interner_add_text(&run->work_keys, event->kind);
    interner_add_text(&run->work_keys, event->name);
    interner_add_text(&run->work_keys, event->way);
    interner_add_number(&run->work_keys, call);
    interner_add_number(&run->work_keys, event->device);
    interner_add_number(&run->work_keys, event->source_device);
    interner_add_number(&run->work_keys, event->destination_device);
    interner_add_number(&run->work_keys, is_pageable(event));
    size_t position = interner_finish_key(&run->work_keys);
    if (position == process->gpu_work.count) {
        *LIST_PUSH(process->gpu_work) = (struct profile_gpu_work){
            .call = call,
            .kind = event->kind,
            .kernel = event->name ? nvidia_kernel_name(pool, event->name) : NULL,
            .direction = event->way,
            .device = event->device,
            .pageable = is_pageable(event),
            .min_bytes = MISSING,
            .max_bytes = MISSING,
            .registers = event->registers,
            UNTIMED_GPU_WORK,
        };
        process->gpu_work.items[position].source_device = event->source_device;
        process->gpu_work.items[position].destination_device = event->destination_device;
    }
    return &process->gpu_work.items[position];
}

struct profile_paging *nvidia_run_paging(struct nvidia_run *run, const struct nvidia_event *event)
{
    struct process *process = run->process;

    interner_add_text(&run->paging_keys, event->way);
    interner_add_text(&run->paging_keys, event->cause);
    interner_add_number(&run->paging_keys, event->speculative);
    interner_add_number(&run->paging_keys, event->device);
    size_t position = interner_finish_key(&run->paging_keys);
    if (position == process->paging.count) {
        *LIST_PUSH(process->paging) = (struct profile_paging){
            .allocation = MISSING,
            .path = MISSING,
            .event = event->way,
            .cause = event->cause,
            .speculative = event->speculative,
            .repeats = MISSING,
            .elapsed_ns = MISSING,
            .device = event->device,
        };
    }
    process->paging_seen = true;
    return &process->paging.items[position];
}

void nvidia_widen(int64_t *min, int64_t *max, bool is_first, int64_t low, int64_t high)
{
    *min = is_first || low < *min ? low : *min;
    *max = is_first ? high : amount_larger(*max, high);
}

struct profile_gpu *nvidia_run_gpu(struct nvidia_run *run, int64_t device)
{
    return device != MISSING && device < TIMELINE_MAX_DEVICES
               ? process_add_gpu(run->process, (size_t)device)
               : NULL;
}

void nvidia_run_name_gpu(struct nvidia_run *run, int64_t device, const char *name)
{
    struct profile_gpu *gpu = nvidia_run_gpu(run, device);

    if (gpu && !gpu->name) {
        gpu->name = import_text(run->import, name);
    }
}

void nvidia_run_note(struct nvidia_run *run, const char *text)
{
    char *note = text_as_utf8(&run->import->profile->pool, text);

    text_replace_control_characters(note);
    LIST_PUSH(run->process->notes)->text = note;
}

static void charge_kernel(void *context, uint32_t paging, const struct launch *launch,
                          struct paging_amounts amounts)
{
    struct nvidia_run *run = context;
    struct process *process = run->process;
    bool is_first =
        (int64_t)launch->start_ns == process->gpu_work.items[launch->work].first_start_ns;

    interner_add_number(&run->part_keys, paging);
    interner_add_number(&run->part_keys, launch->work);
    interner_add_number(&run->part_keys, is_first);
    size_t position = interner_finish_key(&run->part_keys);
    if (position == process->kernel_paging.count) {
        *LIST_PUSH(process->kernel_paging) = (struct profile_kernel_paging){
            .paging = paging, .work = launch->work, .first = is_first};
    }
    struct profile_kernel_paging *part = &process->kernel_paging.items[position];
    part->count = amount_sum(part->count, (int64_t)(amounts.count & INT64_MAX));
    part->value = amount_sum(part->value, (int64_t)(amounts.value & INT64_MAX));
    part->ns = amount_sum(part->ns, (int64_t)(amounts.ns & INT64_MAX));
}

static void add_note(void *run, const char *text)
{
    nvidia_run_note(run, text);
}

struct timeline *nvidia_run_timeline(struct nvidia_run *run)
{
    if (!run->timeline) {
        run->timeline = memory_allocate(1, sizeof *run->timeline);
        run->timeline->kernels =
            (struct running_kernels){.charge = charge_kernel, .note = add_note, .context = run};
        run->timeline->on_gap = idle_time_charge_gap;
        run->timeline->context = &run->idle;
    }
    return run->timeline;
}

static void finish_timeline(struct nvidia_run *run)
{
    struct process *process = run->process;
    struct gpu_times times;

    if (!run->timeline) {
        return;
    }
    timeline_close_gaps(run->timeline, UINT64_MAX);
    running_kernels_finish(&run->timeline->kernels);
    for (size_t i = 0; i < process->kernel_paging.count; i++) {
        struct profile_kernel_paging *part = &process->kernel_paging.items[i];
        part->value = process->paging.items[part->paging].value == MISSING ? MISSING : part->value;
    }
    for (int device = 0; device < TIMELINE_MAX_DEVICES; device++) {
        if (timeline_totals(run->timeline, (uint16_t)device, &times)) {
            profile_gpu_set_times(nvidia_run_gpu(run, device), &times);
        }
    }
    timeline_free(run->timeline);
    free(run->timeline);
}

/* A call is known by the work that it gave, if that accounts for every time that it succeeded. */
static void describe_calls(struct process *process)
{
    struct given {
        const char *kind;
        int64_t count;
        int64_t bytes;
    } *given = memory_allocate(process->calls.count, sizeof *given);

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (work->call != MISSING) {
            struct given *sum = &given[work->call];
            *sum = (struct given){work->kind, amount_sum(sum->count, work->count),
                                  amount_sum(sum->bytes, work->bytes)};
        }
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        struct profile_call *call = &process->calls.items[i];
        if (given[i].kind && given[i].count == call->calls - call->errors) {
            call->role = text_equals(given[i].kind, "kernel") ? "launch" : given[i].kind;
            call->bytes = given[i].bytes;
        }
    }
    free(given);
}

static bool lacks_its_kernels(const struct process *process)
{
    bool has_launches = false;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        if (process->gpu_work.items[i].kernel) {
            return false;
        }
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        const char *api = process->calls.items[i].api;
        has_launches |= text_equals(api, "cudaLaunch") || text_contains(api, "LaunchKernel");
    }
    return has_launches;
}

bool nvidia_run_finish(struct nvidia_run *run)
{
    struct process *process = run->process;

    describe_calls(process);
    if (lacks_its_kernels(process)) {
        run->is_partial = true;
        nvidia_run_note(run, NVIDIA_NO_KERNELS);
    }
    finish_timeline(run);
    idle_time_finish(&run->idle);
    if (process->gpu_work.count > 0 || process->paging.count > 0) {
        process->gpu_tracing = run->is_partial ? "partial" : "complete";
    }
    interner_free(&run->call_keys);
    interner_free(&run->work_keys);
    interner_free(&run->shape_keys);
    interner_free(&run->paging_keys);
    interner_free(&run->part_keys);
    index_clear(&run->correlations);
    bool finished = trace_writer_finish(&run->trace, process);
    *run = (struct nvidia_run){0};
    return finished;
}
