#include "tools/commands/list/list.h"

#include "preload/counters/cpu_id.h"
#include "tools/catalog/cpu_formulas.h"
#include "tools/commands/event_trial.h"
#include "tools/profile/profile.h"
#include "tools/render/screen/availability.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"

#define NOT_FOR_THIS_CPU "not defined for this CPU; with --format csv, `cpus` says for which"

enum {
    METRIC,
    KIND,
    UNIT,
    DESCRIPTION,
    AVAILABLE,
    REFUSAL,
    CPUS,
    PARENT,
    FORMULA,
    COLUMN_TOTAL
};

static const struct column columns[] = {
    [METRIC] = {"metric", COLUMN_TEXT, MERGE_KEY, false},
    [KIND] = {"kind", COLUMN_TEXT, MERGE_KEY, false},
    [UNIT] = {"unit", COLUMN_TEXT, MERGE_NONE, false},
    [DESCRIPTION] = {"description", COLUMN_TEXT, MERGE_NONE, false},
    [AVAILABLE] = {"available", COLUMN_TEXT, MERGE_NONE, false},
    [REFUSAL] = {WHY_NOT_COLUMN, COLUMN_TEXT, MERGE_NONE, false},
    [CPUS] = {"cpus", COLUMN_TEXT, MERGE_NONE, false},
    [PARENT] = {"parent", COLUMN_TEXT, MERGE_NONE, false},
    [FORMULA] = {"formula", COLUMN_TEXT, MERGE_NONE, false},
};

static const char *const headings[COLUMN_TOTAL] = {"Available here", "Kind", "Unit", "Description"};

struct lister {
    struct cpu_catalog *catalog;
    struct table table;
    /* From the names of metrics and events to why they cannot be measured, or NULL. */
    struct text_map refusals;
};

static const char *refusal_of(struct lister *lister, const char *name);

static const char *find_refusal(struct lister *lister, const char *name)
{
    const struct cpu_item *metric = cpu_catalog_find(lister->catalog, ITEM_METRIC, name);
    const struct cpu_item *event = cpu_catalog_find(lister->catalog, ITEM_EVENT, name);
    const char *refusal = metric ? metric->unsupported : NULL;

    if (!metric && !text_equals(name, METRIC_DURATION)) {
        return cpu_formulas_is_event(lister->catalog, name)
                   ? event_trial_run_for_metric(event ? event->spelling : name).refusal
                   : NOT_FOR_THIS_CPU;
    }
    for (size_t i = 0; metric && !refusal && i < formula_name_count(metric->parsed); i++) {
        refusal = refusal_of(lister, formula_name(metric->parsed, i));
    }
    return refusal;
}

static const char *refusal_of(struct lister *lister, const char *name)
{
    const union map_value *known = text_map_find(&lister->refusals, name);

    if (known) {
        return known->text;
    }
    const char *refusal = pool_copy(&lister->table.pool, find_refusal(lister, name));
    text_map_put(&lister->refusals, name)->text = refusal;
    return refusal;
}

/* Members that only other CPUs have do not count against it. */
static const char *refusal_of_group(struct lister *lister, const struct cpu_item *group)
{
    const json_t *lists[] = {group->metrics, group->events};
    const char *refusal = NULL;

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]) && !refusal; i++) {
            refusal = refusal_of(lister, json_string_value(json_array_get(lists[list], i)));
            refusal = text_equals(refusal, NOT_FOR_THIS_CPU) ? NULL : refusal;
        }
    }
    return refusal;
}

static const char *members_of(struct pool *pool, const struct cpu_item *group)
{
    const json_t *lists[] = {group->metrics, group->events};
    char *members = NULL;
    size_t length = 0;
    FILE *stream = memory_or_die(open_memstream(&members, &length));
    const char *separator = "";

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < json_array_size(lists[list]); i++) {
            fprintf(stream, "%s%s", separator, json_string_value(json_array_get(lists[list], i)));
            separator = ", ";
        }
    }
    fclose(stream);
    return pool_adopt(pool, members);
}

static struct cell text_cell(struct lister *lister, const char *text)
{
    return cell_text(text && text[0] != '\0' ? pool_copy(&lister->table.pool, text) : NULL);
}

/* The first item of a name stands for those of other models. */
static void add_item(struct lister *lister, const struct cpu_item *item, enum item_kind kind,
                     const char *refusal)
{
    struct cpu_catalog *catalog = lister->catalog;
    struct cell row[] = {
        [METRIC] = text_cell(lister, item->name),
        [KIND] = cell_text(kind == ITEM_GROUP ? "group" : "metric"),
        [UNIT] = text_cell(lister, item->unit),
        [DESCRIPTION] = text_cell(lister, item->description),
        [AVAILABLE] = cell_text(refusal ? "no" : "yes"),
        [REFUSAL] = text_cell(lister, refusal),
        [CPUS] =
            text_cell(lister, item->cpus ? cpu_catalog_models_with(catalog, item->name) : "all"),
        [PARENT] = text_cell(lister, item->parent),
        [FORMULA] = text_cell(lister, kind == ITEM_GROUP ? members_of(&catalog->pool, item)
                                                         : item->formula),
    };

    table_add_row(&lister->table, row);
}

static void add_own(struct lister *lister, enum item_kind kind)
{
    const struct cpu_items *items = &lister->catalog->items[kind];

    for (size_t i = 0; i < items->list.count; i++) {
        const struct cpu_item *item = &items->list.items[i];
        add_item(lister, item, kind,
                 kind == ITEM_GROUP ? refusal_of_group(lister, item)
                                    : refusal_of(lister, item->name));
    }
}

static void add_foreign(struct lister *lister, const struct cpu_items *items, enum item_kind kind)
{
    struct cpu_catalog *catalog = lister->catalog;

    for (size_t i = 0; i < items->list.count; i++) {
        const struct cpu_item *item = &items->list.items[i];
        if (!cpu_catalog_find(catalog, kind, item->name)) {
            add_item(lister, item, kind, NOT_FOR_THIS_CPU);
        }
    }
}

static void add_other_models(struct lister *lister)
{
    const struct cpu_files *files = lister->catalog->files;

    for (size_t i = 0; i < files->models.count; i++) {
        struct cpu_catalog other;
        if (!cpu_catalog_open_specific(&other, files, &files->models.items[i])) {
            add_foreign(lister, &other.items[ITEM_GROUP], ITEM_GROUP);
            add_foreign(lister, &other.items[ITEM_METRIC], ITEM_METRIC);
        }
        cpu_catalog_close(&other);
    }
}

static void print_heading(struct cpu_catalog *catalog)
{
    const struct cpu_model *model = catalog->model;
    const char *taken_for = model ? pool_format(&catalog->pool, "as the model %s (%s)", model->name,
                                                model->title ? model->title : "no title")
                                  : "which the catalog has no model for";

    print_wrapped(pool_format(&catalog->pool, "CPU %s, %s", cpu_id(), taken_for), screen_width(),
                  stdout);
    putchar('\n');
}

void list_metrics(struct cpu_catalog *catalog, enum format format)
{
    struct lister lister = {.catalog = catalog, .table = {.name = "metrics"}};

    event_trial_load_papi();
    table_add_columns(&lister.table, columns, COUNT_OF(columns));
    add_own(&lister, ITEM_GROUP);
    add_own(&lister, ITEM_METRIC);
    add_other_models(&lister);
    if (format == FORMAT_TEXT) {
        print_heading(catalog);
        availability_print(&lister.table, headings, stdout);
    } else {
        format_table(&lister.table, format, stdout);
    }
    table_free(&lister.table);
    text_map_free(&lister.refusals);
}
