#include "tools/analyze/kernels/bound.h"

#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"
#define PER_NS(count) "(" count ") / " GPU_DURATION_INPUT
#define EXECUTED(operation) "smsp__sass_thread_inst_executed_op_" operation "_pred_on.sum"

enum {
    /* A launch takes 3 to 11 us. A call that took longer than this was waiting for something. */
    MAX_LAUNCH_NS = 20 * 1000,
};

enum peak {
    PERCENT,
    /* A multiprocessor's instructions in a cycle. */
    ISSUE_RATE,
    /* These are for each nanosecond. */
    MEMORY_BYTES,
    FLOAT_INSTRUCTIONS,
    DOUBLE_INSTRUCTIONS,
    PEAK_COUNT,
};

struct usage {
    const char *formula;
    enum peak peak;
};

/* Whichever of these were collected count, and the busiest unit speaks for its side. */
static const struct usage memory_usages[] = {
    {"gpu__compute_memory_throughput" OF_PEAK, PERCENT},
    {"dram__throughput" OF_PEAK, PERCENT},
    {"lts__t_sectors" OF_PEAK, PERCENT},
    {"l1tex__throughput" OF_PEAK, PERCENT},
    {PER_NS("dram__bytes_read.sum + dram__bytes_write.sum"), MEMORY_BYTES},
    {PER_NS("dram__bytes_op_read.sum + dram__bytes_op_write.sum"), MEMORY_BYTES},
    {0},
};

static const struct usage arithmetic_usages[] = {
    {"sm__throughput" OF_PEAK, PERCENT},
    {"smsp__sass_thread_inst_executed_ops_fadd_fmul_ffma_pred_on" OF_PEAK, PERCENT},
    {"smsp__sass_thread_inst_executed_ops_dadd_dmul_dfma_pred_on" OF_PEAK, PERCENT},
    {"sm__inst_executed.avg.per_cycle_active * smsp__cycles_active" OF_PEAK " / 100", ISSUE_RATE},
    {PER_NS(EXECUTED("fadd") " + " EXECUTED("fmul") " + " EXECUTED("ffma")), FLOAT_INSTRUCTIONS},
    {PER_NS(EXECUTED("dadd") " + " EXECUTED("dmul") " + " EXECUTED("dfma")), DOUBLE_INSTRUCTIONS},
    {0},
};

/* The position of the first input that belongs to this measurement or a later one. */
static size_t first_input(const struct process *process, size_t measurement)
{
    size_t low = 0;
    size_t high = process->gpu_inputs.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (process->gpu_inputs.items[middle].measurement < (int64_t)measurement) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct gpu_metric_part gpu_measurement_part(struct pool *pool, const struct process *process,
                                            size_t measurement)
{
    int64_t launches = process->gpu_measurements.items[measurement].launches;
    size_t first = first_input(process, measurement);
    size_t count = first_input(process, measurement + 1) - first;
    const char **names = pool_allocate(pool, count + 1, sizeof *names);
    struct gpu_input_sum *sums = pool_allocate(pool, count + 1, sizeof *sums);

    for (size_t i = 0; i < count; i++) {
        const struct profile_gpu_input *input = &process->gpu_inputs.items[first + i];
        names[i] = input->name;
        sums[i] = (struct gpu_input_sum){input->sum, input->weight};
    }
    /* Without durations to weight the means by, as in nvprof's files, launches weigh the same. */
    if (text_find(names, count, GPU_DURATION_INPUT) < 0) {
        names[count] = GPU_DURATION_INPUT;
        sums[count++] = (struct gpu_input_sum){(double)launches, (double)launches};
    }
    return (struct gpu_metric_part){.launches = (uint64_t)launches,
                                    .input_count = count,
                                    .input_names = names,
                                    .input_sums = sums};
}

/* Those that are not known are 0. Metrics need compute capability 7.5 or later. */
static void find_peaks(const struct profile_gpu *gpu, double peaks[PEAK_COUNT])
{
    bool has_64_lanes =
        gpu->compute_major == 7 || (gpu->compute_major == 8 && gpu->compute_minor == 0);
    double cycles =
        (double)amount_or_zero(gpu->multiprocessors) * (double)amount_or_zero(gpu->clock_khz) / 1e6;

    peaks[PERCENT] = 100;
    peaks[ISSUE_RATE] = 4;
    /* Two transfers in each cycle of the memory's clock. */
    peaks[MEMORY_BYTES] = 2 * (double)amount_or_zero(gpu->memory_clock_khz) / 1e6 *
                          (double)amount_or_zero(gpu->memory_bus_bits) / 8;
    peaks[FLOAT_INSTRUCTIONS] = cycles * (has_64_lanes ? 64 : 128);
    peaks[DOUBLE_INSTRUCTIONS] =
        gpu->floats_per_double > 0 ? peaks[FLOAT_INSTRUCTIONS] / (double)gpu->floats_per_double : 0;
}

static double largest_share(const struct usage *usages, struct gpu_metric_part part,
                            const double peaks[PEAK_COUNT])
{
    double largest = -1;

    for (const struct usage *usage = usages; usage->formula; usage++) {
        double used = 0;
        part.formula = usage->formula;
        if (peaks[usage->peak] > 0 && gpu_metric_value(&part, 1, false, &used) && isfinite(used)) {
            largest = fmax(largest, 100 * used / peaks[usage->peak]);
        }
    }
    return largest;
}

/* A measurement names no GPU. Its peaks are known if all that ran kernels are of one model. */
static const struct profile_gpu *only_model(const struct process *process)
{
    const struct profile_gpu *model = NULL;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu *gpu = process_gpu(process, process->gpu_work.items[i].device);
        if (process->gpu_work.items[i].kernel && model && !text_equals(model->name, gpu->name)) {
            return process_gpu(process, MISSING);
        }
        model = process->gpu_work.items[i].kernel ? gpu : model;
    }
    return model ? model : process_gpu(process, process->gpus.count == 1 ? 0 : MISSING);
}

struct peak_shares *peak_shares_of(const struct process *process)
{
    struct peak_shares *shares = memory_allocate(process->gpu_measurements.count, sizeof *shares);
    struct pool pool = {0};
    double peaks[PEAK_COUNT];

    find_peaks(only_model(process), peaks);
    for (size_t i = 0; i < process->gpu_measurements.count; i++) {
        struct gpu_metric_part part = gpu_measurement_part(&pool, process, i);
        int duration = text_find(part.input_names, part.input_count, GPU_DURATION_INPUT);
        shares[i] = (struct peak_shares){
            .memory_pct = largest_share(memory_usages, part, peaks),
            .arithmetic_pct = largest_share(arithmetic_usages, part, peaks),
            .ns = (int64_t)fmin(fmax(part.input_sums[duration].sum, 0), 0x1p62),
        };
        pool_free(&pool);
    }
    return shares;
}

static int64_t less_if_known(int64_t total, int64_t part)
{
    return part == MISSING ? total : amount_remainder(total, part);
}

int64_t kernel_launch_ns(const struct process *process, const struct profile_gpu_work *work)
{
    const struct profile_call *call =
        work->call == MISSING ? NULL : &process->calls.items[work->call];

    if (!call || call_has(call, CALL_LAUNCHES_GRAPH) || text_contains(call->api, "Graph") ||
        call->calls < 1 || call->total_ns == MISSING || work->count == MISSING) {
        return MISSING;
    }
    /* The slowest call loaded the kernel's code, whether or not that was seen as start-up. */
    int64_t once_ns =
        call->calls > 1 && call->max_ns > call->startup_ns ? call->max_ns : call->startup_ns;
    int64_t ns = less_if_known(less_if_known(call->total_ns, once_ns), call->queue_wait_ns);
    /* A directive waits for its kernel. */
    ns = call_has(call, CALL_MAPS_DATA) ? less_if_known(ns, work->gpu_ns) : ns;
    double each_ns =
        fmin((double)ns / (double)(call->calls > 1 ? call->calls - 1 : 1), MAX_LAUNCH_NS);

    return (int64_t)fmin(each_ns * (double)work->count, 0x1p62);
}
