/* The rules on what fills a run besides kernels: start-up, copies, and the launching itself. */
#include "tools/analyze/findings/idle_claims.h"
#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/paging_cells.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <stdlib.h>

enum {
    /* On real GPUs a launch takes 3 to 11 us, and its kernel starts a few more after it. */
    MAX_SHORT_KERNEL_NS = 20 * 1000,
    MAX_LATENCY_NS = 5 * 1000,
    /* More host time than this at a launch's line is work of its own, and not a framework's. */
    MAX_DISPATCH_NS = 30 * 1000,
};

/* What the GPUs did for one site. */
struct site {
    size_t number;
    int64_t kernels;
    int64_t kernel_ns;
    /* Of its launches, without waits for a full queue. */
    int64_t launch_ns;
    int64_t slowest_launch_ns;
    bool is_on_idle_gpu;
    /* Only on GPUs whose time goes mostly on copies. */
    int64_t copies;
    int64_t copied_bytes;
    int64_t pageable_bytes;
    bool has_openacc_copies;
    /* For each GPU, the copies' part of the time in which it ran no kernel. */
    int64_t *exposed_ns;
    /* For each of the process's calls. */
    const bool *launches;
};

/* Work whose call is not known has a site of its own after all others, unless no site is known. */
static size_t site_of_call(const struct review *review, int64_t call)
{
    const struct process *process = review->process;

    if (call != MISSING) {
        return review->sites[process->calls.items[call].path];
    }
    return process->frames.count == 1 && !frame_is_known(process->frames.items)
               ? 0
               : process->frames.count;
}

static bool is_mostly_copying(const struct process *process, int64_t device)
{
    const struct profile_gpu *gpu = process_gpu(process, device);

    return gpu->span_ns > 0 && profile_gpu_copying_ns(gpu) > gpu->span_ns / 2;
}

static bool is_often_idle(const struct process *process, int64_t device)
{
    const struct profile_gpu *gpu = process_gpu(process, device);

    return amount_remainder(gpu->span_ns, gpu->busy_ns) > gpu->span_ns / 4;
}

/* For each GPU: its copies, sets and migrations, with overlaps counted in full. */
static int64_t *sum_moving_ns(const struct process *process)
{
    int64_t *sums = memory_allocate(process->gpus.count, sizeof *sums);

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if ((size_t)work->device < process->gpus.count && !text_equals(work->kind, "kernel") &&
            !text_equals(work->direction, "h2h")) {
            sums[work->device] = amount_sum(sums[work->device], work->gpu_ns);
        }
    }
    for (size_t i = 0; i < process->paging.count; i++) {
        const struct profile_paging *paging = &process->paging.items[i];
        if ((size_t)paging->device < process->gpus.count && paging_is_migration(paging)) {
            sums[paging->device] = amount_sum(sums[paging->device], paging->ns);
        }
    }
    return sums;
}

static void add_copies(const struct review *review, struct site *site,
                       const struct profile_gpu_work *work, int64_t moving_ns)
{
    const struct process *process = review->process;
    int64_t ns = amount_scaled(work->gpu_ns, moving_ns,
                               profile_gpu_copying_ns(process_gpu(process, work->device)));

    if (!site->exposed_ns) {
        site->exposed_ns = pool_allocate(review->pool, process->gpus.count, sizeof(int64_t));
    }
    site->exposed_ns[work->device] = amount_sum(site->exposed_ns[work->device], ns);
    site->copies = amount_sum(site->copies, work->count);
    site->copied_bytes = amount_sum(site->copied_bytes, work->bytes);
    site->pageable_bytes = amount_sum(site->pageable_bytes, work->pageable ? work->bytes : 0);
    site->has_openacc_copies |=
        work->call != MISSING && call_has(&process->calls.items[work->call], CALL_MAPS_DATA);
}

static void tally_work(const struct review *review, struct site *sites, bool *launches)
{
    const struct process *process = review->process;
    int64_t *moving_ns = sum_moving_ns(process);

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        struct site *site = &sites[site_of_call(review, work->call)];
        if (gpu_work_is_transfer(work) && is_mostly_copying(process, work->device)) {
            add_copies(review, site, work, moving_ns[work->device]);
        } else if (text_equals(work->kind, "kernel") && work->call != MISSING &&
                   !text_contains(process->calls.items[work->call].api, "GraphLaunch")) {
            launches[work->call] = true;
            site->kernels = amount_sum(site->kernels, work->count);
            site->kernel_ns = amount_sum(site->kernel_ns, work->gpu_ns);
            site->is_on_idle_gpu |= is_often_idle(process, work->device);
        }
    }
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        struct site *site = &sites[site_of_call(review, (int64_t)i)];
        if (launches[i]) {
            int64_t queue_wait_ns = amount_or_zero(call->queue_wait_ns);
            site->launch_ns =
                amount_sum(site->launch_ns, amount_remainder(call->total_ns, queue_wait_ns));
            site->slowest_launch_ns = amount_larger(site->slowest_launch_ns, call->max_ns);
        }
    }
    free(moving_ns);
}

static bool is_in_launch(const struct review *review, const struct profile_gpu_idle *idle,
                         const void *context)
{
    const struct site *site = context;

    return process_idle_call(review->process, idle) && site->launches[idle->call] &&
           site_of_call(review, idle->call) == site->number;
}

/* Such as a framework's code between the user's line and the launch. */
static bool is_dispatching(const struct review *review, const struct profile_gpu_idle *idle,
                           const void *context)
{
    const struct site *site = context;

    if (idle->before_call && idle->call != MISSING) {
        return site->launches[idle->call] && site_of_call(review, idle->call) == site->number;
    }
    return idle->sample != MISSING && idle_site(review, idle) == (int64_t)site->number;
}

/* One launch may have loaded the kernel's code, which the first launch would still have to do. */
static int64_t without_slowest_launch(const struct site *site, int64_t idle_ns)
{
    int64_t others_ns = amount_sum(amount_remainder(site->launch_ns, site->slowest_launch_ns),
                                   amount_scaled(site->kernels, 1, MAX_LATENCY_NS));
    bool has_slowest = idle_ns > others_ns && idle_ns > site->slowest_launch_ns;
    int64_t rest_ns = has_slowest ? amount_remainder(idle_ns, site->slowest_launch_ns) : idle_ns;

    return rest_ns < others_ns ? rest_ns : others_ns;
}

static void check_launches(const struct review *review, void *facts, int64_t threshold,
                           struct finding *finding)
{
    const struct site *site = facts;
    struct idle_choice launching = {is_in_launch, site};
    struct idle_choice dispatching = {is_dispatching, site};
    struct pool *pool = review->pool;

    if (site->kernels < threshold || site->kernel_ns == MISSING ||
        site->kernel_ns / site->kernels > MAX_SHORT_KERNEL_NS) {
        return;
    }
    int64_t dispatch_ns = idle_unclaimed_ns(review, dispatching);
    bool is_dispatch_brief = dispatch_ns / site->kernels <= MAX_DISPATCH_NS;
    int64_t ns = amount_sum(without_slowest_launch(site, idle_unclaimed_ns(review, launching)),
                            is_dispatch_brief ? dispatch_ns : 0);
    /* Even a full queue leaves a microsecond between kernels, which is no fault of the host's. */
    if (ns <= (site->is_on_idle_gpu ? site->kernel_ns / 10 : site->kernel_ns)) {
        return;
    }
    finding->problem = pool_format(pool, "%s kernels averaged %s, and the GPU waited %s for each",
                                   units_count(pool, site->kernels),
                                   units_time(pool, site->kernel_ns / site->kernels),
                                   units_time(pool, ns / site->kernels));
    finding->saves_ns = cell_measured(ns);
    idle_claim(review, launching);
    if (is_dispatch_brief) {
        idle_claim(review, dispatching);
    }
}

static bool is_in_copy(const struct review *review, const struct profile_gpu_idle *idle,
                       const void *context)
{
    const struct site *site = context;
    const struct profile_call *call = process_idle_call(review->process, idle);

    return call && call_has(call, CALL_COPIES) && site_of_call(review, idle->call) == site->number;
}

/* These rules say more exactly what is wrong with the same copies. */
static bool are_copies_explained(const struct review *review, const struct site *site,
                                 const struct profile_frame *frame)
{
    for (size_t i = 0; i < review->findings.count; i++) {
        const struct finding *other = &review->findings.items[i];
        if ((site->has_openacc_copies && text_equals(other->rule, "remapped-in-loop")) ||
            ((other->site == frame || !frame) &&
             (text_equals(other->rule, "tiny-copies") ||
              text_equals(other->rule, "pageable-async-copy")))) {
            return true;
        }
    }
    return false;
}

static void check_copies(const struct review *review, void *facts, int64_t threshold,
                         struct finding *finding)
{
    const struct site *site = facts;
    const struct process *process = review->process;
    struct idle_choice copying = {is_in_copy, site};
    struct pool *pool = review->pool;
    size_t worst = 0;
    /* Without these copies, the run would still last as long as its busiest GPU works. */
    int64_t needed_ns = 0;

    if (site->copies < threshold || are_copies_explained(review, site, finding->site)) {
        return;
    }
    for (size_t device = 0; device < process->gpus.count; device++) {
        int64_t rest_ns =
            amount_remainder(process->gpus.items[device].busy_ns, site->exposed_ns[device]);
        needed_ns = rest_ns > needed_ns ? rest_ns : needed_ns;
        worst = site->exposed_ns[device] > site->exposed_ns[worst] ? device : worst;
    }
    int64_t span_ns = process->gpus.items[worst].span_ns;
    int64_t ns = site->exposed_ns[worst];
    int64_t most_ns = amount_remainder(gpu_period_of(process).span_ns, needed_ns);
    if (span_ns <= 0 || ns < span_ns / 20 || most_ns < span_ns / 20) {
        return;
    }
    finding->problem = pool_format(
        pool, "%s copies%s fill %.0f%% of the GPU's time, with no kernel running beside them",
        units_count(pool, site->copies),
        site->copied_bytes > 0
            ? pool_format(pool, " of %s in all", units_bytes(pool, site->copied_bytes))
            : "",
        100 * (double)ns / (double)span_ns);
    if (site->pageable_bytes > site->copied_bytes / 2) {
        finding->remark = "The host memory is pageable; pinned memory is copied faster";
    }
    int64_t idle_ns = idle_unclaimed_ns(review, copying);
    ns = amount_sum(ns, amount_or_zero(idle_ns));
    finding->saves_ns = cell_measured(ns < most_ns ? ns : most_ns);
    idle_claim(review, copying);
}

static bool is_starting_cuda(const struct review *review, const struct profile_gpu_idle *idle,
                             const void *unused)
{
    const struct profile_call *call = process_idle_call(review->process, idle);

    (void)unused;
    return call && call->startup_ns > call->total_ns / 2;
}

/*
 * The program's own set-up is left to the rules on its lines. Threads may start their GPUs side by
 * side, so the thread that took longest stands for all.
 */
static int64_t starting_cuda_ns(const struct process *process, const struct profile_call **slowest)
{
    int64_t *by_thread = memory_allocate(process->threads.count + 1, sizeof *by_thread);
    int64_t most_ns = 0;

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call->startup_ns > 0) {
            by_thread[call->thread + 1] = amount_sum(by_thread[call->thread + 1], call->startup_ns);
            most_ns = amount_larger(most_ns, by_thread[call->thread + 1]);
            *slowest = !*slowest || call->startup_ns > (*slowest)->startup_ns ? call : *slowest;
        }
    }
    free(by_thread);
    return most_ns;
}

static void check_startup(const struct review *review, void *unused, int64_t threshold,
                          struct finding *finding)
{
    const struct process *process = review->process;
    const struct profile_call *slowest = NULL;
    int64_t cuda_ns = starting_cuda_ns(process, &slowest);
    struct gpu_period used = gpu_period_of(process);
    struct pool *pool = review->pool;

    (void)unused;
    if (!slowest || cuda_ns < threshold || used.startup_ns == MISSING ||
        used.startup_ns / SPANS_IN_LONG_STARTUP < used.span_ns ||
        used.startup_ns < process->wall_ns / 2 || cuda_ns < used.startup_ns / 10) {
        return;
    }
    finding->site = review_line(review, slowest->path);
    finding->problem =
        pool_format(pool,
                    "The GPU got its first work after %s, and was done %s later; starting CUDA "
                    "took %s",
                    units_time(pool, used.startup_ns), units_time(pool, used.span_ns),
                    units_time(pool, cuda_ns));
    finding->saves_ns = cell_measured(cuda_ns);
    idle_claim(review, (struct idle_choice){is_starting_cuda, NULL});
}

static const struct rule rules_of_run[] = {
    {"start-up", 40 * 1000 * 1000,
     "Every process pays for that once, so give each more to do, or leave so little work to the "
     "CPU",
     check_startup},
    {0},
};

static const struct rule rules_of_site[] = {
    {"copy-bound", 10, "Keep the data on the GPU, or copy less of it", check_copies},
    {"launch-bound", 50, "Fuse them, or replay them as a CUDA graph", check_launches},
    {0},
};

void findings_in_gpu_time(struct review *review)
{
    const struct process *process = review->process;

    if (process->gpus.count == 0) {
        return;
    }
    struct site *sites = memory_allocate(process->frames.count + 1, sizeof *sites);
    bool *launches = memory_allocate(process->calls.count, sizeof *launches);
    tally_work(review, sites, launches);
    review_site(review, rules_of_run, NULL, NULL);
    for (size_t i = 0; i <= process->frames.count; i++) {
        sites[i].number = i;
        sites[i].launches = launches;
        review_site(review, rules_of_site,
                    i < process->frames.count ? &process->frames.items[i] : NULL, &sites[i]);
    }
    free(launches);
    free(sites);
}
