/* Turns the blocks of rows of `perf stat` into processes. */
#include "tools/import/perf/stat.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Of a value with two decimals. */
static const double ROUNDING = 0.01;
/* Between estimates for each interval and one for them all. */
static const double ESTIMATES_DIFFER_BY = 0.5;

struct perf_block perf_block_new(struct import *import)
{
    return (struct perf_block){
        .run.import = import,
        .started_ns = MISSING,
        .elapsed_ns = MISSING,
        .user_ns = MISSING,
        .system_ns = MISSING,
    };
}

void perf_block_clear(struct perf_block *block)
{
    counter_run_clear(&block->run);
    free(block->cgroup_lengths.items);
    block->cgroup_lengths.items = NULL;
    block->cgroup_lengths.count = 0;
}

bool perf_block_has_intervals(const struct perf_block *block)
{
    return block->run.points.count > 0 && block->run.points.items[0].time_ns != MISSING;
}

/* For whole CPUs, task-clock runs also while they idle. */
static void set_cpu_time(struct process *process, const struct perf_block *block)
{
    bool is_of_cpus = block->is_by_cpu || text_equals(process->command, "system wide") ||
                      text_starts_with(process->command, "CPU(s) ");

    process->cpu_ns = amount_sum(block->user_ns, block->system_ns);
    if (process_named_total(process, METRIC_CPU_TIME) != MISSING) {
        process->cpu_ns = process_named_total(process, METRIC_CPU_TIME);
    } else if (process_named_total(process, METRIC_CPU_TIME ":u") != MISSING) {
        process->cpu_ns = process_named_total(process, METRIC_CPU_TIME ":u");
    }
    if (is_of_cpus) {
        process->cpu_ns = MISSING;
    }
    process->threads.items[0].cpu_ns = process->cpu_ns;
}

static bool has_event_of(const struct process *process, const char *pmu)
{
    for (size_t i = 0; i < process->events.count; i++) {
        if (process->events.items[i].source &&
            text_starts_with(process->events.items[i].name, pmu)) {
            return true;
        }
    }
    return false;
}

static void add_notes(struct pool *pool, struct process *process, const struct perf_block *block)
{
    const struct profile_point *points = process->points.items;
    size_t gaps = 0;

    for (size_t i = 0; i < process->points.count; i++) {
        const char *event = process->tracks.items[points[i].track].event;
        gaps += !points[i].counted && points[i].coverage > 0 &&
                process_named_total(process, event) != MISSING;
    }
    if (gaps > 0) {
        LIST_PUSH(process->notes)->text =
            pool_format(pool, "totals lack %zu reading%s for which perf had no counter free", gaps,
                        gaps == 1 ? "" : "s");
    }
    if (block->repeats > 1) {
        LIST_PUSH(process->notes)->text =
            pool_format(pool, "the figures are perf's means of %" PRId64 " runs", block->repeats);
    }
    if (has_event_of(process, "cpu_core/") && has_event_of(process, "cpu_atom/")) {
        LIST_PUSH(process->notes)->text = "metrics are those of the performance cores (cpu_core)";
    }
}

static struct process *publish(struct perf_block *block, size_t first, size_t count)
{
    struct process *process = counter_run_publish(&block->run, first, count, block->command, NULL);

    process->start_unix_ns = first == 0 ? block->started_ns : MISSING;
    set_cpu_time(process, block);
    add_notes(&block->run.import->profile->pool, process, block);
    return process;
}

/* The last interval may be short, so it takes two more to tell that the first is too long. */
static bool lacks_its_head(const struct perf_block *block)
{
    const struct profile_point *points = block->run.points.items;
    int64_t longest_ns = 0;
    size_t gaps = 0;

    for (size_t i = 1; i < block->run.points.count; i++) {
        int64_t gap_ns = points[i].time_ns - points[i - 1].time_ns;
        longest_ns = amount_larger(longest_ns, gap_ns);
        gaps += gap_ns > 0;
    }
    return !block->is_start && gaps >= 2 && points[0].time_ns > longest_ns + longest_ns / 2;
}

static void publish_intervals(struct perf_block *block)
{
    struct counter_run *run = &block->run;
    int64_t first_ns = run->points.items[0].time_ns;
    bool is_cut = lacks_its_head(block);

    counter_run_set_intervals(run, is_cut ? MISSING : first_ns);
    struct process *process = publish(block, 0, run->points.count);
    if (is_cut) {
        import_warn(run->import,
                    "a run's intervals before %.3f s are missing, from its totals as well",
                    (double)first_ns / (double)NS_PER_SECOND);
    } else {
        process->wall_ns = run->points.items[run->points.count - 1].time_ns;
    }
}

/* With -x and -j nothing stands between appended runs; their events just come round again. */
static size_t rows_of_one_run(const struct perf_block *block)
{
    const struct profile_point *points = block->run.points.items;
    size_t count = block->run.points.count;

    for (size_t period = block->run.tracks.count;
         !block->command && period > 0 && period <= count / 2; period++) {
        size_t same = period;
        while (count % period == 0 && same < count &&
               points[same].track == points[same - period].track) {
            same++;
        }
        if (same == count) {
            return period;
        }
    }
    return count;
}

static void publish_totals(struct perf_block *block)
{
    size_t rows = rows_of_one_run(block);

    for (size_t first = 0; first < block->run.points.count; first += rows) {
        struct process *process = publish(block, first, rows);
        process->wall_ns = block->elapsed_ns != MISSING
                               ? block->elapsed_ns
                               : process_named_total(process, METRIC_DURATION);
        for (size_t i = 0; i < rows; i++) {
            process->points.items[i].time_ns = process->wall_ns;
            process->points.items[i].interval_ns = process->wall_ns;
        }
    }
}

struct track_sum {
    double value;
    double tolerance;
    bool is_estimated;
};

/* What --summary adds looks like another run, except that it has the sums of the intervals. */
static bool sums_up(struct counter_run *run, const struct process *process)
{
    size_t own_tracks = run->tracks.count;
    struct track_sum *sums = memory_allocate(own_tracks + process->tracks.count, sizeof *sums);
    int64_t *own = memory_allocate(process->tracks.count, sizeof *own);
    bool agrees = true;

    for (size_t i = 0; i < process->tracks.count; i++) {
        own[i] = counter_run_track(run, process->tracks.items[i]);
    }
    for (size_t i = 0; i < process->points.count; i++) {
        const struct profile_point *point = &process->points.items[i];
        struct track_sum *sum = &sums[own[point->track]];
        sum->value += point->value;
        sum->tolerance += ROUNDING;
        sum->is_estimated |= point->coverage > 0;
    }
    for (size_t i = 0; i < run->points.count; i++) {
        const struct profile_point *point = &run->points.items[i];
        const struct track_sum *sum = &sums[point->track];
        double excess = point->value - sum->value;
        double tolerance =
            sum->tolerance + (sum->is_estimated ? ESTIMATES_DIFFER_BY * sum->value : 0);
        agrees &= fabs(excess) <= tolerance || (excess > 0 && process->wall_ns == MISSING) ||
                  text_ends_with(run->tracks.items[point->track].event, "_time") ||
                  text_equals(run->tracks.items[point->track].unit, UNIT_SHARE);
    }
    /* The intervals' other tracks were only added to look them up. */
    run->tracks.count = own_tracks;
    free(sums);
    free(own);
    return agrees;
}

/* The file's last process, if the block may be its summary. */
static struct process *intervals_before(const struct perf_block *block)
{
    const struct import *import = block->run.import;
    size_t count = import->profile->processes.count;

    if (block->is_start || !block->follows_intervals || count == import->first_process) {
        return NULL;
    }
    return &import->profile->processes.items[count - 1];
}

void perf_block_finish(struct perf_block *block)
{
    struct process *before = intervals_before(block);
    bool has_intervals = perf_block_has_intervals(block);

    block->run.is_inside_another =
        perf_find_inner_cgroups(&block->run, block->cgroup_lengths.items);
    if (has_intervals) {
        publish_intervals(block);
    } else if (block->run.points.count > 0 && !(before && sums_up(&block->run, before))) {
        publish_totals(block);
    } else if (before && block->command) {
        before->command = before->program = block->command;
        /* Its user and system times are printed as 0. */
        block->user_ns = MISSING;
        set_cpu_time(before, block);
    }
    perf_block_clear(block);
    *block = perf_block_new(block->run.import);
    block->follows_intervals = has_intervals;
}
