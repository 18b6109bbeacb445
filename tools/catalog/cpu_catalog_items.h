/* The events, metrics and groups that one CPU model has, by name. */
#ifndef TOOLS_CATALOG_CPU_CATALOG_ITEMS_H
#define TOOLS_CATALOG_CPU_CATALOG_ITEMS_H

#include "tools/catalog/cpu_files.h"
#include "tools/catalog/formula/formula.h"
#include "tools/support/interner.h"

enum item_kind {
    ITEM_EVENT,
    ITEM_METRIC,
    ITEM_GROUP,
    ITEM_KIND_COUNT,
};

/* Texts and arrays that an item lacks are NULL. */
struct cpu_item {
    const char *name;
    const char *description;
    const char *path;
    enum catalog_origin origin;
    /* The models that it is for; NULL is all. */
    json_t *cpus;

    /* Events. The spelling is what is counted: the raw code, where there is one. */
    const char *spelling;
    json_t *aliases;

    /* Metrics have a formula, or the reason why they have none. */
    const char *formula;
    const char *unsupported;
    const char *unit;
    const char *parent;
    /* Set by cpu_formulas_check. The height is that of the metrics beneath it, plus 1. */
    struct formula *parsed;
    unsigned height;
    bool is_being_checked;

    /* Groups. */
    json_t *metrics;
    json_t *events;
};

struct cpu_items {
    LIST(struct cpu_item) list;
    /* From names to positions: as they are, and in any case. */
    struct text_map by_name;
    struct text_map by_folded_name;
};

struct cpu_catalog {
    const struct cpu_files *files;
    /* NULL for a CPU that the catalog does not know. */
    const struct cpu_model *model;
    struct cpu_items items[ITEM_KIND_COUNT];
    /* From the name of every metric and group of any model to a JSON array of those models. */
    struct text_map models_by_name;
    /* Optional: the further events that a formula given inline may name. */
    formula_name_test *has_event;
    void *event_context;
    struct pool pool;
};

/* Of two with one name, the more specific stays. Gives the item that it clashes with, or NULL. */
const struct cpu_item *cpu_catalog_add(struct cpu_catalog *catalog, enum item_kind kind,
                                       struct cpu_item item);
/* For cpu_catalog_models_with, also of an item that is for other models. */
void cpu_catalog_note_models(struct cpu_catalog *catalog, const struct cpu_item *item);
/* Adds a metric, or replaces one. Pointers to metrics do not survive it. */
void cpu_catalog_define(struct cpu_catalog *catalog, const char *name, const char *formula);

/* These give NULL for a name that is not there. */
struct cpu_item *cpu_catalog_find(const struct cpu_catalog *catalog, enum item_kind kind,
                                  const char *name);
struct cpu_item *cpu_catalog_find_in_any_case(struct cpu_catalog *catalog, enum item_kind kind,
                                              const char *name);
/* The models that have a metric or group of that name, with commas between them. */
const char *cpu_catalog_models_with(struct cpu_catalog *catalog, const char *name);

#endif
