#include "tools/catalog/perf/perf_json.h"

#include "tools/catalog/formula/formula.h"
#include "tools/catalog/perf/perf_events.h"
#include "tools/catalog/perf/perf_formula.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum progress {
    UNSEEN,
    OPEN,
    SETTLED,
};

struct node {
    struct perf_metric *metric;
    struct formula *formula;
    enum progress progress;
    size_t next_name;
    /* The length of the longest chain of metrics below it. */
    size_t height;
    /* The way back, in place of recursion, since a chain may have any length. */
    struct node *needed_by;
};

#define CHILDREN_SUFFIX "_group"

struct groups {
    json_t *list;
    struct text_map by_name;
};

static void open_node(struct pool *pool, struct node *node, struct node *needed_by)
{
    struct formula_error error;

    node->progress = OPEN;
    node->needed_by = needed_by;
    if (node->metric->problem) {
        return;
    }
    /* Translating adds levels, so this can fail where perf's text was within the limit. */
    node->formula = formula_parse(node->metric->formula, &error);
    if (!node->formula) {
        node->metric->problem = pool_copy(pool, error.message);
    }
}

static void account_for(struct pool *pool, struct node *node, const struct node *needed)
{
    struct perf_metric *metric = node->metric;

    if (needed->progress == OPEN) {
        metric->problem = "it is defined in terms of itself";
    } else if (needed->metric->problem) {
        metric->problem = needed->metric->problem;
        metric->culprit = needed->metric->culprit ? needed->metric->culprit : needed->metric;
    } else if (needed->height == FORMULA_MAX_DEPTH) {
        metric->problem = pool_format(pool, "its metrics nest past %d levels", FORMULA_MAX_DEPTH);
    } else if (needed->height >= node->height) {
        node->height = needed->height + 1;
    }
}

static void settle(struct perf_entries *entries, struct node *nodes, struct node *node)
{
    open_node(&entries->pool, node, NULL);
    while (node) {
        if (node->metric->problem || node->next_name == formula_name_count(node->formula)) {
            node->progress = SETTLED;
            node = node->needed_by;
            continue;
        }
        const char *name = formula_name(node->formula, node->next_name);
        const struct perf_metric *metric = perf_entries_metric(entries, name);
        struct node *needed = metric ? &nodes[metric - entries->metrics.items] : NULL;
        if (needed && needed->progress == UNSEEN) {
            open_node(&entries->pool, needed, node);
            node = needed;
            continue;
        }
        if (needed) {
            account_for(&entries->pool, node, needed);
        }
        node->next_name++;
    }
}

static void list_events(struct perf_events *events, const struct formula *formula,
                        struct text_map *seen, json_t *listed)
{
    for (size_t i = 0; i < formula_name_count(formula); i++) {
        const char *name = formula_name(formula, i);
        json_t *event = text_map_pointer(&events->found, name);
        if (event && !perf_entries_metric(events->entries, name) && !text_map_find(seen, name)) {
            text_map_put(seen, name);
            json_array_append(listed, event);
        }
    }
}

/*
 * Gives a problem to every metric that is in a cycle, is nested too deeply or needs an unsupported
 * one. Returns a new array of the catalog entries of the events that the others need.
 */
static json_t *settle_needs(struct perf_events *events)
{
    struct perf_entries *entries = events->entries;
    size_t count = entries->metrics.count;
    struct node *nodes = memory_allocate(count, sizeof *nodes);
    json_t *listed = memory_or_die(json_array());
    struct text_map seen = {0};

    for (size_t i = 0; i < count; i++) {
        nodes[i].metric = &entries->metrics.items[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].progress == UNSEEN) {
            settle(entries, nodes, &nodes[i]);
        }
        if (!nodes[i].metric->problem) {
            list_events(events, nodes[i].formula, &seen, listed);
        }
        formula_free(nodes[i].formula);
    }
    free(nodes);
    text_map_free(&seen);
    return listed;
}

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
    json_t *group = text_map_pointer(&groups->by_name, tag);

    if (!group) {
        const union map_value *description = text_map_find(&entries->group_descriptions, tag);
        group = memory_or_die(json_pack("{ss ss s[]}", "name", tag, "description",
                                        description ? description->text : "", "metrics"));
        json_array_append_new(groups->list, group);
        text_map_put(&groups->by_name, tag)->pointer = group;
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
    struct groups groups = {memory_or_die(json_array()), {.ignores_case = true}};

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
    text_map_free(&groups.by_name);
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
    struct perf_events events = {&sorted, machine, {.ignores_case = true}};
    json_t *metrics = memory_or_die(json_array());

    perf_entries_read(&sorted, entries);
    for (size_t i = 0; i < sorted.metrics.count; i++) {
        if (!sorted.metrics.items[i].problem) {
            perf_formula_translate(&events, &sorted.metrics.items[i]);
        }
    }
    json_t *needed_events = settle_needs(&events);
    json_t *groups = read_tags(&sorted);
    for (size_t i = 0; i < sorted.metrics.count; i++) {
        json_array_append_new(metrics, write_metric(&sorted.pool, &sorted.metrics.items[i]));
    }
    for (size_t i = 0; i < events.found.values.count; i++) {
        json_decref(events.found.values.items[i].pointer);
    }
    text_map_free(&events.found);
    perf_entries_free(&sorted);
    return memory_or_die(json_pack("{ss si so so so}", "format", "profshim-catalog", "version", 1,
                                   "events", needed_events, "metrics", metrics, "groups", groups));
}

json_t *perf_json_convert(const json_t *entries)
{
    struct perf_machine machine = perf_machine_read("");

    return perf_json_convert_for(entries, &machine);
}
