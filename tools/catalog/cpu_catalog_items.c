#include "tools/catalog/cpu_catalog_items.h"

#include "tools/support/text.h"

static struct cpu_item *item_at(const struct cpu_items *items, const union map_value *position)
{
    return position ? &items->list.items[position->number] : NULL;
}

struct cpu_item *cpu_catalog_find(const struct cpu_catalog *catalog, enum item_kind kind,
                                  const char *name)
{
    return item_at(&catalog->items[kind], text_map_find(&catalog->items[kind].by_name, name));
}

struct cpu_item *cpu_catalog_find_in_any_case(struct cpu_catalog *catalog, enum item_kind kind,
                                              const char *name)
{
    const struct cpu_items *items = &catalog->items[kind];
    struct cpu_item *exact = cpu_catalog_find(catalog, kind, name);

    return exact ? exact : item_at(items, text_map_find(&items->by_folded_name, name));
}

void cpu_catalog_note_models(struct cpu_catalog *catalog, const struct cpu_item *item)
{
    union map_value *models = text_map_put(&catalog->models_by_name, item->name);

    models->pointer = models->pointer ? models->pointer : json_array();
    json_array_extend(models->pointer, item->cpus);
}

const char *cpu_catalog_models_with(struct cpu_catalog *catalog, const char *name)
{
    json_t *models = text_map_pointer(&catalog->models_by_name, name);
    const char *names = NULL;

    for (size_t i = 0; models && i < catalog->files->models.count; i++) {
        const char *model = catalog->files->models.items[i].name;
        names = catalog_list_has(models, model) ? text_join(&catalog->pool, names, model) : names;
    }
    return names;
}

static unsigned rank_of(const struct cpu_item *item)
{
    return 2 * item->origin + (item->cpus != NULL);
}

const struct cpu_item *cpu_catalog_add(struct cpu_catalog *catalog, enum item_kind kind,
                                       struct cpu_item item)
{
    struct cpu_items *items = &catalog->items[kind];
    struct cpu_item *known = cpu_catalog_find(catalog, kind, item.name);

    if (!known) {
        text_map_put(&items->by_name, item.name)->number = items->list.count;
        text_map_put(&items->by_folded_name, item.name)->number = items->list.count;
        *LIST_PUSH(items->list) = item;
    } else if (rank_of(known) == rank_of(&item)) {
        return known;
    } else if (rank_of(known) < rank_of(&item) && !item.unsupported) {
        formula_free(known->parsed);
        *known = item;
    }
    return NULL;
}

void cpu_catalog_define(struct cpu_catalog *catalog, const char *name, const char *formula)
{
    const struct cpu_items *metrics = &catalog->items[ITEM_METRIC];
    struct cpu_item metric = {
        .name = name,
        .origin = ORIGIN_INLINE,
        .formula = formula,
        .unit = text_ends_with(name, "%") ? "%" : NULL,
    };

    cpu_catalog_add(catalog, ITEM_METRIC, metric);
    /* It may have closed a cycle. */
    for (size_t i = 0; i < metrics->list.count; i++) {
        metrics->list.items[i].height = 0;
    }
}
