#include "tools/catalog/cpu_formulas.h"

#include "preload/counters/event_names.h"
#include "tools/profile/profile.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define TOO_HIGH "it is defined through more than %d other metrics"

bool cpu_formulas_is_event(const struct cpu_catalog *catalog, const char *name)
{
    struct generic_event generic;

    return cpu_catalog_find(catalog, ITEM_EVENT, name) || event_names_find(name, &generic) ||
           (text_starts_with(name, "PAPI_") && !strchr(name, '-'));
}

static bool is_defined(const char *name, void *context)
{
    const struct cpu_catalog *catalog = context;

    return cpu_catalog_find(catalog, ITEM_METRIC, name) || cpu_formulas_is_event(catalog, name) ||
           text_equals(name, METRIC_DURATION) ||
           (catalog->has_event && catalog->has_event(name, catalog->event_context));
}

/* Only trying it can tell whether PAPI knows such a name. */
static bool may_be_native_event(struct cpu_catalog *catalog, const char *name)
{
    return !catalog->has_event && !text_has_control_characters(name) &&
           !cpu_catalog_models_with(catalog, name) &&
           (strchr(name, ':') || !strpbrk(name, "abcdefghijklmnopqrstuvwxyz%"));
}

static const char *fault_in(struct cpu_catalog *catalog, const struct cpu_item *metric,
                            const char *fault)
{
    if (metric->origin == ORIGIN_INLINE) {
        return pool_format(&catalog->pool, "metric %s: %s", metric->name, fault);
    }
    return pool_format(&catalog->pool, "%s: metric %s: %s", metric->path, metric->name, fault);
}

static const char *fault_at(struct cpu_catalog *catalog, const struct cpu_item *metric,
                            size_t position, const char *fault)
{
    return fault_in(
        catalog, metric,
        pool_format(&catalog->pool, "position %zu of its formula: %s", position, fault));
}

static const char *explain_undefined(struct cpu_catalog *catalog, const char *name)
{
    const char *models = cpu_catalog_models_with(catalog, name);

    return models ? pool_format(&catalog->pool, "\"%s\" is defined only for %s", name, models)
                  : pool_format(&catalog->pool, "undefined name \"%s\"", name);
}

static const char *check(struct cpu_catalog *catalog, struct cpu_item *metric, unsigned depth);

static const char *check_names(struct cpu_catalog *catalog, struct cpu_item *metric, unsigned depth)
{
    unsigned height = 1;

    for (size_t i = 0; i < formula_name_count(metric->parsed); i++) {
        const char *name = formula_name(metric->parsed, i);
        size_t position = formula_name_position(metric->parsed, i);
        struct cpu_item *other = cpu_catalog_find(catalog, ITEM_METRIC, name);
        if (!is_defined(name, catalog) &&
            !(metric->origin == ORIGIN_INLINE && may_be_native_event(catalog, name))) {
            return fault_at(catalog, metric, position, explain_undefined(catalog, name));
        }
        if (other && other->is_being_checked) {
            return fault_at(
                catalog, metric, position,
                pool_format(&catalog->pool, "a cycle: \"%s\" is defined through itself", name));
        }
        const char *problem = other ? check(catalog, other, depth + 1) : NULL;
        if (problem) {
            return problem;
        }
        height = other && other->height >= height ? other->height + 1 : height;
    }
    if (height > FORMULA_MAX_DEPTH) {
        return fault_in(catalog, metric, pool_format(&catalog->pool, TOO_HIGH, FORMULA_MAX_DEPTH));
    }
    metric->height = height;
    return NULL;
}

static const char *check(struct cpu_catalog *catalog, struct cpu_item *metric, unsigned depth)
{
    struct formula_error error;

    if (metric->height > 0 || metric->unsupported) {
        return NULL;
    }
    if (depth > FORMULA_MAX_DEPTH) {
        return fault_in(catalog, metric, pool_format(&catalog->pool, TOO_HIGH, FORMULA_MAX_DEPTH));
    }
    if (!metric->parsed) {
        metric->parsed = formula_parse_among(metric->formula, is_defined, catalog, &error);
    }
    if (!metric->parsed) {
        return fault_at(catalog, metric, error.position, error.message);
    }
    metric->is_being_checked = true;
    const char *problem = check_names(catalog, metric, depth);
    metric->is_being_checked = false;
    return problem;
}

const char *cpu_formulas_check(struct cpu_catalog *catalog, struct cpu_item *metric)
{
    return check(catalog, metric, 0);
}

static const char *check_ancestors(struct cpu_catalog *catalog, const struct cpu_item *metric)
{
    const struct cpu_item *ancestor = metric;

    for (unsigned depth = 0; ancestor->parent; depth++) {
        const struct cpu_item *child = ancestor;
        ancestor = cpu_catalog_find(catalog, ITEM_METRIC, child->parent);
        if (!ancestor) {
            return fault_in(catalog, child,
                            pool_format(&catalog->pool, "its parent: %s",
                                        explain_undefined(catalog, child->parent)));
        }
        if (depth == FORMULA_MAX_DEPTH) {
            return fault_in(catalog, metric, "its parents form a cycle");
        }
    }
    return NULL;
}

static const char *check_group(struct cpu_catalog *catalog, const struct cpu_item *group)
{
    const char *undefined = NULL;

    for (size_t i = 0; i < json_array_size(group->metrics); i++) {
        const char *name = json_string_value(json_array_get(group->metrics, i));
        if (!cpu_catalog_find(catalog, ITEM_METRIC, name) &&
            !cpu_catalog_models_with(catalog, name)) {
            undefined = name;
        }
    }
    for (size_t i = 0; i < json_array_size(group->events); i++) {
        const char *name = json_string_value(json_array_get(group->events, i));
        undefined = cpu_formulas_is_event(catalog, name) ? undefined : name;
    }
    return undefined ? pool_format(&catalog->pool, "%s: group %s: undefined name \"%s\"",
                                   group->path, group->name, undefined)
                     : NULL;
}

const char *cpu_formulas_check_all(struct cpu_catalog *catalog)
{
    const struct cpu_items *metrics = &catalog->items[ITEM_METRIC];
    const struct cpu_items *groups = &catalog->items[ITEM_GROUP];
    const char *problem = NULL;

    for (size_t i = 0; i < metrics->list.count && !problem; i++) {
        problem = cpu_formulas_check(catalog, &metrics->list.items[i]);
        problem = problem ? problem : check_ancestors(catalog, &metrics->list.items[i]);
    }
    for (size_t i = 0; i < groups->list.count && !problem; i++) {
        problem = check_group(catalog, &groups->list.items[i]);
    }
    return problem;
}
