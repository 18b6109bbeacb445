#include "tools/catalog/perf/perf_entries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Set on our copy of an entry once it holds what its ArchStdEvent names. */
#define INHERITED "profshim-inherited"

const char *perf_entry_text(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));

    return text && *text ? text : NULL;
}

static const char *either_text(const json_t *entry, const char *key, const char *other_key)
{
    const char *text = perf_entry_text(entry, key);

    return text ? text : perf_entry_text(entry, other_key);
}

const char *perf_entry_description(const json_t *entry)
{
    return either_text(entry, "BriefDescription", "PublicDescription");
}

bool perf_entry_lacks_definition(const json_t *entry)
{
    return perf_entry_text(entry, "ArchStdEvent") && !json_object_get(entry, INHERITED);
}

bool perf_is_core_pmu(const char *pmu)
{
    return !pmu || strcasecmp(pmu, "cpu") == 0 || strcasecmp(pmu, "cpu_core") == 0 ||
           strcasecmp(pmu, "default_core") == 0;
}

struct perf_metric *perf_entries_metric(const struct perf_entries *entries, const char *name)
{
    const union map_value *number = text_map_find(&entries->metric_numbers, name);

    return number ? &entries->metrics.items[number->number] : NULL;
}

const json_t *perf_entries_event(const struct perf_entries *entries, const char *name)
{
    return text_map_pointer(&entries->events, name);
}

static bool is_for_core(const json_t *entry)
{
    return perf_is_core_pmu(perf_entry_text(entry, "Unit"));
}

/* Of two entries with one name: the core's wins, then one that refines a standard one. */
static bool outranks(const json_t *entry, const json_t *earlier)
{
    if (is_for_core(entry) != is_for_core(earlier)) {
        return is_for_core(entry);
    }
    return json_object_get(entry, INHERITED) && !json_object_get(earlier, INHERITED);
}

static void add_event(struct perf_entries *entries, const char *name, json_t *entry)
{
    const json_t *earlier = perf_entries_event(entries, name);

    if (!earlier || outranks(entry, earlier)) {
        text_map_put(&entries->events, name)->pointer = entry;
    }
    if (json_object_get(entry, "UMask")) {
        entries->has_unit_masks = true;
    }
}

static struct perf_metric make_metric(struct pool *pool, const char *name, const json_t *entry)
{
    struct perf_metric metric = {.name = name, .entry = entry, .factor = 1, .unit = ""};
    const char *scale = perf_entry_text(entry, "ScaleUnit");
    char *unit = NULL;
    double factor = scale ? strtod(scale, &unit) : 1;

    if (isnormal(factor)) {
        metric.factor = factor;
        metric.unit = unit ? unit + strspn(unit, " ") : "";
    }
    if (perf_entry_lacks_definition(entry)) {
        metric.problem = "its ArchStdEvent is not defined: add the architecture's own JSON files";
    } else if (!is_for_core(entry)) {
        metric.problem =
            pool_format(pool, "it is for the %.40s PMU", perf_entry_text(entry, "Unit"));
    } else if (!perf_entry_text(entry, "MetricExpr")) {
        metric.problem = "it has no MetricExpr";
    } else if (!isnormal(factor)) {
        metric.problem = "its ScaleUnit does not begin with a factor";
    }
    return metric;
}

static void push_metric(struct perf_entries *entries, struct perf_metric metric)
{
    text_map_put(&entries->metric_numbers, metric.name)->number = entries->metrics.count;
    *LIST_PUSH(entries->metrics) = metric;
}

/* Lists the loser under a name of its own, unless nothing is lost with it. */
static void list_duplicate(struct perf_entries *entries, struct perf_metric loser,
                           const json_t *winner)
{
    const char *pmu = perf_entry_text(loser.entry, "Unit");
    bool is_core = perf_is_core_pmu(pmu);
    bool is_refined =
        json_object_get(winner, INHERITED) && !json_object_get(loser.entry, INHERITED);

    if (json_equal(loser.entry, winner) || (is_core && is_refined)) {
        return;
    }
    if (is_core) {
        loser.problem = "an earlier metric has the same name";
    }
    loser.name = pool_format(&entries->pool, "%s.%s", loser.name, is_core ? "duplicate" : pmu);
    if (!perf_entries_metric(entries, loser.name)) {
        push_metric(entries, loser);
    }
}

static void add_metric(struct perf_entries *entries, const char *name, const json_t *entry)
{
    struct perf_metric metric = make_metric(&entries->pool, name, entry);
    struct perf_metric *earlier = perf_entries_metric(entries, name);

    if (!earlier) {
        push_metric(entries, metric);
    } else if (outranks(entry, earlier->entry)) {
        struct perf_metric loser = *earlier;
        *earlier = metric;
        list_duplicate(entries, loser, entry);
    } else {
        list_duplicate(entries, metric, earlier->entry);
    }
}

/* metricgroups.json is one object, from each group's name to its description. */
static void add_group_descriptions(struct perf_entries *entries, json_t *entry)
{
    const char *group = NULL;
    json_t *description = NULL;

    json_object_foreach(entry, group, description)
    {
        if (json_is_string(description)) {
            text_map_put(&entries->group_descriptions, group)->text =
                json_string_value(description);
        }
    }
}

static void add_entry(struct perf_entries *entries, json_t *entry)
{
    const char *metric = either_text(entry, "MetricName", "ArchStdEvent");
    const char *event = either_text(entry, "EventName", "ArchStdEvent");
    bool is_metric = perf_entry_text(entry, "MetricName") || json_object_get(entry, "MetricExpr");

    if (metric && is_metric) {
        add_metric(entries, metric, entry);
    }
    if (event && (!is_metric || perf_entry_text(entry, "EventName"))) {
        add_event(entries, event, entry);
    }
    if (!metric && !event) {
        add_group_descriptions(entries, entry);
    }
}

static struct text_map index_definitions(const json_t *array)
{
    struct text_map definitions = {.ignores_case = true};

    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *entry = json_array_get(array, i);
        const char *name = either_text(entry, "EventName", "MetricName");
        if (name && !perf_entry_text(entry, "ArchStdEvent") && !text_map_find(&definitions, name)) {
            text_map_put(&definitions, name)->pointer = entry;
        }
    }
    return definitions;
}

static json_t *with_inheritance(json_t *entry, const struct text_map *definitions)
{
    /* A definition may hold any number of members, so only those that we read are copied. */
    static const char *const keys[] = {
        "EventName",   "EventCode",   "ConfigCode",       "UMask",
        "UMaskExt",    "CounterMask", "EdgeDetect",       "Invert",
        "AnyThread",   "Equal",       "ExtSel",           "MSRValue",
        "Filter",      "Unit",        "MetricName",       "MetricExpr",
        "MetricGroup", "ScaleUnit",   "BriefDescription", "PublicDescription",
    };
    const char *standard = perf_entry_text(entry, "ArchStdEvent");
    const json_t *definition = text_map_pointer(definitions, standard);

    if (!definition) {
        return json_incref(entry);
    }
    json_t *merged = memory_or_die(json_copy(entry));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *value = json_object_get(definition, keys[i]);
        if (value && !json_object_get(merged, keys[i])) {
            json_object_set(merged, keys[i], value);
        }
    }
    json_object_set_new(merged, INHERITED, json_true());
    return merged;
}

void perf_entries_read(struct perf_entries *entries, const json_t *array)
{
    struct text_map definitions = index_definitions(array);

    *entries = (struct perf_entries){
        .metric_numbers.ignores_case = true,
        .events.ignores_case = true,
        .group_descriptions.ignores_case = true,
        .resolved = memory_or_die(json_array()),
    };
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *entry = with_inheritance(json_array_get(array, i), &definitions);
        json_array_append_new(entries->resolved, entry);
        add_entry(entries, entry);
    }
    text_map_free(&definitions);
}

void perf_entries_free(struct perf_entries *entries)
{
    free(entries->metrics.items);
    text_map_free(&entries->metric_numbers);
    text_map_free(&entries->events);
    text_map_free(&entries->group_descriptions);
    json_decref(entries->resolved);
    pool_free(&entries->pool);
}
