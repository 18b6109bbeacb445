#include "tools/catalog/perf/perf_meanings.h"

#include "tools/catalog/perf/perf_codes.h"

#include <string.h>
#include <strings.h>

#define NANOSECONDS_PER_SECOND 1e9

/* Files for hybrid CPUs write cpu_core@NAME@ for NAME. */
static const char *without_core_pmu(struct pool *pool, const char *identifier)
{
    char *rest = pool_copy(pool, identifier);
    const char *pmu = strsep(&rest, "@");
    const char *name = strsep(&rest, "@");

    return rest && *rest == '\0' && perf_is_core_pmu(pmu) ? name : identifier;
}

const char *perf_meanings_equivalent(const struct perf_meanings *meanings, const char *name)
{
    static const char *const equivalents[][2] = {
        {"topdown-fe-bound", "IDQ_UOPS_NOT_DELIVERED.CORE"},
        {"topdown-be-bound", "TOPDOWN.BACKEND_BOUND_SLOTS"},
        {"topdown-retiring", "UOPS_RETIRED.SLOTS"},
        /* The remainder, since formulas take the sum of these four for the slots. */
        {"topdown-bad-spec", "TOPDOWN.SLOTS - IDQ_UOPS_NOT_DELIVERED.CORE"
                             " - TOPDOWN.BACKEND_BOUND_SLOTS - UOPS_RETIRED.SLOTS"},
        {"topdown-mem-bound", "TOPDOWN.MEMORY_BOUND_SLOTS"},
        {"topdown-br-mispredict", "TOPDOWN.BR_MISPREDICT_SLOTS"},
        {"topdown-heavy-ops", "UOPS_RETIRED.HEAVY"},
        /* Every core that has this pseudo-event and that counter is six slots wide. */
        {"topdown-fetch-lat", "6 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE"},
        {"slots", "TOPDOWN.SLOTS"},
    };
    const struct perf_entries *entries = meanings->events->entries;

    name = without_core_pmu(meanings->pool, name);
    if (perf_entries_metric(entries, name) || perf_entries_event(entries, name)) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(equivalents); i++) {
        if (strcasecmp(name, equivalents[i][0]) == 0) {
            return equivalents[i][1];
        }
    }
    return NULL;
}

static struct term divided(struct pool *pool, struct term term, double divisor)
{
    return divisor == 1 ? term : term_infix(pool, '/', term, term_number(pool, divisor));
}

struct term perf_meanings_name(struct perf_meanings *meanings, const char *name)
{
    struct pool *pool = meanings->pool;
    const struct perf_metric *metric = perf_entries_metric(meanings->events->entries, name);

    if (metric) {
        /* Ours is scaled, but in perf other metrics get the value before ScaleUnit. */
        return divided(pool, term_name(pool, metric->name), metric->factor);
    }
    if (strcasecmp(name, "duration_time") == 0) {
        return divided(pool, term_name(pool, "duration_time"), NANOSECONDS_PER_SECOND);
    }
    struct perf_event event = perf_events_find(meanings->events, name);
    meanings->has_guesses = meanings->has_guesses || event.is_guess;
    return event.problem ? term_problem(pool, event.problem) : term_name(pool, event.name);
}

struct term perf_meanings_literal(struct perf_meanings *meanings, const char *name)
{
    struct pool *pool = meanings->pool;
    double value = 0;

    if (!perf_machine_literal(meanings->events->machine, name, &value)) {
        return term_problem(pool, pool_format(pool, "#%.40s is not known on this machine", name));
    }
    return term_number(pool, value);
}

struct term perf_meanings_has_event(struct perf_meanings *meanings, const char *name)
{
    struct perf_event event = perf_events_find(meanings->events, name);

    if (event.is_guess) {
        return term_problem(meanings->pool, "has_event needs the CPU's event files");
    }
    if (event.problem) {
        meanings->absence = event.problem;
    }
    return term_number(meanings->pool, event.problem ? 0 : 1);
}

struct term perf_meanings_source_count(struct perf_meanings *meanings, const char *name)
{
    struct perf_event event = perf_events_find(meanings->events, name);

    if (event.problem) {
        return term_problem(meanings->pool, event.problem);
    }
    /* What we can count at all comes from one PMU. */
    return term_number(meanings->pool, 1);
}

struct term perf_meanings_is_model(struct perf_meanings *meanings, const char *model)
{
    const struct perf_machine *machine = meanings->events->machine;
    uint64_t midr = 0;

    if (machine->midr == 0 || !perf_codes_parse_number(model, &midr)) {
        return term_problem(meanings->pool, "strcmp_cpuid_str is known only on Arm's CPUs");
    }
    return term_number(meanings->pool, perf_machine_is_model(machine, midr));
}
