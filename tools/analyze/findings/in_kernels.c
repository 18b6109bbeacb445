/* The rules on how much of the GPU a kernel's launches can use. */
#include "tools/analyze/findings/rules.h"
#include "tools/analyze/kernels/bound.h"
#include "tools/analyze/kernels/names.h"
#include "tools/analyze/kernels/occupancy.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Parts of the names of kernels that wait for other GPUs or the clock, and are small on purpose. */
static const char *const waiting_kernels[] = {
    "nccl",      "nvshmem", "allreduce",   "all_reduce", "cross_device",
    "deep_ep::", "barrier", "spin_kernel", "sleep",      NULL,
};

/*
 * Libraries' authors chose their occupancy by measuring. An imported file tells a library's kernel
 * by its name alone. With ^, the name has to begin so.
 */
static const char *const library_kernels[] = {
    "^at::",    "^cub::", "^thrust::", "^cutlass", "^magma",   "^cusparse", "^nvjet_",
    "^triton_", "^gemv2", "^maxwell_", "^volta_",  "^turing_", "^ampere_",  "_xmma_",
    "cublas",   "cudnn",  "fmha",      "flash",    "_fft",     NULL,
};

enum {
    SMALL_GRID_PCT = 50,
    /* However many threads it has, a kernel takes about this long to start and to drain. */
    SHORTEST_KERNEL_NS = 10 * 1000,
    /* A multiprocessor with fewer threads than this has idle lanes in every cycle. */
    SM_LANES = 128,
    /* A kernel that has both keeps tiles in them, and hides latency without more warps. */
    TILED_REGISTERS = 96,
    TILED_SHARED_BYTES = 16 << 10,
};

/* One kernel's launches from one site on one GPU. */
struct kernel {
    const struct profile_gpu_work *work;
    const struct profile_gpu *gpu;
    const struct profile_call *call;
    bool is_a_librarys;
    LIST(const struct profile_kernel_shape *) shapes;
    int64_t gpu_ns;
    int64_t fault_ns;
    /* The most that it reached of any peak, by the metrics; 0 without them. */
    double peak_pct;
    /* For how long the GPU did two things at once, and for how long the host waited for it. */
    int64_t overlap_ns;
    int64_t waited_ns;
};

/* The shapes that trip a rule. */
struct tally {
    const struct profile_kernel_shape *costliest;
    int64_t gpu_ns;
    double avoidable_ns;
};

static bool is_named_like(const struct kernel *kernel, const char *const *parts)
{
    const char *name = kernel->work->kernel;

    for (; *parts; parts++) {
        if (**parts == '^' ? text_starts_with(name, *parts + 1)
                           : strcasestr(name, *parts) != NULL) {
            return true;
        }
    }
    return false;
}

static bool is_a_librarys(const struct kernel *kernel)
{
    return (kernel->call && kernel->call->via && !call_has(kernel->call, CALL_MAPS_DATA)) ||
           is_named_like(kernel, library_kernels);
}

static bool is_a_directives(const struct kernel *kernel)
{
    return kernel->call && call_has(kernel->call, CALL_MAPS_DATA);
}

static bool is_tuned(const struct kernel *kernel, const struct profile_kernel_shape *shape)
{
    return kernel->is_a_librarys || (kernel->work->registers >= TILED_REGISTERS &&
                                     shape->shared_bytes >= TILED_SHARED_BYTES);
}

/* The share of the GPU that the grid could keep busy. */
static double grid_share(const struct kernel *kernel, const struct profile_kernel_shape *shape)
{
    double blocks = (double)shape->blocks / (double)kernel->gpu->multiprocessors;

    return is_tuned(kernel, shape) ? blocks
                                   : blocks * fmin(1, (double)shape->block_threads / SM_LANES);
}

/* `remaining` is the share of their time that the launches would take after the remedy. */
static void add_shape(struct tally *tally, const struct kernel *kernel,
                      const struct profile_kernel_shape *shape, double remaining)
{
    double without_faults_ns =
        (double)shape->gpu_ns * (1 - (double)kernel->fault_ns / (double)kernel->gpu_ns);
    double fixed_ns = (double)shape->count * SHORTEST_KERNEL_NS;

    if (without_faults_ns < 2 * fixed_ns) {
        return;
    }
    tally->gpu_ns = amount_sum(tally->gpu_ns, shape->gpu_ns);
    tally->avoidable_ns += (without_faults_ns - fixed_ns) * (1 - remaining);
    if (!tally->costliest || shape->gpu_ns > tally->costliest->gpu_ns) {
        tally->costliest = shape;
    }
}

/* What the GPU and the host did meanwhile has to be done anyway. */
static int64_t wall_saving_ns(const struct kernel *kernel, const struct tally *tally)
{
    if (!tally->costliest || kernel->peak_pct >= BOUND_PCT) {
        return 0;
    }
    double ns = fmin(tally->avoidable_ns, (double)tally->gpu_ns * (1 - kernel->peak_pct / 100));

    return (int64_t)fmax(
        0, fmin(fmin(ns - (double)kernel->overlap_ns, 0x1p62), (double)kernel->waited_ns));
}

static const char *count_of(struct pool *pool, int64_t count, const char *thing)
{
    return count == 1 ? pool_format(pool, "one %s", thing)
                      : pool_format(pool, "%s %ss", units_count(pool, count), thing);
}

static const char *describe_run(struct pool *pool, const struct kernel *kernel,
                                const struct tally *tally)
{
    return pool_format(pool, "%s ran for %s", kernel_brief_name(pool, kernel->work->kernel),
                       units_time(pool, tally->gpu_ns));
}

static void check_grid(const struct review *review, void *facts, int64_t threshold,
                       struct finding *finding)
{
    const struct kernel *kernel = facts;
    struct pool *pool = review->pool;
    struct tally tally = {0};

    for (size_t i = 0; i < kernel->shapes.count; i++) {
        double share = grid_share(kernel, kernel->shapes.items[i]);
        if (100 * share <= (double)threshold) {
            add_shape(&tally, kernel, kernel->shapes.items[i], share);
        }
    }
    int64_t saves_ns = wall_saving_ns(kernel, &tally);
    if (saves_ns == 0) {
        return;
    }
    const struct profile_kernel_shape *shape = tally.costliest;
    const char *grid = count_of(pool, shape->block_threads, "thread");
    if (shape->blocks > 1 || shape->block_threads > 1) {
        grid = pool_format(pool, "%s of %s", count_of(pool, shape->blocks, "block"), grid);
    }
    finding->saves_ns = cell_measured(saves_ns);
    finding->problem = pool_format(pool, "%s as %s on %s", describe_run(pool, kernel, &tally), grid,
                                   count_of(pool, kernel->gpu->multiprocessors, "multiprocessor"));
    if (kernel->is_a_librarys) {
        finding->remedy = "Batch the work into larger calls, or spread them over several streams";
    } else if (is_a_directives(kernel)) {
        finding->remedy = "Run more of the loop in parallel: collapse it, or give it more gangs";
    }
}

static void describe_limit(struct pool *pool, const struct kernel *kernel,
                           const struct tally *tally, struct finding *finding)
{
    const struct profile_kernel_shape *shape = tally->costliest;
    const char *run = describe_run(pool, kernel, tally);
    struct occupancy occupancy;

    occupancy_of(kernel->gpu, shape, kernel->work->registers, &occupancy);
    if (shape->block_threads < WARP_THREADS || occupancy.limit == LIMIT_BLOCKS) {
        finding->problem =
            pool_format(pool, "%s in blocks of %s, where a warp has %d", run,
                        count_of(pool, shape->block_threads, "thread"), WARP_THREADS);
    } else if (occupancy.limit == LIMIT_REGISTERS) {
        finding->problem =
            pool_format(pool, "%s at %.0f%% occupancy, since each thread has %s", run,
                        occupancy.pct, count_of(pool, kernel->work->registers, "register"));
        finding->remedy = "Split the kernel, or try a cap on its registers with __launch_bounds__ "
                          "or -maxrregcount";
    } else {
        finding->problem = pool_format(
            pool, "%s at %.0f%% occupancy, since each block of %s has %s of shared memory", run,
            occupancy.pct, count_of(pool, shape->block_threads, "thread"),
            units_bytes(pool, shape->shared_bytes));
        finding->remedy = "Use less shared memory in each block, or more threads";
    }
}

static void check_occupancy(const struct review *review, void *facts, int64_t threshold,
                            struct finding *finding)
{
    const struct kernel *kernel = facts;
    struct tally tally = {0};
    struct occupancy occupancy;

    for (size_t i = 0; i < kernel->shapes.count; i++) {
        const struct profile_kernel_shape *shape = kernel->shapes.items[i];
        if (100 * grid_share(kernel, shape) <= SMALL_GRID_PCT || is_tuned(kernel, shape) ||
            !occupancy_of(kernel->gpu, shape, kernel->work->registers, &occupancy) ||
            100 * occupancy.blocks * shape->block_threads >= threshold * kernel->gpu->sm_threads) {
            continue;
        }
        if (shape->block_threads < WARP_THREADS) {
            add_shape(&tally, kernel, shape, (double)shape->block_threads / WARP_THREADS);
        } else if ((shape->blocks - 1) / occupancy.blocks >= kernel->gpu->multiprocessors) {
            /* Blocks waited for room. The remedies seldom do more than double the warps. */
            add_shape(&tally, kernel, shape, 0.5);
        }
    }
    int64_t saves_ns = wall_saving_ns(kernel, &tally);
    if (saves_ns > 0) {
        finding->saves_ns = cell_measured(saves_ns);
        describe_limit(review->pool, kernel, &tally, finding);
    }
}

static const struct rule rules[] = {
    {"small-grid", SMALL_GRID_PCT,
     "Spread the work over more threads, in several blocks for each multiprocessor", check_grid},
    {"low-occupancy", 25, "Launch blocks of 128 or 256 threads", check_occupancy},
    {0},
};

/* For each GPU: the time that its kernels spent beside each other, or beside copies. */
static int64_t *find_overlaps(struct pool *pool, const struct process *process)
{
    int64_t *overlaps = pool_allocate(pool, process->gpus.count, sizeof *overlaps);
    int64_t *copy_ns = pool_allocate(pool, process->gpus.count, sizeof *copy_ns);

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        int64_t *sums = text_equals(work->kind, "kernel") ? overlaps : copy_ns;
        if (work->gpu_ns > 0 && (size_t)work->device < process->gpus.count &&
            !text_equals(work->direction, "h2h")) {
            sums[work->device] = amount_sum(sums[work->device], work->gpu_ns);
        }
    }
    for (size_t i = 0; i < process->gpus.count; i++) {
        const struct profile_gpu *gpu = &process->gpus.items[i];
        int64_t copies_alone_ns = profile_gpu_copying_ns(gpu);
        overlaps[i] = amount_sum(amount_remainder(overlaps[i], gpu->kernel_busy_ns),
                                 amount_remainder(copy_ns[i], copies_alone_ns));
    }
    return overlaps;
}

/* Missing where no calls were recorded, as in a trace of the GPU alone. */
static int64_t time_in_gpu_calls(const struct process *process)
{
    int64_t ns = MISSING;

    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        if (call_has(call, CALL_MAY_USE_GPU) && call->total_ns != MISSING) {
            int64_t own_ns = amount_remainder(call_own_ns(call), amount_or_zero(call->startup_ns));
            ns = amount_sum(amount_or_zero(ns), own_ns);
        }
    }
    return ns;
}

/* The GPU's busy time, less what the host must have spent on work of its own meanwhile. */
static int64_t waited_ns(const struct process *process, const struct profile_gpu *gpu,
                         int64_t calls_ns)
{
    int64_t meanwhile_ns = process->wall_ns != MISSING && process->wall_ns < gpu->busy_ns
                               ? process->wall_ns
                               : gpu->busy_ns;

    return calls_ns == MISSING
               ? gpu->busy_ns
               : amount_remainder(gpu->busy_ns, amount_remainder(meanwhile_ns, calls_ns));
}

static double *find_peaks_of_calls(struct pool *pool, const struct process *process)
{
    double *peaks = pool_allocate(pool, process->calls.count, sizeof *peaks);
    struct peak_shares *shares = peak_shares_of(process);

    for (size_t i = 0; i < process->gpu_measurements.count; i++) {
        int64_t call = process->gpu_measurements.items[i].call;
        if (call != MISSING) {
            peaks[call] = fmax(peaks[call], fmax(shares[i].memory_pct, shares[i].arithmetic_pct));
        }
    }
    free(shares);
    return peaks;
}

/* Fills in the kernels, which start zeroed. Returns each gpu_work's, or NULL if it is not judged.
 */
static struct kernel **gather_works(const struct review *review, struct kernel *kernels)
{
    const struct process *process = review->process;
    struct kernel **owners = pool_allocate(review->pool, process->gpu_work.count, sizeof(void *));
    const int64_t *overlaps = find_overlaps(review->pool, process);
    const double *peaks = find_peaks_of_calls(review->pool, process);
    int64_t calls_ns = time_in_gpu_calls(process);
    struct interner keys = {0};

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        const struct profile_gpu *gpu = process_gpu(process, work->device);
        int64_t origin = gpu_work_origin(work);
        const struct profile_call *call = origin == MISSING ? NULL : &process->calls.items[origin];
        if (!work->kernel || work->gpu_ns < 1 || gpu->multiprocessors < 1 ||
            overlaps[work->device] == MISSING) {
            continue;
        }
        interner_add_text(&keys, work->kernel);
        interner_add_number(&keys, work->device);
        interner_add_number(&keys, call && frame_is_known(process_site_of(process, origin))
                                       ? (int64_t)review->sites[call->path]
                                       : MISSING);
        struct kernel *kernel = owners[i] = &kernels[interner_finish_key(&keys)];
        kernel->work = work;
        kernel->gpu = gpu;
        kernel->call = call ? call : kernel->call;
        kernel->gpu_ns = amount_sum(kernel->gpu_ns, work->gpu_ns);
        kernel->peak_pct = fmax(kernel->peak_pct, call ? peaks[origin] : 0);
        kernel->overlap_ns = overlaps[work->device];
        kernel->waited_ns = waited_ns(process, gpu, calls_ns);
    }
    interner_free(&keys);
    return owners;
}

void findings_in_kernels(struct review *review)
{
    const struct process *process = review->process;
    struct kernel *kernels =
        pool_allocate(review->pool, process->gpu_work.count + 1, sizeof *kernels);
    struct kernel **owners = gather_works(review, kernels);

    for (size_t i = 0; i < process->kernel_shapes.count; i++) {
        const struct profile_kernel_shape *shape = &process->kernel_shapes.items[i];
        if (owners[shape->work] && shape->blocks > 0 && shape->block_threads > 0) {
            *LIST_PUSH(owners[shape->work]->shapes) = shape;
        }
    }
    for (size_t i = 0; i < process->kernel_paging.count; i++) {
        const struct profile_kernel_paging *part = &process->kernel_paging.items[i];
        struct kernel *kernel = owners[part->work];
        if (kernel && text_equals(process->paging.items[part->paging].event, "gpu-fault")) {
            kernel->fault_ns = amount_sum(kernel->fault_ns, part->ns);
        }
    }
    for (struct kernel *kernel = kernels; kernel->work; kernel++) {
        kernel->is_a_librarys = is_a_librarys(kernel);
        if (!is_named_like(kernel, waiting_kernels)) {
            review_site(review, rules,
                        kernel->call ? review_line(review, kernel->call->path) : NULL, kernel);
        }
        free(kernel->shapes.items);
    }
}
