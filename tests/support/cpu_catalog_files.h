/* Reads catalog/cpu without the tool's loader, so that a fault in that cannot hide an item. */
#ifndef TESTS_SUPPORT_CPU_CATALOG_FILES_H
#define TESTS_SUPPORT_CPU_CATALOG_FILES_H

#include "tests/support/testing.h"

#include <glob.h>
#include <jansson.h>

static inline json_t *load_json(const char *path)
{
    json_error_t error;
    json_t *content = json_load_file(path, JSON_REJECT_DUPLICATES, &error);

    if (!content) {
        stop_test("%s:%d: %s", path, error.line, error.text);
    }
    return content;
}

/* NULL if the object has no such string. */
static inline const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline bool lists(const json_t *strings, const char *wanted)
{
    for (size_t i = 0; i < json_array_size(strings); i++) {
        if (strcmp(json_string_value(json_array_get(strings, i)), wanted) == 0) {
            return true;
        }
    }
    return false;
}

/* The caller releases the array. */
static inline json_t *cpu_models(void)
{
    json_t *file = load_json("catalog/cpu/models.json");
    json_t *models = json_incref(json_object_get(file, "models"));

    json_decref(file);
    assert_true(json_array_size(models) > 0);
    return models;
}

static inline void add_cpu_items(json_t *items, json_t *file, const char *model, const char *kind)
{
    size_t position = 0;
    json_t *item = NULL;

    json_array_foreach(json_object_get(file, kind), position, item)
    {
        const char *name = string_at(item, "name");
        json_t *own_cpus = json_object_get(item, "cpus");
        json_t *cpus = own_cpus ? own_cpus : json_object_get(file, "cpus");

        if (cpus ? lists(cpus, model) : !json_object_get(items, name)) {
            json_object_set(items, name, item);
        }
    }
}

/* A model's "events", "metrics" or "groups", by name. The caller releases the object. */
static inline json_t *cpu_items(const char *model, const char *kind)
{
    json_t *items = json_object();
    glob_t paths;

    assert_int_equal(glob("catalog/cpu/*.json", 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        json_t *file = load_json(paths.gl_pathv[i]);
        add_cpu_items(items, file, model, kind);
        json_decref(file);
    }
    globfree(&paths);
    return items;
}

static inline void for_each_cpu_model(void (*check)(json_t *model))
{
    json_t *models = cpu_models();

    for (size_t i = 0; i < json_array_size(models); i++) {
        check(json_array_get(models, i));
    }
    json_decref(models);
}

#endif
