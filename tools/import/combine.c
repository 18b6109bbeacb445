/* The ways in which imported processes turn out to be parts of one run. */
#include "tools/import/combine_groups.h"
#include "tools/import/combine_steps.h"
#include "tools/import/formats.h"
#include "tools/support/text.h"

/* Both tools' clocks have whole seconds. */
static const int64_t CLOCK_SLACK_NS = 1000000000;

static bool is_from(const struct process *process, const struct importer *importer)
{
    return text_equals(process->imported_from, importer->name) && process->threads.count == 1;
}

static int64_t end_of(const struct process *process)
{
    int64_t wall_ns = process->wall_ns == MISSING ? 0 : process->wall_ns;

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

/* The one run of perf that pqos watched: by their clocks, or because there is one of each. */
static struct process *find_watched(struct profile *profile, const struct process *pqos)
{
    struct process *any = NULL;
    struct process *overlapping = NULL;
    size_t runs = 0;
    size_t overlaps = 0;

    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        runs += is_from(process, &pqos_importer) || is_from(process, &perf_stat_importer);
        if (is_from(process, &perf_stat_importer) && !share_an_event(pqos, process)) {
            any = process;
            overlapping = overlap(process, pqos) ? process : overlapping;
            overlaps += overlap(process, pqos);
        }
    }
    if (overlaps == 1) {
        return overlapping;
    }
    return runs == 2 ? any : NULL;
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
    bool is_aligned = overlap(perf, pqos);
    int64_t delay_ns = is_aligned ? pqos->start_unix_ns - perf->start_unix_ns : 0;

    if (delay_ns < 0) {
        combine_delay_points(perf, 0, -delay_ns);
        perf->start_unix_ns = pqos->start_unix_ns;
    }
    combine_series(perf, pqos, delay_ns < 0 ? 0 : delay_ns);
    add_events(pool, perf, pqos);
    LIST_PUSH(perf->notes)->text =
        is_aligned ? "perf's and pqos's times are aligned by their clocks, to within a second"
                   : "the files do not show that perf and pqos ran together, so the times of each "
                     "count from its own start";
}

void import_combine(struct profile *profile)
{
    combine_rotated_groups(profile);
    for (size_t i = profile->processes.count; i-- > 0;) {
        const struct process *process = &profile->processes.items[i];
        struct process *watched =
            is_from(process, &pqos_importer) ? find_watched(profile, process) : NULL;
        if (watched) {
            join_pqos(&profile->pool, watched, process);
            combine_remove(profile, i);
        }
    }
}
