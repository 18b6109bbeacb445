/* Adds a note for everything that makes a process's figures less than whole. */
#include "tools/resolve/resolver.h"

#include "tools/resolve/resolver.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <string.h>

static bool is_sure_launch(const struct profile_call *call)
{
    return call_has(call, CALL_MAY_USE_GPU) && !call_has(call, CALL_MAPS_DATA) &&
           call_has(call, CALL_LAUNCHES) && call->calls_in_capture <= 0;
}

static int64_t launches_without_records(const struct process *process)
{
    int64_t launches = 0;
    int64_t kernels = 0;

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (is_sure_launch(call)) {
            launches = amount_sum(launches, amount_remainder(call->calls, call->errors));
        }
    }
    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (work->kernel && work->call != MISSING &&
            is_sure_launch(&process->calls.items[work->call])) {
            kernels = amount_sum(kernels, work->count);
        }
    }
    return amount_remainder(launches, kernels);
}

static void note_undelivered(struct resolver *resolver)
{
    uint32_t flags = resolver->recording->header->flags;

    if (!(flags & RECORDING_GPU_TIMED) || (flags & RECORDING_GPU_FLUSHED)) {
        return;
    }
    int64_t launches = launches_without_records(resolver->process);
    const char *lost =
        launches > 0 ? pool_format(resolver->pool,
                                   "the GPU records of the last %" PRId64 " launches", launches)
                     : "any GPU records of the last moments";
    NOTE(resolver, "%s were never delivered, so GPU times may be too low or n/a; %s", lost,
         resolver->process->finished ? "finish the GPU's work in main, and return from it"
                                     : "end by exit or by returning from main");
}

static void note_unreadable(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_GPU_LOSSES) {
        const struct record_gpu_losses *losses = recording_record(resolver->recording, ref);
        if (losses->unknown_records > 0) {
            NOTE(resolver,
                 "%" PRIu64 " GPU records are of kinds that profshim does not know, and "
                 "are left out",
                 losses->unknown_records);
        }
        if (losses->broken_buffers > 0 && !text_equals(resolver->process->gpu_tracing, "off")) {
            resolver->process->gpu_tracing = "partial";
            NOTE(resolver,
                 "%" PRIu64 " of CUPTI's buffers could not be read to the end, so GPU "
                 "times and counts are too low",
                 losses->broken_buffers);
        }
    }
}

static void note_gpu_gaps(struct resolver *resolver)
{
    const struct recording_header *header = resolver->recording->header;
    const struct process *process = resolver->process;
    int64_t untimed = 0;
    int64_t unjoined = 0;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        untimed = amount_sum(untimed, work->untimed);
        unjoined = amount_sum(unjoined, work->call == MISSING ? work->count : 0);
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        untimed = amount_sum(untimed, process->paging.items[i].untimed);
    }
    if (unjoined > 0) {
        NOTE(resolver,
             "%" PRId64 " GPU records fit no measured call, and are shown as [unknown call]",
             unjoined);
    }
    if (header->gpu_dropped_records > 0) {
        NOTE(resolver, "CUPTI dropped %" PRIu64 " GPU records, so GPU times and counts are too low",
             header->gpu_dropped_records);
    }
    if (untimed > 0) {
        NOTE(resolver, "%" PRId64 " GPU records came without times, so GPU times are too low",
             untimed);
    }
}

static void note_paging_gaps(struct resolver *resolver)
{
    const struct process *process = resolver->process;
    const char *refusal = recording_property(resolver->recording, TEXT_PAGING_REFUSAL);
    uint32_t flags = resolver->recording->header->flags;

    if (!process_has_managed_memory(process) || process->paging_seen) {
        return;
    }
    if (refusal) {
        NOTE(resolver, "migrations and page faults are n/a: %s",
             text_as_utf8(resolver->pool, refusal));
    } else if (!(flags & RECORDING_PAGING_COUNTED)) {
        NOTE(resolver,
             "migrations and page faults are n/a without CUPTI's tracing; see `profshim doctor`");
    } else if (flags & RECORDING_GPU_FLUSHED) {
        NOTE(resolver, "migrations and page faults are n/a: CUPTI reported none at all, as it may "
                       "on a partitioned GPU or one that shares the CPU's memory");
    }
}

/* Where a driver did start, the shim has explained any missing CUPTI. */
static void note_unseen_cudart(struct resolver *resolver)
{
    const struct process *process = resolver->process;

    if (!process->finished || process->gpus.count > 0 ||
        !text_equals(process->gpu_tracing, "off")) {
        return;
    }
    for (size_t i = 0; i < resolver->places.modules.count; i++) {
        const struct code_module *module = resolver->places.modules.items[i];
        if (module->binary && binary_has_symbol_with(module->binary, "libcudart_static_")) {
            NOTE(resolver,
                 "CUDA calls are n/a: the static cudart in %s is seen only on a working GPU; "
                 "see `profshim doctor`, or build with -cudart shared",
                 module->name);
            return;
        }
    }
}

/* nvcc links in the GPU's side of the runtime only for device code that calls it. */
static void check_device_launches(struct resolver *resolver, const struct code_module *module)
{
    if (binary_section_holds(module->binary, "__nv_module_id", "cuda_device_runtime")) {
        resolver->process->has_unseen_gpu_work = true;
        NOTE(resolver,
             "kernels in %s can launch others, which CUPTI does not report: their time is in "
             "their parents', and the number of kernels is n/a",
             module->name);
    }
}

/* A copy of CUPTI that is linked in cannot be intercepted. It has this text even if stripped. */
static void check_own_cupti(struct resolver *resolver, const struct code_module *module)
{
    const char *claim = "cuptiSubscribe";

    if (!binary_section_holds(module->binary, ".dynstr", claim) &&
        (binary_section_holds(module->binary, ".rodata", claim) ||
         binary_has_symbol_with(module->binary, claim))) {
        NOTE(resolver,
             "%s can use CUPTI itself, which serves one client; if its own profiler found CUPTI "
             "taken, set PROFSHIM_CUPTI_LIB=none",
             module->name);
    }
}

static void note_unseen_work(struct resolver *resolver)
{
    struct process *process = resolver->process;

    if (text_equals(process->gpu_tracing, "off")) {
        return;
    }
    process->has_unseen_gpu_work = resolver->recording->header->flags & RECORDING_GPU_WORK_UNSEEN;
    for (size_t i = 0; i < resolver->places.modules.count; i++) {
        const struct code_module *module = resolver->places.modules.items[i];
        if (module->owner == OWNER_USER && module->binary) {
            check_device_launches(resolver, module);
            check_own_cupti(resolver, module);
        }
    }
}

/* After the calls and the GPU's work. It may find that the tracing was only partial. */
static void resolve_gpu_caveats(struct resolver *resolver)
{
    note_gpu_gaps(resolver);
    note_undelivered(resolver);
    note_unreadable(resolver);
    note_unseen_work(resolver);
    note_paging_gaps(resolver);
    note_unseen_cudart(resolver);
}

enum {
    MAX_UNFINISHED_NOTES = 4,
    /* Generous for what a thread takes to start and to end, which is outside its own total. */
    THREAD_ENDS_NS = 500 * 1000,
    NOTABLE_CPU_SHARE = 10,
};

static void note_ending(struct resolver *resolver)
{
    const struct process *process = resolver->process;

    if (process->finished) {
        return;
    }
    const char *figures = process->sample_hz > 0 ? "CPU time and events are as of its last sample"
                                                 : "without sampling, CPU time and events are n/a";
    if (process->signal != MISSING) {
        NOTE(resolver, "killed by signal %" PRId64 " (%s); %s", process->signal,
             strsignal((int)process->signal), figures);
    } else {
        NOTE(resolver, "unfinished: killed, replaced by exec or still running; %s", figures);
    }
}

static const struct profile_frame *site_of(const struct resolver *resolver, size_t call)
{
    static const struct profile_frame unknown = {.function = UNKNOWN_PLACE};
    int64_t path = resolver->sites.items[call];

    return path == MISSING ? &unknown : process_frame_of(resolver->process, path);
}

static void note_unfinished_calls(struct resolver *resolver)
{
    const struct process *process = resolver->process;
    const char *notes[MAX_UNFINISHED_NOTES];
    size_t noted = 0;

    /* Inner calls come later, and say more about where the program was. */
    for (size_t i = process->calls.count; i-- > 0 && noted < MAX_UNFINISHED_NOTES;) {
        const struct profile_call *call = &process->calls.items[i];
        const struct profile_frame *site = site_of(resolver, i);
        if (call->unfinished == 0) {
            continue;
        }
        const char *place =
            site->file && site->line != MISSING
                ? pool_format(resolver->pool, "%s:%" PRId64, basename(site->file), site->line)
                : site->function;
        notes[noted] =
            pool_format(resolver->pool, "still under way at the end, and not counted: %s%s at %s",
                        call_has(call, CALL_IS_REGION) ? "region " : "", call->api, place);
        /* Many threads may be in the same call. */
        if (text_find(notes, noted, notes[noted]) < 0) {
            resolver_note(resolver, notes[noted++]);
        }
    }
}

static void note_unmeasured_threads(struct resolver *resolver)
{
    const struct process *process = resolver->process;
    int64_t elsewhere_ns = process->finished ? process->cpu_ns : 0;
    int64_t ends_ns = 0;

    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        elsewhere_ns = amount_remainder(elsewhere_ns, thread->cpu_ns);
        ends_ns = amount_sum(ends_ns, thread->threads * THREAD_ENDS_NS);
    }
    int64_t unexplained_ns = amount_remainder(elsewhere_ns, ends_ns);
    if (unexplained_ns > NOTABLE_CPU_NS && unexplained_ns > process->cpu_ns / NOTABLE_CPU_SHARE) {
        NOTE(resolver,
             "%.0f%% of the CPU time was in threads that profshim did not see start, and could not "
             "reach; it is not sampled, and its events are not counted",
             100.0 * (double)elsewhere_ns / (double)process->cpu_ns);
    }
}

static void note_losses(struct resolver *resolver)
{
    const struct recording_header *header = resolver->recording->header;

    if (resolver->recording->length < header->used_bytes) {
        NOTE(resolver, "the recording could not grow on disk, so its newest call paths are lost");
    }
    if (header->lost_calls > 0) {
        NOTE(resolver,
             "%" PRIu64 " calls are not counted: the recording is full; use fewer "
             "distinct region names",
             header->lost_calls);
    }
}

static void note_capture(struct resolver *resolver)
{
    if (resolver->recording->header->flags & RECORDING_CAPTURE_BEGUN) {
        NOTE(resolver, "only what ran between cudaProfilerStart and Stop is counted, except in "
                       "allocations and in the totals of main, threads and the process");
    } else if (resolver->process->captured) {
        NOTE(resolver, "nothing was captured: the program never called cudaProfilerStart; unset "
                       "PROFSHIM_CAPTURE");
    }
}

static void note_names(struct resolver *resolver)
{
    for (size_t i = 0; i < resolver->places.modules.count; i++) {
        const struct code_module *module = resolver->places.modules.items[i];
        const char *flaw = places_flaw_of_module(module);
        if (flaw) {
            NOTE(resolver, "%s %s", text_as_utf8(resolver->pool, module->path), flaw);
            return;
        }
    }
    for (size_t i = 0; i < resolver->process->calls.count; i++) {
        const struct profile_call *call = &resolver->process->calls.items[i];
        const char *module = site_of(resolver, i)->file ? NULL : site_of(resolver, i)->module;
        if (module && !call_has(call, CALL_IS_MAIN)) {
            NOTE(resolver, "%s has no line numbers; compile it with -g", module);
            return;
        }
    }
}

void resolve_caveats(struct resolver *resolver)
{
    note_ending(resolver);
    note_unfinished_calls(resolver);
    note_unmeasured_threads(resolver);
    note_losses(resolver);
    resolve_gpu_caveats(resolver);
    note_capture(resolver);
    note_names(resolver);
}
