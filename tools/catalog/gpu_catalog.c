#include "tools/catalog/gpu_catalog.h"

#include "include/recording_gpu_metrics.h"
#include "tools/catalog/formula/formula.h"
#include "tools/support/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FOLDER "catalog/gpu/"
#define PERFWORKS_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

enum {
    FORMAT_VERSION = 1
};

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool add_metric(struct gpu_catalog *catalog, const char *path, json_t *entry)
{
    const char *name = text_of(entry, "name");

    if (!name || !text_of(entry, "unit") || !text_of(entry, "description")) {
        return complain("%s: a metric lacks its name, unit or description", path);
    }
    if (json_object_get(catalog->metrics, name)) {
        return complain("%s: %s is defined twice", path, name);
    }
    return json_object_set(catalog->metrics, name, entry) == 0;
}

static bool add_document(struct gpu_catalog *catalog, const char *path, json_t *document)
{
    const json_t *chips = json_object_get(document, "chips");
    const json_t *metrics = json_object_get(document, "metrics");

    if (json_integer_value(json_object_get(document, "format")) != FORMAT_VERSION) {
        return complain("%s: the format is not version %d", path, FORMAT_VERSION);
    }
    for (size_t i = 0; i < json_array_size(chips); i++) {
        const char *chip = json_string_value(json_array_get(chips, i));
        if (!chip) {
            return complain("%s: a chip's name is not a string", path);
        }
        *LIST_PUSH(catalog->chips) = pool_copy(&catalog->pool, chip);
    }
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        if (!add_metric(catalog, path, json_array_get(metrics, i))) {
            return false;
        }
    }
    json_object_update(catalog->sets, json_object_get(document, "sets"));
    json_object_update(catalog->chip_groups, json_object_get(document, "chip_groups"));
    return true;
}

static bool add_file(struct gpu_catalog *catalog, const struct embedded_file *file)
{
    json_error_t error;
    json_t *document = json_loads(file->text, JSON_REJECT_DUPLICATES, &error);

    if (!document) {
        return complain("%s:%d: %s", file->path, error.line, error.text);
    }
    bool added = add_document(catalog, file->path, document);
    json_decref(document);
    return added;
}

/* A definition is a metric's entry, or one of its variants. */
static bool check_definition(const char *name, const json_t *definition)
{
    const char *text = text_of(definition, "formula");
    struct formula_error error;

    if (!text == !text_of(definition, "no_equivalent")) {
        return complain(FOLDER ": %s needs either a formula or the reason for none", name);
    }
    struct formula *formula = text ? formula_parse(text, &error) : NULL;
    if (text && !formula) {
        return complain(FOLDER ": %s: %s at position %zu", name, error.message, error.position);
    }
    formula_free(formula);
    return true;
}

static const json_t *chips_of(const struct gpu_catalog *catalog, const json_t *variant)
{
    const char *group = text_of(variant, "chips");

    return group ? json_object_get(catalog->chip_groups, group) : NULL;
}

static bool check_metric(const struct gpu_catalog *catalog, const char *name, const json_t *entry)
{
    const json_t *variants = json_object_get(entry, "variants");

    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *variant = json_array_get(variants, i);
        if (!chips_of(catalog, variant)) {
            return complain(FOLDER ": a variant of %s names no known group of chips", name);
        }
        if (!check_definition(name, variant)) {
            return false;
        }
    }
    return check_definition(name, entry);
}

bool gpu_catalog_load(struct gpu_catalog *catalog, const struct embedded_file *files)
{
    const char *name = NULL;
    json_t *entry = NULL;

    *catalog = (struct gpu_catalog){
        .metrics = memory_or_die(json_object()),
        .sets = memory_or_die(json_object()),
        .chip_groups = memory_or_die(json_object()),
    };
    for (const struct embedded_file *file = files; file->path; file++) {
        if (text_starts_with(file->path, FOLDER) && !add_file(catalog, file)) {
            return false;
        }
    }
    json_object_foreach(catalog->metrics, name, entry)
    {
        if (!check_metric(catalog, name, entry)) {
            return false;
        }
    }
    return true;
}

void gpu_catalog_free(struct gpu_catalog *catalog)
{
    free(catalog->chips.items);
    json_decref(catalog->metrics);
    json_decref(catalog->sets);
    json_decref(catalog->chip_groups);
    pool_free(&catalog->pool);
}

const char *gpu_catalog_find_chip(const struct gpu_catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->chips.count; i++) {
        if (strcasecmp(catalog->chips.items[i], name) == 0) {
            return catalog->chips.items[i];
        }
    }
    return NULL;
}

static bool array_holds(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (text_equals(json_string_value(json_array_get(array, i)), text)) {
            return true;
        }
    }
    return false;
}

static const json_t *definition_on(const struct gpu_catalog *catalog, const char *chip,
                                   const json_t *entry)
{
    const json_t *variants = json_object_get(entry, "variants");

    for (size_t i = 0; chip && i < json_array_size(variants); i++) {
        const json_t *variant = json_array_get(variants, i);
        if (array_holds(chips_of(catalog, variant), chip)) {
            return variant;
        }
    }
    return entry;
}

static struct gpu_metric catalog_metric(const struct gpu_catalog *catalog, const char *chip,
                                        const json_t *entry)
{
    const json_t *definition = definition_on(catalog, chip, entry);
    const char *unit = text_of(entry, "unit");

    return (struct gpu_metric){
        .name = text_of(entry, "name"),
        .unit = unit,
        .description = text_of(entry, "description"),
        .formula = text_of(definition, "formula"),
        .no_equivalent = text_of(definition, "no_equivalent"),
        .approximation = text_of(definition, "approximation"),
        .is_total = text_equals(unit, "count") || text_equals(unit, "bytes"),
    };
}

/* By its shape alone: only CUPTI knows which names exist. */
static bool is_perfworks_name(const char *name)
{
    return name[strspn(name, PERFWORKS_CHARACTERS)] == '\0' && text_contains(name, "__") &&
           strspn(name, "0123456789.") == 0;
}

static const char *perfworks_unit(const char *name)
{
    bool counts_bytes = text_contains(name, "_bytes");

    if (text_contains(name, ".pct")) {
        return "percent";
    }
    if (text_ends_with(name, ".per_second")) {
        return counts_bytes ? "bytes/s" : "1/s";
    }
    if (!gpu_input_is_total(name)) {
        return "ratio";
    }
    if (text_starts_with(name, "gpu__time_")) {
        return "ns";
    }
    return counts_bytes ? "bytes" : "count";
}

static struct gpu_metric perfworks_metric(const char *name)
{
    return (struct gpu_metric){
        .name = name,
        .unit = perfworks_unit(name),
        .description = "A Perfworks metric, as CUPTI gives it",
        .formula = name,
        .is_total = gpu_input_is_total(name),
    };
}

static void find_inputs(struct pool *pool, struct gpu_metric *metric)
{
    struct formula_error error;
    struct formula *formula = metric->formula ? formula_parse(metric->formula, &error) : NULL;

    if (formula) {
        metric->input_count = formula_name_count(formula);
        metric->inputs = pool_allocate(pool, metric->input_count, sizeof *metric->inputs);
        for (size_t i = 0; i < metric->input_count; i++) {
            metric->inputs[i] = pool_copy(pool, formula_name(formula, i));
        }
        formula_free(formula);
    }
}

static void select_name(struct gpu_catalog *catalog, const char *chip, const char *name,
                        struct gpu_selection *selection)
{
    const json_t *entry = json_object_get(catalog->metrics, name);

    for (size_t i = 0; i < selection->metrics.count; i++) {
        if (text_equals(selection->metrics.items[i].name, name)) {
            return;
        }
    }
    if (!entry && !is_perfworks_name(name)) {
        *LIST_PUSH(selection->unknown_names) = name;
        return;
    }
    struct gpu_metric metric =
        entry ? catalog_metric(catalog, chip, entry) : perfworks_metric(name);
    find_inputs(&catalog->pool, &metric);
    *LIST_PUSH(selection->metrics) = metric;
}

static void select_name_or_set(struct gpu_catalog *catalog, const char *chip, const char *name,
                               struct gpu_selection *selection)
{
    const json_t *set = json_object_get(catalog->sets, name);

    if (!set) {
        select_name(catalog, chip, name, selection);
    }
    for (size_t i = 0; i < json_array_size(set); i++) {
        const char *member = json_string_value(json_array_get(set, i));
        select_name(catalog, chip, member ? member : name, selection);
    }
}

void gpu_catalog_select(struct gpu_catalog *catalog, const char *chip, const char *list,
                        struct gpu_selection *selection)
{
    char *rest = pool_copy(&catalog->pool, list);
    const char *name = NULL;
    json_t *entry = NULL;

    if (!list) {
        json_object_foreach(catalog->metrics, name, entry)
        {
            select_name(catalog, chip, name, selection);
        }
    }
    while ((name = strsep(&rest, ", \t\n")) != NULL) {
        if (name[0] != '\0') {
            select_name_or_set(catalog, chip, name, selection);
        }
    }
}

void gpu_selection_free(struct gpu_selection *selection)
{
    free(selection->metrics.items);
    free(selection->unknown_names.items);
    *selection = (struct gpu_selection){0};
}
