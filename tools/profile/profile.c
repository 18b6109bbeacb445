#include "tools/profile/profile.h"

#include "include/recording_gpu.h"
#include "tools/profile/schema.h"
#include "tools/profile/spill.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

int64_t amount_of(uint64_t count)
{
    return count <= INT64_MAX ? (int64_t)count : MISSING;
}

int64_t amount_sum(int64_t one, int64_t other)
{
    if (one == MISSING || other == MISSING) {
        return MISSING;
    }
    return one > INT64_MAX - other ? INT64_MAX : one + other;
}

int64_t amount_remainder(int64_t total, int64_t part)
{
    if (total == MISSING || part == MISSING) {
        return MISSING;
    }
    return total > part ? total - part : 0;
}

int64_t amount_larger(int64_t one, int64_t other)
{
    if (one == MISSING || other == MISSING) {
        return MISSING;
    }
    return one > other ? one : other;
}

int64_t amount_smaller(int64_t one, int64_t other)
{
    /* MISSING is below every number. */
    return one < other ? one : other;
}

int64_t amount_or_zero(int64_t amount)
{
    return amount > 0 ? amount : 0;
}

int64_t amount_scaled(int64_t count, int64_t part, int64_t whole)
{
    if (count == MISSING || part == MISSING || whole == MISSING || (part == 0 && whole > 0)) {
        return MISSING;
    }
    double scaled = part == 0 ? (double)count : (double)count * (double)whole / (double)part + 0.5;
    return scaled < (double)INT64_MAX ? (int64_t)scaled : INT64_MAX;
}

int64_t amount_take_share(int64_t *amount_left, int64_t *weight_left, int64_t weight)
{
    int64_t share =
        *amount_left == *weight_left ? weight : amount_scaled(weight, *weight_left, *amount_left);

    share = weight >= *weight_left || share > *amount_left ? *amount_left : share;
    *weight_left = amount_remainder(*weight_left, weight);
    *amount_left -= share;
    return share;
}

bool frame_is_known(const struct profile_frame *frame)
{
    return frame && !(frame->function && strcmp(frame->function, UNKNOWN_CALL) == 0);
}

const struct profile_frame *process_frame_of(const struct process *process, int64_t path)
{
    return &process->frames.items[process->paths.items[path].frame];
}

const struct profile_frame *process_site_of(const struct process *process, int64_t call)
{
    return call == MISSING ? NULL : process_frame_of(process, process->calls.items[call].path);
}

const struct profile_frame *process_allocation_site(const struct process *process,
                                                    int64_t allocation)
{
    return allocation == MISSING
               ? NULL
               : process_frame_of(process, process->allocations.items[allocation].path);
}

int64_t gpu_work_origin(const struct profile_gpu_work *work)
{
    return work->captured_by != MISSING ? work->captured_by : work->call;
}

static const struct profile_gpu unknown_gpu = {
    .compute_major = MISSING,
    .compute_minor = MISSING,
    .multiprocessors = MISSING,
    .sm_threads = MISSING,
    .sm_blocks = MISSING,
    .sm_registers = MISSING,
    .sm_shared_bytes = MISSING,
    .clock_khz = MISSING,
    .memory_clock_khz = MISSING,
    .memory_bus_bits = MISSING,
    .floats_per_double = MISSING,
    .span_ns = MISSING,
    .busy_ns = MISSING,
    .kernel_busy_ns = MISSING,
    .compute_busy_ns = MISSING,
    .startup_ns = MISSING,
};

const struct profile_gpu *process_gpu(const struct process *process, int64_t device)
{
    return device != MISSING && (size_t)device < process->gpus.count ? &process->gpus.items[device]
                                                                     : &unknown_gpu;
}

struct profile_gpu *process_add_gpu(struct process *process, size_t device)
{
    while (process->gpus.count <= device) {
        *LIST_PUSH(process->gpus) = unknown_gpu;
    }
    return &process->gpus.items[device];
}

void profile_gpu_set_times(struct profile_gpu *gpu, const struct gpu_times *times)
{
    gpu->span_ns = amount_of(times->span_ns);
    gpu->busy_ns = amount_of(times->busy_ns);
    gpu->kernel_busy_ns = amount_of(times->kernel_busy_ns);
    gpu->compute_busy_ns = amount_of(times->compute_busy_ns);
    gpu->startup_ns = amount_of(times->startup_ns);
}

int64_t profile_gpu_copying_ns(const struct profile_gpu *gpu)
{
    return amount_remainder(gpu->busy_ns, gpu->kernel_busy_ns);
}

const struct profile_call *process_idle_call(const struct process *process,
                                             const struct profile_gpu_idle *idle)
{
    return idle->call == MISSING || idle->before_call ? NULL : &process->calls.items[idle->call];
}

int64_t process_idle_path(const struct process *process, const struct profile_gpu_idle *idle)
{
    if (idle->call != MISSING) {
        return process->calls.items[idle->call].path;
    }
    if (idle->sample != MISSING) {
        return process->samples.items[idle->sample].path;
    }
    return idle->blocking != MISSING ? process->blocking.items[idle->blocking].path : MISSING;
}

int64_t paging_elapsed_ns(const struct profile_paging *paging)
{
    return paging->elapsed_ns != MISSING ? paging->elapsed_ns : paging->ns;
}

struct profile_kernel_paging process_whole_paging(const struct process *process, size_t paging)
{
    const struct profile_paging *whole = &process->paging.items[paging];

    return (struct profile_kernel_paging){
        .paging = (int64_t)paging,
        .work = MISSING,
        .count = whole->count,
        .value = whole->value,
        .ns = paging_elapsed_ns(whole),
    };
}

bool process_mapping_sum(const struct process *process, size_t position,
                         struct profile_mapping_sum *sum)
{
    if (position >= process->mappings.count + process->mapping_sums.count) {
        return false;
    }
    if (position >= process->mappings.count) {
        *sum = process->mapping_sums.items[position - process->mappings.count];
        return true;
    }
    const struct profile_mapping *mapping = &process->mappings.items[position];
    *sum = (struct profile_mapping_sum){
        .name = mapping->name,
        .path = mapping->path,
        .end_path = mapping->end_path,
        .host = mapping->host,
        .gpu = mapping->gpu,
        .count = 1,
        .bytes = mapping->bytes,
        .max_bytes = mapping->bytes,
        .left_bytes = mapping->end_ns == MISSING ? mapping->bytes : 0,
        .h2d_bytes = mapping->h2d_bytes,
        .d2h_bytes = mapping->d2h_bytes,
    };
    return true;
}

int64_t process_summed_mappings(const struct process *process)
{
    int64_t count = (int64_t)process->mappings.count;

    for (size_t i = 0; i < process->mapping_sums.count; i++) {
        count = amount_sum(count, process->mapping_sums.items[i].count);
    }
    return count;
}

bool process_has_whole_run(const struct process *process)
{
    /* Only a view from inside has a rate, which is 0 if sampling was off. */
    return process->sample_hz != MISSING;
}

bool process_has_only_readings(const struct process *process)
{
    return process->pid == MISSING && process->events.count + process->tracks.count > 0;
}

bool process_has_span(const struct process *process)
{
    return process->start_unix_ns != MISSING && process->wall_ns != MISSING &&
           !process_has_only_readings(process);
}

bool gpu_records_may_be_missing(const struct process *process)
{
    return !text_equals(process->gpu_tracing, "complete");
}

bool process_has_blocking(const struct process *process)
{
    return process->threads.count > 0 && process->threads.items[0].has_blocking;
}

int64_t *process_blocked_ns_of_threads(const struct process *process)
{
    int64_t *sums = memory_allocate(process->threads.count, sizeof *sums);

    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        if (blocking->thread != MISSING) {
            sums[blocking->thread] = amount_sum(sums[blocking->thread], blocking->ns);
        }
    }
    return sums;
}

bool process_has_managed_memory(const struct process *process)
{
    for (size_t i = 0; i < process->allocations.count; i++) {
        if (strcmp(process->allocations.items[i].kind, "managed") == 0) {
            return true;
        }
    }
    return false;
}

int process_find_event(const struct process *process, const char *name)
{
    for (size_t i = 0; i < process->events.count; i++) {
        if (strcmp(process->events.items[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

int process_find_basis(const struct process *process, int64_t group)
{
    for (size_t i = 0; i < process->events.count; i++) {
        const struct profile_event *event = &process->events.items[i];
        if (group > 0 ? event->group == group && text_equals(event->role, EVENT_ROLE_BASIS)
                      : event->is_whole) {
            return (int)i;
        }
    }
    return -1;
}

int64_t process_group_count(const struct process *process)
{
    int64_t count = 0;

    for (size_t i = 0; i < process->events.count; i++) {
        count = process->events.items[i].group > count ? process->events.items[i].group : count;
    }
    return count;
}

int64_t process_event_total(const struct process *process, size_t event)
{
    int64_t total = process->threads.count > 0 ? 0 : MISSING;

    if (process->events.items[event].scope) {
        return process->events.items[event].total;
    }
    for (size_t i = 0; i < process->threads.count; i++) {
        total = amount_sum(total, process->threads.items[i].events[event]);
    }
    return total;
}

double process_least_coverage(const struct process *process)
{
    double least = 0;

    for (size_t i = 0; i < process->events.count; i++) {
        double coverage = process->events.items[i].coverage;
        least = coverage > 0 && (least == 0 || coverage < least) ? coverage : least;
    }
    return least;
}

int64_t process_named_total(const struct process *process, const char *name)
{
    int event = process_find_event(process, name);

    return event >= 0 ? process_event_total(process, (size_t)event) : MISSING;
}

const char *profile_unread_note(const struct profile *profile, struct pool *pool)
{
    enum {
        MOST_NAMED = 8
    };
    size_t count = profile->unread_inputs.count;
    const char *paths = NULL;

    for (size_t i = 0; i < count && i < MOST_NAMED; i++) {
        paths = text_join(pool, paths, text_as_plain(pool, profile->unread_inputs.items[i]));
    }
    if (count > MOST_NAMED) {
        paths = pool_format(pool, "%s and %zu more", paths, count - MOST_NAMED);
    }
    return paths ? pool_format(pool, "%s could not be read, so every figure is of the rest", paths)
                 : NULL;
}

void profile_drop_last_process(struct profile *profile)
{
    struct process *process = &profile->processes.items[--profile->processes.count];

    file_unmap(process->unsaved_trace);
    for (const struct field *field = process_fields; field->type != FIELD_END; field++) {
        if (field->type == FIELD_LIST) {
            struct any_list list;
            memcpy(&list, (char *)process + field->offset, sizeof list);
            free(list.items);
        }
    }
}

void profile_free(struct profile *profile)
{
    spill_free(profile);
    while (profile->processes.count > 0) {
        profile_drop_last_process(profile);
    }
    free(profile->processes.items);
    free(profile->source_folders.items);
    free(profile->unread_inputs.items);
    pool_free(&profile->pool);
    *profile = (struct profile){0};
}
