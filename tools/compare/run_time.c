#include "tools/compare/run_time.h"

#include "preload/support/programs.h"
#include "tools/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct span {
    int64_t rank;
    int64_t start_ns;
    int64_t end_ns;
};

bool process_only_launches(const struct process *process)
{
    return program_is_shell(process->program) || program_is_launcher(process->program);
}

static int compare_starts(const void *one_item, const void *other_item)
{
    const struct span *one = one_item;
    const struct span *other = other_item;

    return (one->start_ns > other->start_ns) - (one->start_ns < other->start_ns);
}

static int compare_ranks_and_starts(const void *one_item, const void *other_item)
{
    const struct span *one = one_item;
    const struct span *other = other_item;

    if (one->rank != other->rank) {
        return one->rank < other->rank ? -1 : 1;
    }
    return compare_starts(one, other);
}

/* The spans are in the order of their starts. */
static int64_t covered_ns(const struct span *spans, size_t count)
{
    int64_t covered = 0;
    int64_t reached = 0;

    for (size_t i = 0; i < count; i++) {
        reached = amount_larger(reached, spans[i].start_ns);
        covered += amount_remainder(spans[i].end_ns, reached);
        reached = amount_larger(reached, spans[i].end_ns);
    }
    return covered;
}

/* Ranks may be on hosts whose clocks differ, so their spans are never laid side by side. */
static int64_t slowest_rank(struct span *spans, size_t count)
{
    int64_t slowest = MISSING;
    int64_t longest_ns = 0;

    qsort(spans, count, sizeof *spans, compare_ranks_and_starts);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && spans[end].rank == spans[first].rank) {
            end++;
        }
        int64_t ns = covered_ns(&spans[first], end - first);
        if (spans[first].rank != MISSING && ns >= longest_ns) {
            slowest = spans[first].rank;
            longest_ns = ns;
        }
    }
    return slowest;
}

static int64_t longest_wall_ns(const struct profile *run)
{
    int64_t longest = 0;

    for (size_t i = 0; i < run->processes.count; i++) {
        longest = amount_larger(longest, run->processes.items[i].wall_ns);
    }
    return longest;
}

int64_t run_wall_ns(const struct profile *run)
{
    size_t count = run->processes.count;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (!process_has_span(&run->processes.items[i])) {
            return longest_wall_ns(run);
        }
    }
    struct span *spans = memory_allocate(count, sizeof *spans);
    for (size_t i = 0; i < count; i++) {
        const struct process *process = &run->processes.items[i];
        spans[i] = (struct span){process->rank, process->start_unix_ns,
                                 amount_sum(process->start_unix_ns, process->wall_ns)};
    }
    int64_t slowest = slowest_rank(spans, count);
    for (size_t i = 0; i < count; i++) {
        if (spans[i].rank == MISSING || spans[i].rank == slowest) {
            spans[kept++] = spans[i];
        }
    }
    qsort(spans, kept, sizeof *spans, compare_starts);
    int64_t wall_ns = covered_ns(spans, kept);
    free(spans);
    return wall_ns;
}

static const char *process_failure(const struct process *process, struct pool *pool)
{
    if (process->signal > 0) {
        return pool_format(pool, "%s was killed by signal %" PRId64 " (%s)", process->program,
                           process->signal, strsignal((int)process->signal));
    }
    if (process->exit > 0) {
        return pool_format(pool, "%s exited with status %" PRId64, process->program, process->exit);
    }
    if (!process->finished && process->exit == MISSING) {
        return pool_format(pool, "%s crashed, was killed or is still running", process->program);
    }
    return NULL;
}

const char *run_failure(const struct profile *run, struct pool *pool)
{
    const char *failure = NULL;

    for (size_t i = 0; i < run->processes.count; i++) {
        const struct process *process = &run->processes.items[i];
        const char *own = process_failure(process, pool);
        /* A program's failure says more than that of the shell around it. */
        if (own && (!failure || !process_only_launches(process))) {
            failure = own;
        }
    }
    return failure;
}
