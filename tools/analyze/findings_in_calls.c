/* The rules on CUDA calls. They pass over those that libraries make, which the user cannot change.
 */
#include "tools/analyze/finding_rules.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    /* The driver stages smaller copies without making the caller wait. */
    MIN_BLOCKING_COPY_BYTES = 64 << 10,
    MAX_TINY_COPY_BYTES = 16 << 10,
    MANY_COPIES = 50,
    MANY_WAITS = 20,
    MANY_REALLOCATIONS = 10,
    MANY_ALLOCATIONS = 100,
};

/* Some calls at one site. */
struct tally {
    const char *api;
    int64_t calls;
    int64_t bytes;
    int64_t total_ns;
    int64_t max_ns;
    /* Some call would take this time whatever is done about these. */
    int64_t startup_ns;
};

struct site {
    struct tally copies;
    int64_t copy_gpu_ns;
    struct tally pageable_copies;
    struct tally waits;
    struct tally allocations;
    /* At most half of what was allocated was live at once. */
    bool reused;
    bool is_device_memory;
    int64_t freed_count;
    int64_t free_ns;
    int64_t leaked_count;
    int64_t leaked_bytes;
};

static bool is_users_own(const struct profile_call *call)
{
    return call_has(call, CALL_MAY_USE_GPU) && !call_has(call, CALL_MAPS_DATA) && !call->via;
}

static void add_call(struct tally *tally, const struct profile_call *call)
{
    if (call->calls <= call->errors) {
        return;
    }
    tally->max_ns = amount_larger(tally->max_ns, call->max_ns);
    tally->startup_ns = amount_sum(tally->startup_ns, call->startup_ns > 0 ? call->startup_ns : 0);
    tally->api = call->api;
    tally->calls = amount_sum(tally->calls, call->calls - call->errors);
    tally->bytes = amount_sum(tally->bytes, call->bytes);
    tally->total_ns = amount_sum(tally->total_ns, call->total_ns);
}

static int64_t avoidable_ns(const struct tally *tally)
{
    return amount_remainder(tally->total_ns, tally->startup_ns);
}

static void tally_calls(const struct process *process, const size_t *numbers, struct site *sites)
{
    bool *is_pageable = memory_allocate(process->calls.count, sizeof *is_pageable);

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (work->call == MISSING || !text_equals(work->kind, "copy")) {
            continue;
        }
        struct site *site = &sites[numbers[process->calls.items[work->call].path]];
        site->copy_gpu_ns = amount_sum(site->copy_gpu_ns, work->gpu_ns);
        is_pageable[work->call] |= work->pageable && gpu_work_is_transfer(work) &&
                                   work->max_bytes >= MIN_BLOCKING_COPY_BYTES;
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        struct site *site = &sites[numbers[call->path]];
        bool is_asynchronous = text_contains(call->api, "Async");
        if (!is_users_own(call)) {
            continue;
        }
        if (call_has(call, CALL_COPIES)) {
            add_call(&site->copies, call);
        } else if (call_has(call, CALL_WAITS_FOR_GPU)) {
            add_call(&site->waits, call);
        } else if (call_has(call, CALL_ALLOCATES) && !is_asynchronous) {
            add_call(&site->allocations, call);
        }
        if (is_pageable[i] && is_asynchronous) {
            add_call(&site->pageable_copies, call);
        }
    }
    free(is_pageable);
}

static int64_t repeated_ns(int64_t ns, int64_t count)
{
    return ns <= 0 || count <= 0 ? 0 : (ns > INT64_MAX / count ? INT64_MAX : ns * count);
}

static void tally_allocations(const struct process *process, const size_t *numbers,
                              struct site *sites)
{
    for (size_t i = 0; i < process->allocations.count; i++) {
        const struct profile_allocation *allocation = &process->allocations.items[i];
        struct site *site = &sites[numbers[allocation->path]];
        if (allocation->call == MISSING || !is_users_own(&process->calls.items[allocation->call])) {
            continue;
        }
        site->freed_count = amount_sum(site->freed_count, allocation->freed_count);
        site->free_ns = amount_sum(
            site->free_ns, repeated_ns(allocation->min_free_ns, allocation->freed_count - 1));
        site->reused |= allocation->peak_bytes <= allocation->bytes / 2;
        site->is_device_memory = text_equals(allocation->kind, "device");
        site->leaked_count = amount_sum(site->leaked_count, allocation->live_count);
        site->leaked_bytes = amount_sum(site->leaked_bytes, allocation->live_bytes);
    }
}

static void check_copies(struct review *review, const struct profile_frame *frame,
                         const struct site *site, int64_t idle_ns)
{
    struct pool *pool = review->pool;
    const struct tally *pageable = &site->pageable_copies;
    const struct tally *copies = &site->copies;

    if (pageable->calls > 0) {
        const char *message = pool_format(
            pool,
            "%s waited for its copy, because the host memory is pageable. Allocate that with "
            "cudaMallocHost, or pin it with cudaHostRegister.",
            pageable->api);
        *LIST_PUSH(review->findings) = (struct finding){
            "pageable-async-copy", frame, cell_measured(avoidable_ns(pageable)), message};
    }
    if (copies->calls >= MANY_COPIES && copies->bytes != MISSING &&
        copies->bytes / copies->calls <= MAX_TINY_COPY_BYTES) {
        /* A blocking copy's time includes waiting for kernels, which one large copy would do too.
         */
        int64_t without_kernels_ns = amount_sum(idle_ns, site->copy_gpu_ns);
        int64_t ns = avoidable_ns(copies);
        ns = without_kernels_ns != MISSING && without_kernels_ns < ns ? without_kernels_ns : ns;
        const char *message = pool_format(
            pool, "%s copies of %s on average. Gather them into one, or copy less often.",
            units_count(pool, copies->calls), units_bytes(pool, copies->bytes / copies->calls));
        *LIST_PUSH(review->findings) =
            (struct finding){"tiny-copies", frame, cell_measured(ns), message};
    }
}

static void check_allocations(struct review *review, const struct profile_frame *frame,
                              const struct site *site)
{
    struct pool *pool = review->pool;
    const struct tally *made = &site->allocations;
    bool churns = site->reused && site->freed_count >= MANY_REALLOCATIONS &&
                  made->calls >= MANY_REALLOCATIONS;

    if (churns || made->calls >= MANY_ALLOCATIONS) {
        /* One call has to stay, and the slowest may have started CUDA. */
        int64_t ns = amount_sum(amount_remainder(made->total_ns, made->max_ns), site->free_ns);
        const char *remedy =
            churns ? "Allocate once, before the loop" : "Allocate one block and divide it";
        const char *other = churns && site->is_device_memory ? ", or use cudaMallocAsync" : "";
        const char *message = pool_format(pool, "%s was called %s times. %s%s.", made->api,
                                          units_count(pool, made->calls), remedy, other);
        *LIST_PUSH(review->findings) =
            (struct finding){"allocation-in-loop", frame, cell_measured(ns), message};
    }
    if (site->leaked_count > 0 && review->process->finished) {
        const char *size =
            site->leaked_bytes == MISSING ? "Memory" : units_bytes(pool, site->leaked_bytes);
        const char *message = pool_format(
            pool, "%s in %s allocation%s was never freed. Free it after its last use.", size,
            units_count(pool, site->leaked_count), site->leaked_count == 1 ? "" : "s");
        *LIST_PUSH(review->findings) =
            (struct finding){.rule = "leak", .site = frame, .message = message};
    }
}

/* Waiting for a busy GPU costs nothing; what does is that the GPU then has to wait for the CPU. */
static void check_waits(struct review *review, const struct profile_frame *frame,
                        const struct tally *waits, int64_t idle_ns)
{
    struct pool *pool = review->pool;

    if (waits->calls >= MANY_WAITS && idle_ns != 0) {
        int64_t ns = idle_ns < avoidable_ns(waits) ? idle_ns : avoidable_ns(waits);
        const char *message = pool_format(
            pool,
            "%s was called %s times. Unless the CPU needs each result, wait once, after the loop.",
            waits->api, units_count(pool, waits->calls));
        *LIST_PUSH(review->findings) =
            (struct finding){"sync-in-loop", frame, cell_measured(ns), message};
    }
}

void findings_in_calls(struct review *review, const size_t *sites)
{
    const struct process *process = review->process;
    struct site *tallies = memory_allocate(process->frames.count, sizeof *tallies);
    int64_t idle_ns = gpu_longest_idle_ns(process);

    tally_calls(process, sites, tallies);
    tally_allocations(process, sites, tallies);
    for (size_t i = 0; i < process->frames.count; i++) {
        const struct profile_frame *frame = &process->frames.items[i];
        check_copies(review, frame, &tallies[i], idle_ns);
        check_allocations(review, frame, &tallies[i]);
        check_waits(review, frame, &tallies[i].waits, idle_ns);
    }
    free(tallies);
}
