/* The recording's kernels, copies and sets, and the kernels' hardware metrics. */
#include "tools/resolve/resolver.h"

#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <math.h>
#include <string.h>

static const char *const work_names[] = {
    [GPU_KERNEL] = "kernel",
    [GPU_COPY] = "copy",
    [GPU_SET] = "set",
    [GPU_DECOMPRESS] = "decompress",
};

static const char *kernel_name(struct resolver *resolver, record_ref text)
{
    const char *symbol = recording_text(resolver->recording, text);

    return symbol
               ? text_as_utf8(resolver->pool, name_with_parameters(&resolver->places.pool, symbol))
               : NULL;
}

static int64_t amount_if(bool is_known, uint64_t amount)
{
    return is_known ? amount_of(amount) : MISSING;
}

static struct profile_gpu_work work_of(struct resolver *resolver,
                                       const struct record_gpu_work *record)
{
    bool is_kernel = record->kind == GPU_KERNEL;
    bool timed = record->untimed < record->count;
    bool has_ends = record->head.bytes >= offsetof(struct record_gpu_work, captured_by);
    bool has_capture = record->head.bytes >= sizeof *record;
    bool has_sizes = !is_kernel && record->max_bytes != UINT64_MAX;

    return (struct profile_gpu_work){
        .call = resolver_position(resolver, record->call),
        .captured_by = has_capture ? resolver_position(resolver, record->captured_by) : MISSING,
        .kind = NAME_OF(work_names, record->kind, "other"),
        .kernel = kernel_name(resolver, record->name),
        .direction = resolver_direction(record->direction),
        .count = resolver_count(record->count),
        .untimed = resolver_count(record->untimed),
        .bytes = amount_of(record->bytes),
        .gpu_ns = amount_if(timed, record->gpu_ns),
        .device = amount_if(record->device != RECORDING_NO_DEVICE, record->device),
        .source_device = has_ends ? (int64_t)record->source_device - 1 : MISSING,
        .destination_device = has_ends ? (int64_t)record->destination_device - 1 : MISSING,
        .pageable = record->pageable,
        .min_bytes = amount_if(has_sizes, record->min_bytes),
        .max_bytes = amount_if(has_sizes, record->max_bytes),
        .registers = amount_if(is_kernel, record->registers),
        .busy_ns = amount_if(record->last_end_ns != 0, record->busy_ns),
        .last_end_ns = amount_if(record->last_end_ns != 0, record->last_end_ns),
        .first_start_ns = amount_if(timed, record->first_start_ns),
        .first_ns = amount_if(timed, record->first_ns),
        .first_blocks = amount_if(timed && is_kernel, record->first_blocks),
        .first_block_threads = amount_if(timed && is_kernel, record->first_block_threads),
    };
}

static void resolve_metrics(struct resolver *resolver)
{
    size_t set_count = 0;

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_GPU_METRIC_SET) {
        resolver_place(resolver, ref, set_count++);
    }
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_GPU_METRIC) {
        const struct record_gpu_metric *record = recording_record(resolver->recording, ref);
        *LIST_PUSH(resolver->process->gpu_metrics) = (struct profile_gpu_metric){
            .set = resolver_position(resolver, record->set),
            .name = resolver_text(resolver, record->name),
            .formula = resolver_text(resolver, record->formula),
            .unit = resolver_text(resolver, record->unit),
            .is_total = record->is_total,
            .is_approximate = record->is_approximate,
        };
        if (record->is_approximate && record->formula) {
            NOTE(resolver, "%s only approximates nvprof's; see `profshim list gpu-metrics`",
                 resolver_text(resolver, record->name));
        }
    }
}

static void add_measurement(struct resolver *resolver, const struct record_gpu_measurement *record)
{
    const struct record_gpu_metric_set *set = recording_record(resolver->recording, record->set);
    struct process *process = resolver->process;

    for (uint32_t i = 0; i < set->input_count; i++) {
        struct gpu_input_sum input = record->inputs[i];
        if (isfinite(input.sum) && isfinite(input.weight)) {
            *LIST_PUSH(process->gpu_inputs) = (struct profile_gpu_input){
                .measurement = (int64_t)process->gpu_measurements.count,
                .name = resolver_text(resolver, set->inputs[i]),
                .sum = input.sum,
                .weight = input.weight,
            };
        }
    }
    *LIST_PUSH(process->gpu_measurements) = (struct profile_gpu_measurement){
        .set = resolver_position(resolver, record->set),
        .call = resolver_position(resolver, record->call),
        .kernel = kernel_name(resolver, record->kernel),
        .launches = resolver_count(record->launches),
    };
}

/* Collecting metrics may stop the tracing without a word. */
static void check_tracing(struct resolver *resolver)
{
    struct process *process = resolver->process;
    int64_t untraced = 0;

    for (size_t i = 0; i < process->gpu_measurements.count; i++) {
        untraced = amount_sum(untraced, process->gpu_measurements.items[i].launches);
    }
    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        untraced = amount_remainder(untraced, work->kernel ? work->count : 0);
    }
    if (untraced > 0 && text_equals(process->gpu_tracing, "complete")) {
        process->gpu_tracing = "partial";
        NOTE(resolver, "CUPTI did not trace all kernels while it collected metrics; for GPU times, "
                       "run without PROFSHIM_GPU_METRICS");
    }
}

static int64_t property(int32_t value)
{
    return value > 0 ? value : MISSING;
}

static void set_properties(struct profile_gpu *gpu, const struct record_gpu_properties *record)
{
    gpu->compute_major = property(record->compute_major);
    gpu->compute_minor = record->compute_minor >= 0 ? record->compute_minor : MISSING;
    gpu->multiprocessors = property(record->multiprocessors);
    gpu->sm_threads = property(record->sm_threads);
    gpu->sm_blocks = property(record->sm_blocks);
    gpu->sm_registers = property(record->sm_registers);
    gpu->sm_shared_bytes = property(record->sm_shared_bytes);
    gpu->clock_khz = property(record->clock_khz);
    gpu->memory_clock_khz = property(record->memory_clock_khz);
    gpu->memory_bus_bits = property(record->memory_bus_bits);
    gpu->floats_per_double = property(record->floats_per_double);
}

static void resolve_shapes(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_KERNEL_SHAPE) {
        const struct record_kernel_shape *record = recording_record(resolver->recording, ref);
        *LIST_PUSH(resolver->process->kernel_shapes) = (struct profile_kernel_shape){
            .work = resolver_position(resolver, record->work),
            .block_threads = record->block_threads,
            .shared_bytes = amount_of(record->shared_bytes),
            .blocks = amount_of(record->blocks),
            .count = resolver_count(record->count),
            .gpu_ns = amount_of(record->gpu_ns),
        };
    }
}

static void resolve_gpus(struct resolver *resolver)
{
    const struct recording *recording = resolver->recording;

    FOR_EACH_RECORD (ref, recording, RECORD_GPU_IDENTITY) {
        const struct record_gpu_identity *record = recording_record(recording, ref);
        struct profile_gpu *gpu = process_add_gpu(resolver->process, record->device);
        gpu->uuid = resolver_text(resolver, record->uuid);
        gpu->bus_id = resolver_text(resolver, record->bus_id);
    }
    FOR_EACH_RECORD (ref, recording, RECORD_GPU_PROPERTIES) {
        const struct record_gpu_properties *record = recording_record(recording, ref);
        set_properties(process_add_gpu(resolver->process, record->device), record);
    }
    FOR_EACH_RECORD (ref, recording, RECORD_GPU_TIMES) {
        const struct record_gpu_times *record = recording_record(recording, ref);
        struct gpu_times times = {.compute_busy_ns = GPU_TIME_UNKNOWN,
                                  .startup_ns = GPU_TIME_UNKNOWN};
        memcpy(&times, &record->times,
               record->head.bytes >= sizeof *record ? sizeof times
                                                    : offsetof(struct gpu_times, compute_busy_ns));
        /* The work before a capture is not seen. */
        times.startup_ns = resolver->process->captured ? GPU_TIME_UNKNOWN : times.startup_ns;
        profile_gpu_set_times(process_add_gpu(resolver->process, record->device), &times);
    }
}

void resolve_gpu_work(struct resolver *resolver)
{
    const struct recording *recording = resolver->recording;

    resolve_gpus(resolver);
    FOR_EACH_RECORD (ref, recording, RECORD_GPU_WORK) {
        struct profile_gpu_work work = work_of(resolver, recording_record(recording, ref));
        resolver_place(resolver, ref, resolver->process->gpu_work.count);
        *LIST_PUSH(resolver->process->gpu_work) = work;
    }
    resolve_shapes(resolver);
    resolve_metrics(resolver);
    FOR_EACH_RECORD (ref, recording, RECORD_GPU_MEASUREMENT) {
        add_measurement(resolver, recording_record(recording, ref));
    }
    check_tracing(resolver);
}
