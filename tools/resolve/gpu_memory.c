/* The recording's allocations, and unified memory's migrations and faults. */
#include "tools/resolve/resolve.h"
#include "tools/resolve/resolver.h"

#include "tools/support/text.h"
#include "tools/symbols/names.h"

static const char *const kind_names[] = {
    [MEMORY_DEVICE] = "device",
    [MEMORY_MANAGED] = "managed",
    [MEMORY_PINNED] = "pinned",
};

const char *const paging_counter_names[PAGING_REMOTE_MAP + 1] = {
    [PAGING_H2D] = "h2d",
    [PAGING_D2H] = "d2h",
    [PAGING_D2D] = "d2d",
    [PAGING_GPU_FAULT] = "gpu-fault",
    [PAGING_CPU_FAULT] = "cpu-fault",
    [PAGING_GPU_THRASHING] = "gpu-thrashing",
    [PAGING_CPU_THRASHING] = "cpu-thrashing",
    [PAGING_GPU_THROTTLING] = "gpu-throttling",
    [PAGING_CPU_THROTTLING] = "cpu-throttling",
    [PAGING_REMOTE_MAP] = "remote-map",
};

const char *const paging_cause_names[CAUSE_OTHER + 1] = {
    [CAUSE_PREFETCH] = "prefetch", [CAUSE_FAULT] = "fault", [CAUSE_SPECULATION] = "fault",
    [CAUSE_EVICTION] = "eviction", [CAUSE_OTHER] = "other",
};

static struct profile_allocation allocation_of(struct resolver *resolver,
                                               const struct record_allocation *record)
{
    const char *symbol = recording_text(resolver->recording, record->name);
    bool sized = record->unsized == 0;
    struct profile_allocation allocation = {
        .call = resolver_position(resolver, record->call),
        .kind = NAME_OF(kind_names, record->kind, "other"),
        .count = resolver_count(record->count),
        .bytes = sized ? amount_of(record->bytes) : MISSING,
        .peak_bytes = sized ? amount_of(record->peak_bytes) : MISSING,
        .live_count = resolver_count(record->live_count),
        .live_bytes = sized || record->live_count == 0 ? amount_of(record->live_bytes) : MISSING,
        .freed_count = resolver_count(record->freed_count),
        .min_free_ns =
            record->freed_count ? resolver_ns(resolver, record->min_free_ticks) : MISSING,
    };

    if (symbol) {
        allocation.variable =
            text_as_utf8(resolver->pool, name_with_parameters(&resolver->places.pool, symbol));
        allocation.path =
            path_of_variable(&resolver->paths, &resolver->places, allocation.variable);
    } else if (allocation.call != MISSING) {
        allocation.path = resolver->process->calls.items[allocation.call].path;
    } else {
        allocation.path = path_tree_add_name(&resolver->paths, MISSING, UNKNOWN_PLACE);
    }
    return allocation;
}

static void resolve_allocations(struct resolver *resolver)
{
    const struct recording *recording = resolver->recording;
    struct process *process = resolver->process;
    uint64_t peak_bytes = recording->header->gpu_peak_bytes;
    bool has_unsized = false;

    FOR_EACH_RECORD (ref, recording, RECORD_ALLOCATION) {
        struct profile_allocation allocation =
            allocation_of(resolver, recording_record(recording, ref));
        resolver_place(resolver, ref, process->allocations.count);
        *LIST_PUSH(process->allocations) = allocation;
        has_unsized |= allocation.bytes == MISSING;
    }
    process->peak_gpu_bytes = peak_bytes > 0 ? amount_of(peak_bytes) : MISSING;
    if (has_unsized) {
        NOTE(resolver, "some CUDA arrays' sizes are n/a, and are not in the peak of GPU memory");
    }
}

static void resolve_lifetimes(struct resolver *resolver)
{
    struct process *process = resolver->process;

    FOR_EACH_RECORD (ref, resolver->recording, RECORD_LIFETIME) {
        const struct record_lifetime *record = recording_record(resolver->recording, ref);
        int64_t allocation = resolver_position(resolver, record->allocation);
        /* A variable is there from the start; only its record comes later. */
        bool is_variable = process->allocations.items[allocation].variable != NULL;
        *LIST_PUSH(process->lifetimes) = (struct profile_lifetime){
            .allocation = allocation,
            .address = resolver_count(record->address),
            .bytes = record->bytes ? amount_of(record->bytes) : MISSING,
            .start_ns = is_variable ? 0 : resolver_ns_since_start(resolver, record->start_ticks),
            .end_ns =
                record->end_ticks ? resolver_ns_since_start(resolver, record->end_ticks) : MISSING,
        };
    }
    if (process->lifetimes.count == RECORDING_MAX_LIFETIMES) {
        NOTE(resolver,
             "only the first %d allocations have their lifetimes kept; a peak that needs the "
             "others is n/a",
             RECORDING_MAX_LIFETIMES);
    }
}

static int64_t path_of_instruction(struct resolver *resolver, record_ref frame)
{
    return path_of_stack(&resolver->paths, stack_of_path(&resolver->stacks, frame), NULL, 0);
}

static void resolve_paging(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_PAGING) {
        const struct record_paging *record = recording_record(resolver->recording, ref);
        bool is_cpu_fault = record->counter == PAGING_CPU_FAULT;
        struct profile_paging paging = {
            .allocation = resolver_position(resolver, record->allocation),
            .path = is_cpu_fault ? path_of_instruction(resolver, record->frame) : MISSING,
            .event = NAME_OF(paging_counter_names, record->counter, "other"),
            .cause = NAME_OF(paging_cause_names, record->cause, "other"),
            .speculative = record->cause == CAUSE_SPECULATION,
            .repeats = record->repeats,
            .device = record->device == RECORDING_NO_DEVICE ? MISSING : record->device,
            .count = resolver_count(record->amounts.count),
            .untimed = resolver_count(record->untimed),
            .value = resolver_count(record->amounts.value),
            .min_value = amount_of(record->min_value),
            .max_value = amount_of(record->max_value),
            .ns = resolver_count(record->amounts.ns),
            .elapsed_ns =
                record->head.bytes >= sizeof *record ? amount_of(record->elapsed_ns) : MISSING,
        };
        resolver_place(resolver, ref, resolver->process->paging.count);
        *LIST_PUSH(resolver->process->paging) = paging;
    }
}

static void resolve_shares(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_PAGING_SHARE) {
        const struct record_paging_share *record = recording_record(resolver->recording, ref);
        *LIST_PUSH(resolver->process->paging_shares) = (struct profile_paging_share){
            .paging = resolver_position(resolver, record->paging),
            .allocation = resolver_position(resolver, record->allocation),
            .bytes = resolver_count(record->bytes),
        };
    }
}

static void resolve_kernel_paging(struct resolver *resolver)
{
    FOR_EACH_RECORD (ref, resolver->recording, RECORD_KERNEL_PAGING) {
        const struct record_kernel_paging *record = recording_record(resolver->recording, ref);
        const struct record_gpu_work *work = recording_record(resolver->recording, record->work);
        *LIST_PUSH(resolver->process->kernel_paging) = (struct profile_kernel_paging){
            .paging = resolver_position(resolver, record->paging),
            .work = resolver_position(resolver, record->work),
            .first = record->first_start_ns == work->first_start_ns,
            .count = resolver_count(record->amounts.count),
            .value = resolver_count(record->amounts.value),
            .ns = resolver_count(record->amounts.ns),
        };
    }
}

void resolve_gpu_memory(struct resolver *resolver)
{
    resolver->process->paging_seen = resolver->recording->header->flags & RECORDING_PAGING_SEEN;
    resolve_allocations(resolver);
    resolve_lifetimes(resolver);
    resolve_paging(resolver);
    resolve_shares(resolver);
    resolve_kernel_paging(resolver);
}
