/* The rules on CUDA calls. They pass over a library's calls, which the user cannot change. */
#include "tools/analyze/findings/idle_claims.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/peaks.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    /* The driver stages smaller copies without making the caller wait. */
    MIN_BLOCKING_COPY_BYTES = 64 << 10,
    MANY_ALLOCATIONS = 100,
    /* Waits that cost the GPU less than one part in so many of their time are as good as free. */
    HARMLESS_WAIT = 10,
};

/* Some calls at one site. */
struct tally {
    const char *api;
    int64_t calls;
    int64_t bytes;
    int64_t total_ns;
    int64_t max_ns;
    /* Starting CUDA, which another call would have to do if these did not. */
    int64_t startup_ns;
};

struct site {
    size_t number;
    struct tally copies;
    int64_t copy_gpu_ns;
    struct tally pageable_copies;
    struct tally waits;
    struct tally allocations;
    /* At most half of what was allocated was live at once. */
    bool reused;
    bool is_device_memory;
    int64_t freed_count;
    int64_t allocated_bytes;
    int64_t free_ns;
    int64_t leaked_count;
    int64_t leaked_bytes;
    /* Of the GPU that idled longest: an upper bound, for where idle time is not charged. */
    int64_t idle_ns;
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
    tally->startup_ns = amount_sum(tally->startup_ns, amount_or_zero(call->startup_ns));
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
    int64_t *peaks = peaks_of_sites(process);

    for (size_t i = 0; i < process->allocations.count; i++) {
        const struct profile_allocation *allocation = &process->allocations.items[i];
        struct site *site = &sites[numbers[allocation->path]];
        if (allocation->call == MISSING || !is_users_own(&process->calls.items[allocation->call])) {
            continue;
        }
        /* One free has to stay. */
        int64_t avoidable_frees = allocation->freed_count - (site->freed_count == 0);
        site->freed_count = amount_sum(site->freed_count, allocation->freed_count);
        site->free_ns =
            amount_sum(site->free_ns, repeated_ns(allocation->min_free_ns, avoidable_frees));
        site->allocated_bytes = amount_sum(site->allocated_bytes, allocation->bytes);
        site->reused |= allocation->peak_bytes <= allocation->bytes / 2 ||
                        (peaks[i] != MISSING && peaks[i] <= site->allocated_bytes / 2);
        site->is_device_memory = text_equals(allocation->kind, "device");
        site->leaked_count = amount_sum(site->leaked_count, allocation->live_count);
        site->leaked_bytes = amount_sum(site->leaked_bytes, allocation->live_bytes);
    }
    free(peaks);
}

static bool is_at(const struct review *review, const struct site *site, int64_t call,
                  unsigned trait)
{
    return call != MISSING &&
           review->sites[review->process->calls.items[call].path] == site->number &&
           call_has(&review->process->calls.items[call], trait);
}

/* Inside such a call, or inside the launches that give the GPU work again after it has run dry. */
static bool is_due_to(const struct review *review, const struct profile_gpu_idle *idle,
                      const struct site *site, unsigned trait)
{
    const struct profile_call *call = process_idle_call(review->process, idle);

    return call && (is_at(review, site, idle->call, trait) ||
                    (is_at(review, site, idle->wait, trait) &&
                     call_has(call, CALL_GIVES_GPU_WORK) && !call_has(call, CALL_COPIES)));
}

static bool is_due_to_copies(const struct review *review, const struct profile_gpu_idle *idle,
                             const void *site)
{
    return is_due_to(review, idle, site, CALL_COPIES);
}

static bool is_due_to_waits(const struct review *review, const struct profile_gpu_idle *idle,
                            const void *site)
{
    return is_due_to(review, idle, site, CALL_WAITS_FOR_GPU);
}

static int64_t idle_ns_of(const struct review *review, const struct site *site,
                          struct idle_choice choice)
{
    return review->is_idle_claimed ? idle_unclaimed_ns(review, choice) : site->idle_ns;
}

static void check_pageable_copies(const struct review *review, void *facts, int64_t threshold,
                                  struct finding *finding)
{
    const struct site *site = facts;
    const struct tally *copies = &site->pageable_copies;

    if (copies->calls >= threshold) {
        finding->problem =
            pool_format(review->pool, "%s waited for its copy, because the host memory is pageable",
                        copies->api);
        finding->saves_ns = cell_measured(avoidable_ns(copies));
        idle_claim(review, (struct idle_choice){is_due_to_copies, site});
    }
}

static void check_tiny_copies(const struct review *review, void *facts, int64_t threshold,
                              struct finding *finding)
{
    const struct site *site = facts;
    const struct tally *copies = &site->copies;
    struct idle_choice choice = {is_due_to_copies, site};
    struct pool *pool = review->pool;

    if (copies->calls < threshold || copies->bytes == MISSING ||
        copies->bytes / copies->calls > MAX_TINY_COPY_BYTES) {
        return;
    }
    /* A blocking copy's time includes waiting for kernels, which one large copy would do too. */
    int64_t without_kernels_ns = amount_sum(idle_ns_of(review, site, choice), site->copy_gpu_ns);
    int64_t ns = avoidable_ns(copies);
    finding->saves_ns = cell_measured(
        without_kernels_ns != MISSING && without_kernels_ns < ns ? without_kernels_ns : ns);
    finding->problem =
        pool_format(pool, "%s copies of %s on average", units_count(pool, copies->calls),
                    units_bytes(pool, copies->bytes / copies->calls));
    idle_claim(review, choice);
}

static const char *describe_calls(struct pool *pool, const struct tally *tally)
{
    return pool_format(pool, "%s was called %s times", tally->api, units_count(pool, tally->calls));
}

static void check_allocations(const struct review *review, void *facts, int64_t threshold,
                              struct finding *finding)
{
    const struct site *site = facts;
    const struct tally *made = &site->allocations;
    bool churns = site->reused && site->freed_count >= threshold && made->calls >= threshold;

    if (!churns && made->calls < MANY_ALLOCATIONS) {
        return;
    }
    finding->problem = describe_calls(review->pool, made);
    /* One call has to stay, and the slowest may have started CUDA. */
    finding->saves_ns =
        cell_measured(amount_sum(amount_remainder(made->total_ns, made->max_ns), site->free_ns));
    if (!churns) {
        finding->remedy = "Allocate one block and divide it";
    } else if (site->is_device_memory) {
        finding->remedy = pool_format(review->pool, "%s, or use cudaMallocAsync", finding->remedy);
    }
}

static void check_leaks(const struct review *review, void *facts, int64_t threshold,
                        struct finding *finding)
{
    const struct site *site = facts;
    struct pool *pool = review->pool;

    if (site->leaked_count >= threshold && review->process->finished) {
        const char *size =
            site->leaked_bytes == MISSING ? "Memory" : units_bytes(pool, site->leaked_bytes);
        finding->problem =
            pool_format(pool, "%s in %s allocation%s was never freed", size,
                        units_count(pool, site->leaked_count), site->leaked_count == 1 ? "" : "s");
    }
}

/* Waiting for a busy GPU costs nothing; what does is that the GPU then has to wait for the CPU. */
static void check_waits(const struct review *review, void *facts, int64_t threshold,
                        struct finding *finding)
{
    const struct site *site = facts;
    struct idle_choice choice = {is_due_to_waits, site};
    int64_t ns = avoidable_ns(&site->waits);
    int64_t idle_ns = site->waits.calls >= threshold ? idle_ns_of(review, site, choice) : 0;

    if (idle_ns == MISSING || idle_ns > ns / HARMLESS_WAIT) {
        finding->problem = describe_calls(review->pool, &site->waits);
        finding->saves_ns = cell_measured(idle_ns < ns ? idle_ns : ns);
        idle_claim(review, choice);
    }
}

static const struct rule rules[] = {
    {"pageable-async-copy", 1, "Allocate that with cudaMallocHost, or pin it with cudaHostRegister",
     check_pageable_copies},
    {"tiny-copies", 50, "Gather them into one, or copy less often", check_tiny_copies},
    {"allocation-in-loop", 10, "Allocate once, before the loop", check_allocations},
    {"leak", 1, "Free it after its last use", check_leaks},
    {"sync-in-loop", 20, "Unless the CPU needs each result, wait once, after the loop",
     check_waits},
    {0},
};

void findings_in_calls(struct review *review)
{
    const struct process *process = review->process;
    struct site *sites = memory_allocate(process->frames.count, sizeof *sites);
    int64_t idle_ns = gpu_longest_idle_ns(process);

    tally_calls(process, review->sites, sites);
    tally_allocations(process, review->sites, sites);
    for (size_t i = 0; i < process->frames.count; i++) {
        sites[i].number = i;
        sites[i].idle_ns = idle_ns;
        review_site(review, rules, &process->frames.items[i], &sites[i]);
    }
    free(sites);
}
