#include "tools/analyze/time_split.h"

#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/own_lines.h"
#include "tools/support/text.h"

#include <stdlib.h>

const char *const time_category_names[] = {
    [TIME_COMPUTE] = "compute",   [TIME_SYSTEM] = "system",
    [TIME_GPU_API] = "gpu-api",   [TIME_GPU_WAIT] = "gpu-wait",
    [TIME_BLOCKED] = "blocked",   [TIME_RUNNABLE] = "runnable",
    [TIME_PROFSHIM] = "profshim", [TIME_KERNEL] = "kernel",
    [TIME_COPY] = "copy",         [TIME_COMMUNICATION] = "communication",
    [TIME_IDLE] = "idle",         [TIME_UNKNOWN] = "unknown",
};

const char *const time_category_labels[] = {
    [TIME_COMPUTE] = "computing",  [TIME_SYSTEM] = "system",
    [TIME_GPU_API] = "GPU calls",  [TIME_GPU_WAIT] = "waiting for the GPU",
    [TIME_BLOCKED] = "blocked",    [TIME_RUNNABLE] = "waiting for a CPU",
    [TIME_PROFSHIM] = "profshim",  [TIME_KERNEL] = "kernels",
    [TIME_COMMUNICATION] = "NCCL", [TIME_COPY] = "copies",
    [TIME_IDLE] = "idle",          [TIME_UNKNOWN] = "unknown",
};

/* What one thread's calls, samples and sleeps come to. */
struct evidence {
    int64_t api_ns;
    int64_t wait_ns;
    int64_t startup_ns;
    /* CPU time inside those calls, and in profshim. */
    int64_t cpu_in_api_ns;
    int64_t own_ns;
    /* The other samples, and the system time of both sorts. */
    int64_t sampled_ns;
    int64_t sampled_system_ns;
    int64_t excluded_system_ns;
    int64_t blocked_ns;
};

static int64_t least_known(int64_t one, int64_t other)
{
    return one == MISSING || (other != MISSING && other < one) ? other : one;
}

static void add(int64_t *sum, int64_t ns)
{
    *sum = amount_sum(*sum, amount_or_zero(ns));
}

/* Takes as much as is left. */
static int64_t take(int64_t *left, int64_t wanted)
{
    int64_t taken = wanted == MISSING ? 0 : least_known(wanted, *left);

    *left -= taken;
    return taken;
}

/*
 * A call such as cudaMemcpy returns only when the GPU has done all earlier work, and its own. While
 * it lasts and the GPU is not idle, it waits for the GPU.
 */
static int64_t wait_in(const struct profile_call *call, const struct gpu_total *gpu, int64_t ns)
{
    bool may_wait = call_has(call, CALL_MAPS_DATA)
                        ? gpu->has_records
                        : call_has(call, CALL_COPIES) && !text_contains(call->api, "Async");

    if (call_has(call, CALL_WAITS_FOR_GPU)) {
        return ns;
    }
    if (may_wait && gpu->idle_ns.state == CELL_VALUE) {
        return amount_remainder(ns, gpu->idle_ns.number);
    }
    return least_known(ns, amount_or_zero(call->queue_wait_ns));
}

static void gather_calls(const struct process *process, struct evidence *threads)
{
    struct gpu_total *totals = gpu_totals_of(process);

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        int64_t ns = call_own_ns(call);
        if (call->thread == MISSING || ns == MISSING || !call_is_for_gpu(process, call)) {
            continue;
        }
        struct evidence *thread = &threads[call->thread];
        int64_t startup_ns = take(&ns, call->startup_ns);
        int64_t wait_ns = take(&ns, wait_in(call, &totals[i], ns));
        add(&thread->startup_ns, startup_ns);
        add(&thread->wait_ns, wait_ns);
        add(&thread->api_ns, ns + startup_ns);
    }
    free(totals);
}

static void gather_samples(const struct process *process, struct evidence *threads)
{
    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        const struct profile_frame *frame = process_frame_of(process, sample->path);
        if (sample->thread == MISSING) {
            continue;
        }
        struct evidence *thread = &threads[sample->thread];
        bool is_own = text_equals(frame->function, OWN_TIME);
        if (is_own || frame_is_api_time(frame)) {
            add(is_own ? &thread->own_ns : &thread->cpu_in_api_ns, sample->cpu_ns);
            add(&thread->excluded_system_ns, sample->system_ns);
        } else {
            add(&thread->sampled_ns, sample->cpu_ns);
            add(&thread->sampled_system_ns, sample->system_ns);
        }
    }
    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        if (blocking->thread != MISSING) {
            add(&threads[blocking->thread].blocked_ns, blocking->ns);
        }
    }
}

/* For a thread whose totals are not of the same time as its calls, or are not there at all. */
static void split_by_evidence(struct time_split *split, const struct evidence *evidence,
                              int64_t left_ns)
{
    int64_t *ns = split->ns;

    ns[TIME_BLOCKED] = take(&left_ns, evidence->blocked_ns);
    ns[TIME_PROFSHIM] = take(&left_ns, evidence->own_ns);
    ns[TIME_SYSTEM] = take(&left_ns, evidence->sampled_system_ns);
    ns[TIME_COMPUTE] =
        take(&left_ns, amount_remainder(evidence->sampled_ns, evidence->sampled_system_ns));
    ns[TIME_UNKNOWN] = left_ns;
}

/*
 * The time outside the GPU's calls is either on a CPU or off it. Both totals are exact; only how
 * much of each fell inside those calls is an estimate.
 */
static void split_by_totals(struct time_split *split, const struct profile_thread *thread,
                            const struct evidence *evidence, int64_t left_ns)
{
    int64_t *ns = split->ns;
    int64_t in_calls_ns = split->total_ns - left_ns;
    int64_t cpu_in_calls_ns = least_known(evidence->cpu_in_api_ns, in_calls_ns);
    int64_t cpu_ns = take(&left_ns, amount_remainder(thread->cpu_ns, cpu_in_calls_ns));
    int64_t off_ns = amount_remainder(split->total_ns, thread->cpu_ns);

    cpu_ns += take(&left_ns, amount_remainder(left_ns, off_ns));
    ns[TIME_PROFSHIM] = take(&cpu_ns, evidence->own_ns);
    ns[TIME_SYSTEM] =
        take(&cpu_ns, thread->system_ns == MISSING
                          ? evidence->sampled_system_ns
                          : amount_remainder(thread->system_ns, evidence->excluded_system_ns));
    ns[TIME_COMPUTE] = cpu_ns;
    if (thread->runnable_ns == MISSING) {
        ns[TIME_BLOCKED] = take(&left_ns, evidence->blocked_ns);
        ns[TIME_UNKNOWN] = left_ns;
        return;
    }
    int64_t runnable_in_calls_ns =
        amount_scaled(thread->runnable_ns, thread->cpu_ns, cpu_in_calls_ns);
    ns[TIME_RUNNABLE] = take(&left_ns, amount_remainder(thread->runnable_ns, runnable_in_calls_ns));
    ns[TIME_BLOCKED] = left_ns;
}

struct time_split *time_splits_of_threads(const struct process *process)
{
    struct time_split *splits = memory_allocate(process->threads.count, sizeof *splits);
    struct evidence *evidence = memory_allocate(process->threads.count, sizeof *evidence);

    gather_calls(process, evidence);
    gather_samples(process, evidence);
    for (size_t i = 0; i < process->threads.count; i++) {
        const struct profile_thread *thread = &process->threads.items[i];
        struct time_split *split = &splits[i];
        int64_t left_ns = split->total_ns = thread->wall_ns;
        if (left_ns == MISSING) {
            continue;
        }
        split->ns[TIME_GPU_WAIT] = take(&left_ns, evidence[i].wait_ns);
        split->ns[TIME_GPU_API] = take(&left_ns, evidence[i].api_ns);
        split->startup_ns = least_known(evidence[i].startup_ns, split->ns[TIME_GPU_API]);
        if (thread->cpu_ns == MISSING || process->captured) {
            split_by_evidence(split, &evidence[i], left_ns);
        } else {
            split_by_totals(split, thread, &evidence[i], left_ns);
        }
    }
    free(evidence);
    return splits;
}

struct time_split time_split_of_gpu(const struct process *process, int64_t device)
{
    const struct profile_gpu *gpu = process_gpu(process, device);
    struct time_split split = {.total_ns = gpu->span_ns};
    int64_t left_ns = gpu->span_ns;

    if (left_ns == MISSING) {
        return split;
    }
    /* Older profiles do not tell NCCL's kernels from others. */
    split.ns[TIME_KERNEL] = take(&left_ns, least_known(gpu->compute_busy_ns, gpu->kernel_busy_ns));
    split.ns[TIME_COMMUNICATION] =
        take(&left_ns, amount_remainder(gpu->kernel_busy_ns, split.ns[TIME_KERNEL]));
    split.ns[TIME_COPY] = take(&left_ns, profile_gpu_copying_ns(gpu));
    split.ns[gpu_idle_ns(process, device) == MISSING ? TIME_UNKNOWN : TIME_IDLE] = left_ns;
    return split;
}
