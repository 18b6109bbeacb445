#include "tools/catalog/cpu_selection.h"

#include "tools/catalog/cpu_formulas.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"

/* Each is a column of several tables. perf's largest CPU has fewer than half as many. */
enum {
    MAX_METRICS = 1000
};

struct word {
    const char *name;
    /* NULL unless it is name=formula. */
    const char *formula;
};

struct selector {
    struct cpu_selection *selection;
    struct cpu_catalog *catalog;
    const char *word;
    /* The metric or event that is being added, and the names that it has led to. */
    const char *metric;
    struct text_map visited;
};

#define SAY(selector, list, ...)                                                                   \
    (*LIST_PUSH((selector)->selection->list) = pool_format(&(selector)->catalog->pool, __VA_ARGS__))

static const char *trimmed(struct pool *pool, const char *start, const char *end)
{
    while (start < end && strchr(SPACES, *start)) {
        start++;
    }
    while (end > start && strchr(SPACES, end[-1])) {
        end--;
    }
    return pool_format(pool, "%.*s", (int)(end - start), start);
}

/* A comma inside parentheses or braces is the formula's. */
static struct word next_word(struct pool *pool, const char **list)
{
    const char *start = *list;
    const char *end = start;
    const char *equals = NULL;

    for (int depth = 0; *end != '\0' && (*end != ',' || depth > 0); end++) {
        depth += (*end == '(' || *end == '{') - (*end == ')' || *end == '}');
        equals = !equals && *end == '=' ? end : equals;
    }
    *list = end + (*end == ',');
    return equals ? (struct word){trimmed(pool, start, equals), trimmed(pool, equals + 1, end)}
                  : (struct word){trimmed(pool, start, end), NULL};
}

static bool is_overfull(const struct cpu_selection *selection)
{
    return selection->metrics.count > MAX_METRICS;
}

/* Those that are shown stay in the order in which they were asked for. */
static void put_metric(struct cpu_selection *selection, struct profile_metric metric)
{
    for (size_t i = 0; i < selection->metrics.count; i++) {
        struct profile_metric *known = &selection->metrics.items[i];
        if (!text_equals(known->name, metric.name)) {
            continue;
        }
        if (known->shown || !metric.shown) {
            return;
        }
        memmove(known, known + 1, (--selection->metrics.count - i) * sizeof *known);
        break;
    }
    *LIST_PUSH(selection->metrics) = metric;
}

static void add_need(struct selector *selector, const char *name)
{
    const struct cpu_item *event = cpu_catalog_find(selector->catalog, ITEM_EVENT, name);

    *LIST_PUSH(selector->selection->needs) = (struct event_need){
        .name = name,
        .spelling = event ? event->spelling : name,
        .metric = selector->metric,
        .asked_by = selector->word,
    };
}

static void add_definition(struct selector *selector, const struct cpu_item *metric, bool shown)
{
    struct cpu_catalog *catalog = selector->catalog;
    const struct formula *parsed = metric->parsed;

    put_metric(
        selector->selection,
        (struct profile_metric){
            .name = metric->name,
            .formula = parsed ? formula_with_braces(parsed, metric->formula, &catalog->pool) : NULL,
            .unit = metric->unit && metric->unit[0] != '\0' ? metric->unit : NULL,
            .parent = metric->parent,
            .shown = shown,
        });
    if (metric->unsupported) {
        SAY(selector, gaps, "%s n/a: %s", selector->metric, metric->unsupported);
    }
    for (size_t i = 0;
         parsed && i < formula_name_count(parsed) && !is_overfull(selector->selection); i++) {
        const char *name = formula_name(parsed, i);
        const struct cpu_item *other = cpu_catalog_find(catalog, ITEM_METRIC, name);
        if (text_map_find(&selector->visited, name)) {
            continue;
        }
        text_map_put(&selector->visited, name);
        if (other) {
            add_definition(selector, other, false);
        } else if (!text_equals(name, METRIC_DURATION)) {
            add_need(selector, name);
        }
    }
}

/* `name` is as the user spelt it, which is what the column is called. */
static void add_metric(struct selector *selector, struct cpu_item *metric, const char *name)
{
    const char *problem = cpu_formulas_check(selector->catalog, metric);
    bool is_respelt = !text_equals(name, metric->name);

    if (problem) {
        *LIST_PUSH(selector->selection->errors) = problem;
        return;
    }
    selector->metric = name;
    add_definition(selector, metric, !is_respelt);
    text_map_free(&selector->visited);
    if (is_respelt) {
        const char *formula = pool_format(&selector->catalog->pool, "{%s}", metric->name);
        put_metric(selector->selection,
                   (struct profile_metric){name, formula, metric->unit, NULL, true});
    }
}

static void add_empty_column(struct selector *selector, const char *name)
{
    put_metric(selector->selection, (struct profile_metric){.name = name, .shown = true});
}

static void add_group(struct selector *selector, const struct cpu_item *group)
{
    struct cpu_catalog *catalog = selector->catalog;
    const char *elsewhere = NULL;

    selector->metric = NULL;
    for (size_t i = 0; i < json_array_size(group->events); i++) {
        add_need(selector, json_string_value(json_array_get(group->events, i)));
    }
    for (size_t i = 0; i < json_array_size(group->metrics) && !is_overfull(selector->selection);
         i++) {
        const char *name = json_string_value(json_array_get(group->metrics, i));
        struct cpu_item *metric = cpu_catalog_find(catalog, ITEM_METRIC, name);
        if (metric) {
            add_metric(selector, metric, name);
        } else {
            add_empty_column(selector, name);
            elsewhere = text_join(&catalog->pool, elsewhere, name);
        }
    }
    if (elsewhere) {
        SAY(selector, gaps, "%s n/a: not defined for this CPU; see `profshim list metrics`",
            elsewhere);
    }
}

static void add_word(struct selector *selector, const char *word)
{
    struct cpu_catalog *catalog = selector->catalog;
    const struct cpu_item *group = cpu_catalog_find_in_any_case(catalog, ITEM_GROUP, word);
    struct cpu_item *metric = cpu_catalog_find_in_any_case(catalog, ITEM_METRIC, word);
    const char *models = cpu_catalog_models_with(catalog, word);

    selector->word = word;
    selector->metric = NULL;
    if (metric && (!group || text_equals(metric->name, word))) {
        add_metric(selector, metric, word);
    } else if (group) {
        add_group(selector, group);
    } else if (models) {
        add_empty_column(selector, word);
        SAY(selector, gaps, "%s n/a: not defined for this CPU, only for %s", word, models);
    } else if (cpu_formulas_is_event(catalog, word)) {
        add_need(selector, word);
    } else if (text_equals(word, "none")) {
        put_metric(selector->selection, (struct profile_metric){.name = METRIC_DEFAULT});
    } else {
        SAY(selector, errors,
            "there is no metric or group \"%s\" for the CPU; see `profshim list metrics`, or use "
            "PROFSHIM_GPU_METRICS",
            word);
    }
}

static const char *fault_in_definition(const struct cpu_catalog *catalog, struct word word)
{
    const struct cpu_item *known = cpu_catalog_find(catalog, ITEM_METRIC, word.name);

    if (word.name[0] == '\0' || strpbrk(word.name, "{}") ||
        text_has_control_characters(word.name)) {
        return "is no name for a metric";
    }
    if (cpu_formulas_is_event(catalog, word.name) || text_equals(word.name, METRIC_DURATION)) {
        return "is an event; give the metric another name";
    }
    return known && known->origin == ORIGIN_INLINE ? "is defined twice" : NULL;
}

void cpu_selection_make(struct cpu_selection *selection, struct cpu_catalog *catalog,
                        const char *list)
{
    struct selector selector = {.selection = selection, .catalog = catalog};
    LIST(const char *) names = {0};

    list = text_as_utf8(&catalog->pool, list);
    /* All definitions first, so that they may name each other in any order. */
    while (*list != '\0') {
        struct word word = next_word(&catalog->pool, &list);
        const char *fault = word.formula ? fault_in_definition(catalog, word) : NULL;
        if (fault) {
            SAY(&selector, errors, "\"%s\" %s", word.name, fault);
        } else if (word.name[0] != '\0') {
            *LIST_PUSH(names) = word.name;
        }
        if (word.formula && !fault) {
            cpu_catalog_define(catalog, word.name, word.formula);
        }
    }
    for (size_t i = 0; i < names.count && !is_overfull(selection); i++) {
        add_word(&selector, names.items[i]);
    }
    if (is_overfull(selection)) {
        selection->metrics.count = selection->needs.count = selection->gaps.count = 0;
        SAY(&selector, errors, "with %s, the list leads to more than %d metrics; ask for fewer",
            selector.word, MAX_METRICS);
    }
    free(names.items);
}

void cpu_selection_free(struct cpu_selection *selection)
{
    free(selection->metrics.items);
    free(selection->needs.items);
    free(selection->errors.items);
    free(selection->gaps.items);
    *selection = (struct cpu_selection){0};
}
