/* The `time` table in a few lines: each GPU, the main threads, and the other threads. */
#include "tools/analyze/answer/answer.h"
#include "tools/analyze/time_split.h"
#include "tools/profile/spill.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_GPUS_APART = 4,
    /* Of the wall time. */
    NOTABLE_WORK_PERCENT = 3,
};

struct sum {
    struct time_split split;
    int64_t count;
};

static void add_to(struct sum *sum, const struct time_split *split, int64_t count)
{
    if (split->total_ns <= 0) {
        return;
    }
    sum->count = amount_sum(sum->count, count > 0 ? count : 1);
    sum->split.total_ns = amount_sum(sum->split.total_ns, split->total_ns);
    sum->split.startup_ns = amount_sum(sum->split.startup_ns, split->startup_ns);
    for (int category = 0; category < TIME_CATEGORY_COUNT; category++) {
        sum->split.ns[category] = amount_sum(sum->split.ns[category], split->ns[category]);
    }
}

static int largest_first(const void *one, const void *other)
{
    int64_t one_ns = ((const struct answer_part *)one)->ns;
    int64_t other_ns = ((const struct answer_part *)other)->ns;

    return (one_ns < other_ns) - (one_ns > other_ns);
}

static struct answer_split *push_split(struct answer *answer, const char *subject,
                                       const struct time_split *times, bool is_gpu)
{
    struct answer_split *split = LIST_PUSH(answer->splits);

    *split = (struct answer_split){
        .subject = subject, .is_gpu = is_gpu, .total_ns = times->total_ns, .startup_ns = MISSING};
    for (int category = 0; category < TIME_CATEGORY_COUNT; category++) {
        int64_t ns = times->ns[category] - (category == TIME_GPU_API ? times->startup_ns : 0);
        if (ns > 0) {
            *LIST_PUSH(split->parts) = (struct answer_part){time_category_names[category],
                                                            time_category_labels[category], ns};
        }
    }
    if (times->startup_ns > 0) {
        *LIST_PUSH(split->parts) =
            (struct answer_part){"start-up", "starting CUDA", times->startup_ns};
    }
    if (!is_gpu) {
        LIST_SORT(split->parts, largest_first);
    }
    pool_adopt(&answer->pool, split->parts.items);
    return split;
}

static const char *name_gpu(struct pool *pool, const struct profile *profile,
                            const struct process *process, int64_t device)
{
    const char *name = process_gpu(process, device)->name;
    const char *user = "";

    if (profile->processes.count > 1 && (process->rank != MISSING || process->pid != MISSING)) {
        user = process->rank != MISSING ? pool_format(pool, ", rank %" PRId64, process->rank)
                                        : pool_format(pool, ", pid %" PRId64, process->pid);
    }
    return pool_format(pool, "GPU %" PRId64 "%s%s", device,
                       name ? pool_format(pool, " (%s)", name) : "", user);
}

static void add_gpus(struct answer *answer, const struct profile *profile,
                     const struct process *process, struct sum *all)
{
    for (int64_t device = 0; device < (int64_t)process->gpus.count; device++) {
        struct time_split split = time_split_of_gpu(process, device);
        add_to(all, &split, 1);
        if (split.total_ns > 0 && all->count <= MOST_GPUS_APART) {
            push_split(answer, name_gpu(&answer->pool, profile, process, device), &split, true)
                ->startup_ns = process_gpu(process, device)->startup_ns;
        }
        /* An imported timeline may not say how long its run was. */
        int64_t startup_ns = process_gpu(process, device)->startup_ns;
        int64_t end_ns = amount_sum(split.total_ns, amount_or_zero(startup_ns));
        answer->wall_ns = end_ns > answer->wall_ns ? end_ns : answer->wall_ns;
    }
}

static int64_t work_in(const struct time_split *split)
{
    return amount_remainder(split->total_ns,
                            amount_sum(split->ns[TIME_BLOCKED], split->ns[TIME_RUNNABLE]));
}

/* Every GPU program has a few threads that last, and hardly run. */
static bool is_idle(const struct process *process, const struct time_split *thread)
{
    return thread->total_ns > process->wall_ns / 2 && work_in(thread) < thread->total_ns / 10;
}

static const char *name_threads(struct pool *pool, const struct sum *sum, const char *one,
                                const char *several)
{
    return sum->count == 1 ? one : pool_format(pool, "%" PRId64 " %s", sum->count, several);
}

void answer_add_splits(struct answer *answer, const struct profile *profile)
{
    struct pool *pool = &answer->pool;
    struct sum gpus = {0};
    struct sum mains = {0};
    struct sum others = {0};

    answer->wall_ns = MISSING;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = spill_fetch(profile, i);
        struct time_split *threads = time_splits_of_threads(process);
        answer->wall_ns = process->wall_ns > answer->wall_ns ? process->wall_ns : answer->wall_ns;
        add_gpus(answer, profile, process, &gpus);
        for (size_t j = 0; j < process->threads.count; j++) {
            const struct profile_thread *thread = &process->threads.items[j];
            if (thread->is_main || !is_idle(process, &threads[j])) {
                add_to(thread->is_main ? &mains : &others, &threads[j], thread->threads);
            }
        }
        free(threads);
    }
    if (gpus.count > MOST_GPUS_APART) {
        answer->splits.count = 0;
        push_split(answer, pool_format(pool, "All %" PRId64 " GPUs", gpus.count), &gpus.split,
                   true);
    }
    if (mains.count > 0) {
        push_split(answer, name_threads(pool, &mains, "Main thread", "main threads"), &mains.split,
                   false);
    }
    int64_t work_ns = work_in(&others.split);
    if (others.count > 0 &&
        (mains.count == 0 || work_ns / NOTABLE_WORK_PERCENT >= answer->wall_ns / 100)) {
        push_split(answer, name_threads(pool, &others, "Other thread", "other threads"),
                   &others.split, false);
    }
}
