#include "tools/catalog/perf_needs.h"

#include "tools/catalog/formula.h"

#include <stdlib.h>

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

static void list_events(struct perf_events *events, const struct formula *formula, json_t *listed)
{
    for (size_t i = 0; i < formula_name_count(formula); i++) {
        const char *name = formula_name(formula, i);
        json_t *event = perf_index_get(events->found, name);
        if (event && !perf_entries_metric(events->entries, name)) {
            json_object_set(listed, name, event);
        }
    }
}

static json_t *values_of(json_t *object)
{
    json_t *values = memory_or_die(json_array());
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(object, key, value)
    {
        json_array_append(values, value);
    }
    json_decref(object);
    return values;
}

json_t *perf_needs_settle(struct perf_events *events)
{
    struct perf_entries *entries = events->entries;
    size_t count = entries->metrics.count;
    struct node *nodes = memory_allocate(count, sizeof *nodes);
    json_t *listed = memory_or_die(json_object());

    for (size_t i = 0; i < count; i++) {
        nodes[i].metric = &entries->metrics.items[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].progress == UNSEEN) {
            settle(entries, nodes, &nodes[i]);
        }
        if (!nodes[i].metric->problem) {
            list_events(events, nodes[i].formula, listed);
        }
        formula_free(nodes[i].formula);
    }
    free(nodes);
    return values_of(listed);
}
