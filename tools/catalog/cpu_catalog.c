#include "tools/catalog/cpu_catalog.h"

#include "preload/counters/event_names.h"
#include "tools/catalog/cpu_formulas.h"
#include "tools/catalog/json_problems.h"
#include "tools/support/text.h"

#include <stdlib.h>

static const char *const list_keys[ITEM_KIND_COUNT] = {"events", "metrics", "groups"};
static const char *const kind_names[ITEM_KIND_COUNT] = {"event", "metric", "group"};

static const char *spell_event(struct pool *pool, struct cpu_item *event, const char *code)
{
    struct generic_event raw;

    event->spelling = event->spelling ? event->spelling : event->name;
    if (!code) {
        return NULL;
    }
    event->spelling = text_starts_with(code, "0x") ? pool_format(pool, "r%s", code + 2) : "";
    return event_names_find(event->spelling, &raw) ? NULL : "its code must be like \"0x19c\"";
}

static const char *unpack(struct pool *pool, enum item_kind kind, json_t *object,
                          struct cpu_item *item)
{
    const char *code = NULL;
    const char *libpfm_name = NULL;
#define COMMON_KEYS                                                                                \
    {"name", &item->name, NULL, true}, {"description", &item->description, NULL, false},           \
    {                                                                                              \
        "cpus", NULL, &item->cpus, false                                                           \
    }
    const struct json_key event_keys[] = {
        COMMON_KEYS,
        {"code", &code, NULL, false},
        {"spelling", &item->spelling, NULL, false},
        {"libpfm", &libpfm_name, NULL, false},
        {"aliases", NULL, &item->aliases, false},
    };
    const struct json_key metric_keys[] = {
        COMMON_KEYS,
        {"formula", &item->formula, NULL, false},
        {"unsupported", &item->unsupported, NULL, false},
        {"unit", &item->unit, NULL, false},
        {"parent", &item->parent, NULL, false},
    };
    const struct json_key group_keys[] = {
        COMMON_KEYS,
        {"metrics", NULL, &item->metrics, false},
        {"events", NULL, &item->events, false},
    };
#undef COMMON_KEYS
    const struct json_key *keys[] = {event_keys, metric_keys, group_keys};
    size_t counts[] = {COUNT_OF(event_keys), COUNT_OF(metric_keys), COUNT_OF(group_keys)};
    const char *problem = json_take_keys(pool, object, keys[kind], counts[kind]);

    if (problem) {
        return problem;
    }
    if (item->name[0] == '\0' || text_has_control_characters(item->name) ||
        text_has_control_characters(item->spelling)) {
        return "its name is empty or has a control character";
    }
    if (kind == ITEM_METRIC && !item->formula == !item->unsupported) {
        return "it needs a \"formula\"";
    }
    return kind == ITEM_EVENT ? spell_event(pool, item, code) : NULL;
}

static const char *check_models(struct cpu_catalog *catalog, const json_t *cpus)
{
    if (json_array_size(cpus) > CATALOG_MAX_MODELS) {
        return pool_format(&catalog->pool, "\"cpus\" may name %d models", CATALOG_MAX_MODELS);
    }
    for (size_t i = 0; i < json_array_size(cpus); i++) {
        const char *name = json_string_value(json_array_get(cpus, i));
        bool is_known = false;
        for (size_t model = 0; model < catalog->files->models.count; model++) {
            is_known |= text_equals(catalog->files->models.items[model].name, name);
        }
        if (!is_known) {
            return pool_format(&catalog->pool, "there is no CPU model \"%s\"", name);
        }
    }
    return NULL;
}

static const char *read_item(struct cpu_catalog *catalog, const struct cpu_file *file,
                             enum item_kind kind, json_t *object)
{
    struct cpu_item item = {
        .path = file->path,
        .origin = file->origin,
        .cpus = json_object_get(file->document, "cpus"),
    };
    const char *problem = unpack(&catalog->pool, kind, object, &item);

    problem = problem ? problem : check_models(catalog, item.cpus);
    if (problem) {
        return problem;
    }
    if (item.cpus && kind != ITEM_EVENT) {
        cpu_catalog_note_models(catalog, &item);
    }
    if (item.cpus && !(catalog->model && catalog_list_has(item.cpus, catalog->model->name))) {
        return NULL;
    }
    const struct cpu_item *clash = cpu_catalog_add(catalog, kind, item);
    return clash ? pool_format(&catalog->pool, "it is defined in %s already", clash->path) : NULL;
}

static const char *read_items(struct cpu_catalog *catalog, const struct cpu_file *file,
                              enum item_kind kind, bool with_general)
{
    const json_t *objects = json_object_get(file->document, list_keys[kind]);
    struct pool *pool = &catalog->pool;

    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *object = json_array_get(objects, i);
        const char *name = json_string_value(json_object_get(object, "name"));
        bool is_wanted = with_general || json_object_get(object, "cpus") ||
                         json_object_get(file->document, "cpus");
        const char *problem = is_wanted ? read_item(catalog, file, kind, object) : NULL;
        if (problem) {
            return pool_format(pool, "%s: %s %s: %s", file->path, kind_names[kind],
                               name ? name : pool_format(pool, "number %zu", i + 1), problem);
        }
    }
    return NULL;
}

static const char *read_files(struct cpu_catalog *catalog, const struct cpu_files *files,
                              const struct cpu_model *model, bool with_general)
{
    const char *problem = NULL;

    *catalog = (struct cpu_catalog){.files = files, .model = model};
    catalog->models_by_name.ignores_case = true;
    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        catalog->items[kind].by_folded_name.ignores_case = true;
        for (size_t i = 0; i < files->files.count && !problem; i++) {
            problem = read_items(catalog, &files->files.items[i], kind, with_general);
        }
    }
    return problem;
}

const char *cpu_catalog_open(struct cpu_catalog *catalog, const struct cpu_files *files,
                             const struct cpu_model *model)
{
    const char *problem = read_files(catalog, files, model, true);

    return problem ? problem : cpu_formulas_check_all(catalog);
}

const char *cpu_catalog_open_specific(struct cpu_catalog *catalog, const struct cpu_files *files,
                                      const struct cpu_model *model)
{
    return read_files(catalog, files, model, false);
}

void cpu_catalog_close(struct cpu_catalog *catalog)
{
    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        struct cpu_items *items = &catalog->items[kind];
        for (size_t i = 0; i < items->list.count; i++) {
            formula_free(items->list.items[i].parsed);
        }
        free(items->list.items);
        text_map_free(&items->by_name);
        text_map_free(&items->by_folded_name);
    }
    for (size_t i = 0; i < catalog->models_by_name.values.count; i++) {
        json_decref(catalog->models_by_name.values.items[i].pointer);
    }
    text_map_free(&catalog->models_by_name);
    pool_free(&catalog->pool);
    *catalog = (struct cpu_catalog){0};
}
