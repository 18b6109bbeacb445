#include "tools/catalog/perf_json.h"

#include "tools/catalog/formula.h"
#include "tools/catalog/perf_formula.h"
#include "tools/catalog/perf_needs.h"
#include "tools/support/text.h"

#include <string.h>

#define CHILDREN_SUFFIX "_group"

struct groups {
    json_t *list;
    json_t *by_name;
};

/* Refuses a loop, and a line of ancestors too long to search for one. */
static bool may_adopt(const struct perf_metric *parent, const struct perf_metric *child)
{
    for (size_t steps = 0; parent && parent != child && steps < FORMULA_MAX_DEPTH; steps++) {
        parent = parent->parent;
    }
    return !parent;
}

/* The children of the metric X carry the tag X_group. */
static void find_parent(struct perf_entries *entries, struct perf_metric *metric, const char *tag)
{
    if (metric->parent || !text_ends_with(tag, CHILDREN_SUFFIX)) {
        return;
    }
    char *name = pool_copy(&entries->pool, tag);
    name[strlen(tag) - strlen(CHILDREN_SUFFIX)] = '\0';
    const struct perf_metric *parent = perf_entries_metric(entries, name);
    if (may_adopt(parent, metric)) {
        metric->parent = parent;
    }
}

static void add_to_group(const struct perf_entries *entries, struct groups *groups, const char *tag,
                         const char *metric)
{
    json_t *group = perf_index_get(groups->by_name, tag);

    if (!group) {
        const char *description =
            json_string_value(perf_index_get(entries->group_descriptions, tag));
        group = memory_or_die(json_pack("{ss ss s[]}", "name", tag, "description",
                                        description ? description : "", "metrics"));
        json_array_append(groups->list, group);
        perf_index_set(groups->by_name, tag, group);
    }
    json_t *members = json_object_get(group, "metrics");
    const json_t *last = json_array_get(members, json_array_size(members) - 1);
    if (!text_equals(json_string_value(last), metric)) {
        json_array_append_new(members, json_string(metric));
    }
}

/* Returns the groups, and gives the metrics their parents. */
static json_t *read_tags(struct perf_entries *entries)
{
    struct groups groups = {memory_or_die(json_array()), memory_or_die(json_object())};

    for (size_t i = 0; i < entries->metrics.count; i++) {
        struct perf_metric *metric = &entries->metrics.items[i];
        char *tags = pool_copy(&entries->pool, perf_entry_text(metric->entry, "MetricGroup"));
        while (tags) {
            const char *tag = strsep(&tags, ";");
            tag += strspn(tag, " ");
            if (*tag) {
                add_to_group(entries, &groups, tag, metric->name);
                find_parent(entries, metric, tag);
            }
        }
    }
    json_decref(groups.by_name);
    return groups.list;
}

static const char *reason_for(struct pool *pool, const struct perf_metric *metric)
{
    const char *reason = metric->problem;

    if (metric->culprit) {
        reason = pool_format(pool, "needs %.80s: %s", metric->culprit->name, reason);
    }
    /* Shortening a name may have split a character. */
    return text_as_utf8(pool, reason);
}

static json_t *write_metric(struct pool *pool, const struct perf_metric *metric)
{
    const char *description = perf_entry_description(metric->entry);
    json_t *object = memory_or_die(json_pack("{ss ss ss}", "name", metric->name, "description",
                                             description ? description : "", "unit", metric->unit));

    if (metric->parent) {
        json_object_set_new(object, "parent", json_string(metric->parent->name));
    }
    if (metric->problem) {
        json_object_set_new(object, "unsupported", json_string(reason_for(pool, metric)));
    } else {
        json_object_set_new(object, "formula", json_string(metric->formula));
    }
    return object;
}

json_t *perf_json_convert_for(const json_t *entries, const struct perf_machine *machine)
{
    struct perf_entries sorted;
    struct perf_events events = {&sorted, machine, memory_or_die(json_object())};
    json_t *metrics = memory_or_die(json_array());

    perf_entries_read(&sorted, entries);
    for (size_t i = 0; i < sorted.metrics.count; i++) {
        if (!sorted.metrics.items[i].problem) {
            perf_formula_translate(&events, &sorted.metrics.items[i]);
        }
    }
    json_t *needed_events = perf_needs_settle(&events);
    json_t *groups = read_tags(&sorted);
    for (size_t i = 0; i < sorted.metrics.count; i++) {
        json_array_append_new(metrics, write_metric(&sorted.pool, &sorted.metrics.items[i]));
    }
    json_decref(events.found);
    perf_entries_free(&sorted);
    return memory_or_die(json_pack("{ss si so so so}", "format", "profshim-catalog", "version", 1,
                                   "events", needed_events, "metrics", metrics, "groups", groups));
}

json_t *perf_json_convert(const json_t *entries)
{
    struct perf_machine machine = perf_machine_read("");

    return perf_json_convert_for(entries, &machine);
}
