#include "tools/catalog/perf_topdown.h"

#include "tools/catalog/event_matching.h"
#include "tools/support/text.h"

#include <string.h>

#define INTEL_PREFIX "tma_"

static const struct {
    const char *name;
    const char *parent;
    /* The event that counts its slots. The level-1 events add up to all slots. */
    const char *event;
    /* Or its slots are the parent's event less this one. */
    const char *rest_of;
    const char *less;
} nodes[] = {
    {"frontend_bound", NULL, "topdown-fe-bound", NULL, NULL},
    {"fetch_latency", "frontend_bound", "topdown-fetch-lat", NULL, NULL},
    {"fetch_bandwidth", "frontend_bound", NULL, "topdown-fe-bound", "topdown-fetch-lat"},
    {"bad_speculation", NULL, "topdown-bad-spec", NULL, NULL},
    {"branch_mispredicts", "bad_speculation", "topdown-br-mispredict", NULL, NULL},
    {"machine_clears", "bad_speculation", NULL, "topdown-bad-spec", "topdown-br-mispredict"},
    {"backend_bound", NULL, "topdown-be-bound", NULL, NULL},
    {"memory_bound", "backend_bound", "topdown-mem-bound", NULL, NULL},
    {"core_bound", "backend_bound", NULL, "topdown-be-bound", "topdown-mem-bound"},
    {"retiring", NULL, "topdown-retiring", NULL, NULL},
    {"heavy_operations", "retiring", "topdown-heavy-ops", NULL, NULL},
    {"light_operations", "retiring", NULL, "topdown-retiring", "topdown-heavy-ops"},
    {"smt_contention", NULL, NULL, NULL, NULL},
};

/* In braces, as the file spells it. NULL if it was not counted. */
static const char *counted(struct pool *pool, const struct process *process, const char *name)
{
    for (size_t i = 0; name && i < process->events.count; i++) {
        const struct profile_event *event = &process->events.items[i];
        char *bare = text_contains(event->name, name) ? pool_copy(pool, event->name) : NULL;
        if (bare && event->source) {
            event_matching_drop_pmu(process, bare);
            bare[strcspn(bare, ":")] = '\0';
            if (text_equals(bare, name)) {
                return pool_format(pool, "{%s}", event->name);
            }
        }
    }
    return NULL;
}

/* NULL without all of level 1, or if the catalog's formulas have the event that corrects them. */
static const char *all_slots(struct pool *pool, const struct process *process)
{
    const char *sum = NULL;

    for (size_t i = 0; i < process->events.count; i++) {
        if (strcasestr(process->events.items[i].name, "uop_dropping")) {
            return NULL;
        }
    }
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        if (!nodes[i].parent && nodes[i].event) {
            const char *part = counted(pool, process, nodes[i].event);
            if (!part) {
                return NULL;
            }
            sum = sum ? pool_format(pool, "%s + %s", sum, part) : part;
        }
    }
    return sum;
}

static const char *share_of_slots(struct pool *pool, const struct process *process, size_t node,
                                  const char *slots)
{
    const char *own = counted(pool, process, nodes[node].event);
    const char *less = counted(pool, process, nodes[node].less);

    if (less) {
        own = pool_format(pool, "(%s - %s)", counted(pool, process, nodes[node].rest_of), less);
    }
    return own ? pool_format(pool, "100 * %s / (%s)", own, slots) : NULL;
}

static bool is_share(const struct profile_track *track, const char *name)
{
    size_t prefix = text_starts_with(track->event, INTEL_PREFIX) ? strlen(INTEL_PREFIX) : 0;

    return text_equals(track->unit, "%") && text_equals(track->event + prefix, name);
}

/* Leaves the formula unset if perf printed no such share. */
static void take_printed(struct pool *pool, const struct process *process,
                         struct topdown_metric *metric)
{
    const struct profile_point *last = NULL;
    size_t readings = 0;

    for (size_t i = 0; i < process->points.count; i++) {
        const struct profile_point *point = &process->points.items[i];
        if (point->counted &&
            is_share(&process->tracks.items[point->track], metric->definition.name)) {
            last = point;
            readings++;
        }
    }
    if (last) {
        metric->covers_the_run = readings == 1;
        metric->definition.formula =
            readings == 1 ? pool_format(pool, "%.12g", last->value)
                          : pool_format(pool, "{%s}", process->tracks.items[last->track].event);
    }
}

static bool has_shares(const struct process *process)
{
    for (size_t i = 0; i < process->tracks.count; i++) {
        if (text_equals(process->tracks.items[i].unit, "%")) {
            return true;
        }
    }
    return false;
}

struct topdown_metric *perf_topdown_metrics(struct pool *pool, const struct process *process,
                                            size_t *count)
{
    *count = 0;
    if (!process_has_only_readings(process)) {
        return NULL;
    }
    struct topdown_metric *metrics = pool_allocate(pool, COUNT_OF(nodes), sizeof *metrics);
    bool is_printed = has_shares(process);
    const char *slots = is_printed ? NULL : all_slots(pool, process);
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        struct topdown_metric metric = {{nodes[i].name, NULL, "%", nodes[i].parent, true}, true};
        if (is_printed) {
            take_printed(pool, process, &metric);
        } else if (slots) {
            metric.definition.formula = share_of_slots(pool, process, i, slots);
        }
        if (metric.definition.formula) {
            metrics[(*count)++] = metric;
        }
    }
    return metrics;
}
