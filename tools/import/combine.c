/* The ways in which imported processes turn out to be parts of one run. */
#include "tools/import/combine.h"
#include "tools/import/formats.h"
#include "tools/support/text.h"

#include <stdlib.h>

#define APART_NOTE "pqos is kept apart from perf: their clocks do not show one run that both saw"

enum {
    /* Each run of one tool is tried with each of the other. */
    MAX_RUNS_TO_MATCH = 1000
};

/* Both tools' clocks have whole seconds. */
static const int64_t CLOCK_SLACK_NS = 1000000000;

static bool is_from(const struct process *process, const struct importer *importer)
{
    return text_equals(process->imported_from, importer->name) && process->threads.count == 1;
}

static int64_t end_of(const struct process *process)
{
    int64_t wall_ns = amount_or_zero(process->wall_ns);

    return amount_sum(process->start_unix_ns, amount_sum(wall_ns, CLOCK_SLACK_NS));
}

static bool overlap(const struct process *one, const struct process *other)
{
    return one->start_unix_ns != MISSING && other->start_unix_ns != MISSING &&
           one->start_unix_ns <= end_of(other) && other->start_unix_ns <= end_of(one);
}

static bool share_an_event(const struct process *one, const struct process *other)
{
    for (size_t i = 0; i < one->events.count; i++) {
        if (process_find_event(other, one->events.items[i].name) >= 0) {
            return true;
        }
    }
    return false;
}

/* The positions of one tool's processes. */
struct runs {
    LIST(size_t) list;
};

static struct runs runs_from(const struct profile *profile, const struct importer *importer)
{
    struct runs runs = {0};

    for (size_t i = 0; i < profile->processes.count; i++) {
        if (is_from(&profile->processes.items[i], importer)) {
            *LIST_PUSH(runs.list) = i;
        }
    }
    return runs;
}

/* The one run of perf whose clock overlaps that of pqos, or the only one if that has no clock. */
static struct process *find_watched(struct profile *profile, struct runs perf,
                                    const struct process *pqos, bool is_only_pair)
{
    struct process *watched = NULL;
    size_t overlaps = 0;

    for (size_t i = 0; i < perf.list.count; i++) {
        struct process *process = &profile->processes.items[perf.list.items[i]];
        bool is_vouched_for = is_only_pair && process->start_unix_ns == MISSING;
        if ((is_vouched_for || overlap(process, pqos)) && !share_an_event(pqos, process)) {
            watched = process;
            overlaps++;
        }
    }
    return overlaps == 1 ? watched : NULL;
}

static void add_events(struct pool *pool, struct process *whole, const struct process *part)
{
    int64_t *counts = pool_allocate(pool, whole->events.count + part->events.count, sizeof *counts);

    for (size_t i = 0; i < whole->events.count; i++) {
        counts[i] = process_event_total(whole, i);
    }
    for (size_t i = 0; i < part->events.count; i++) {
        counts[whole->events.count] = process_event_total(part, i);
        *LIST_PUSH(whole->events) = part->events.items[i];
    }
    whole->threads.items[0].events = counts;
}

static void join_pqos(struct pool *pool, struct process *perf, const struct process *pqos)
{
    bool is_aligned = perf->start_unix_ns != MISSING;
    int64_t delay_ns = is_aligned ? pqos->start_unix_ns - perf->start_unix_ns : 0;

    if (delay_ns < 0) {
        combine_delay_points(perf, 0, -delay_ns);
        perf->start_unix_ns = pqos->start_unix_ns;
    }
    combine_series(perf, pqos, delay_ns < 0 ? 0 : delay_ns);
    add_events(pool, perf, pqos);
    LIST_PUSH(perf->notes)->text =
        is_aligned ? "perf's and pqos's times are aligned by their clocks, to within a second"
                   : "perf's file has no clock to show that it ran together with pqos, so the "
                     "times of each count from its own start; `perf stat -o` writes one";
}

static void combine_perf_and_pqos(struct profile *profile)
{
    struct runs perf = runs_from(profile, &perf_stat_importer);
    struct runs pqos = runs_from(profile, &pqos_importer);
    bool *is_joined = memory_allocate(profile->processes.count, sizeof *is_joined);
    bool are_few = perf.list.count <= MAX_RUNS_TO_MATCH || pqos.list.count <= MAX_RUNS_TO_MATCH;

    for (size_t i = 0; i < pqos.list.count && perf.list.count > 0; i++) {
        struct process *process = &profile->processes.items[pqos.list.items[i]];
        struct process *watched =
            are_few ? find_watched(profile, perf, process, perf.list.count + pqos.list.count == 2)
                    : NULL;
        if (watched) {
            join_pqos(&profile->pool, watched, process);
            is_joined[pqos.list.items[i]] = true;
        } else if (process->notes.count == 0 ||
                   !text_equals(process->notes.items[process->notes.count - 1].text, APART_NOTE)) {
            LIST_PUSH(process->notes)->text = APART_NOTE;
        }
    }
    combine_remove(profile, is_joined);
    free(is_joined);
    free(perf.list.items);
    free(pqos.list.items);
}

const char *import_spread_run(struct pool *pool, const struct process *process)
{
    return text_equals(process->imported_from, ocount_importer.name) ? ""
                                                                     : nsys_run_name(pool, process);
}

const char *import_run_sort(const struct process *process)
{
    return process->imported_from ? process->imported_from : process->program;
}

bool import_may_combine(const struct profile *profile, size_t first)
{
    for (size_t i = first; i < profile->processes.count; i++) {
        if (profile->processes.items[i].imported_from) {
            return true;
        }
    }
    return false;
}

void import_combine(struct profile *profile)
{
    combine_rotated_groups(profile);
    combine_perf_and_pqos(profile);
    combine_nsys_files(profile);
}
