#include "tools/commands/list/list.h"

#include "preload/counters/event_names.h"
#include "preload/counters/papi_components.h"
#include "preload/counters/papi_library.h"
#include "preload/counters/papi_source.h"
#include "tools/commands/event_trial.h"
#include "tools/render/screen/availability.h"
#include "tools/support/text.h"

enum {
    EVENT,
    SOURCE,
    DESCRIPTION,
    REFUSAL,
    COLUMN_TOTAL
};

static const struct column columns[] = {
    [EVENT] = {"event", COLUMN_TEXT, MERGE_KEY, false},
    [SOURCE] = {"source", COLUMN_TEXT, MERGE_NONE, false},
    [DESCRIPTION] = {"description", COLUMN_TEXT, MERGE_NONE, false},
    [REFUSAL] = {WHY_NOT_COLUMN, COLUMN_TEXT, MERGE_NONE, false},
};

static const char *const headings[COLUMN_TOTAL] = {"Event", "Counted by", "Description"};

static void add_spelt(struct table *table, const char *name, const char *spelling,
                      const char *description)
{
    struct event_trial trial = event_trial_run(spelling);
    struct cell row[] = {
        [EVENT] = cell_text(text_as_utf8(&table->pool, name)),
        [SOURCE] = cell_text(pool_copy(&table->pool, trial.source)),
        [DESCRIPTION] = cell_text(text_as_utf8(&table->pool, description)),
        [REFUSAL] = cell_text(trial.refusal),
    };

    table_add_row(table, row);
}

static void add_event(const char *name, const char *description, void *table)
{
    add_spelt(table, name, name, description);
}

/* The kernel counts it through any one CPU of a socket. */
static void add_uncore_event(const char *name, const char *description, void *context)
{
    struct table *table = context;

    add_event(pool_format(&table->pool, "%s:cpu=0", name), description, table);
}

static void add_papi_events(struct table *table, bool with_native)
{
    papi_source_list(NULL, add_event, table);
    for (size_t i = 0; i < papi_component_count; i++) {
        papi_source_list(papi_components[i].name, add_event, table);
    }
    if (with_native) {
        papi_source_list(PAPI_CPU_COMPONENT, add_event, table);
        papi_source_list(PAPI_UNCORE_COMPONENT, add_uncore_event, table);
    }
}

void list_events(const struct cpu_catalog *catalog, bool with_native, enum format format)
{
    const struct cpu_items *declared = &catalog->items[ITEM_EVENT];
    struct table table = {.name = "events"};
    const char *no_papi = event_trial_load_papi();

    table_add_columns(&table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < generic_event_count; i++) {
        add_event(generic_events[i].name, generic_events[i].description, &table);
    }
    for (size_t i = 0; i < declared->list.count; i++) {
        const struct cpu_item *event = &declared->list.items[i];
        const char *description = event->description ? event->description : "";
        if (!text_equals(event->name, event->spelling)) {
            description = pool_format(&table.pool, "%s (%s)", description, event->spelling);
        }
        add_spelt(&table, event->name, event->spelling, description);
    }
    if (no_papi) {
        complain("PAPI's events are not listed: %s; see `profshim doctor`", no_papi);
    } else {
        add_papi_events(&table, with_native);
    }
    if (format == FORMAT_TEXT) {
        availability_print(&table, headings, stdout);
    } else {
        format_table(&table, format, stdout);
    }
    table_free(&table);
}
