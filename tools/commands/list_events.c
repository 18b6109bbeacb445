#include "tools/commands/list_events.h"

#include "preload/counters/event_names.h"
#include "preload/counters/papi_source.h"
#include "tools/commands/event_trial.h"
#include "tools/render/availability.h"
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
        [SOURCE] = cell_text(trial.source),
        [DESCRIPTION] = cell_text(text_as_utf8(&table->pool, description)),
        [REFUSAL] = cell_text(trial.refusal),
    };

    table_add_row(table, row);
}

static void add_event(const char *name, const char *description, void *table)
{
    add_spelt(table, name, name, description);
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
        papi_source_list(true, add_event, &table);
    }
    if (!no_papi && with_native) {
        papi_source_list(false, add_event, &table);
    }
    if (format == FORMAT_TEXT) {
        availability_print(&table, headings, stdout);
    } else {
        format_table(&table, format, stdout);
    }
    table_free(&table);
}
