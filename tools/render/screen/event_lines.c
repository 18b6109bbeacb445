#include "tools/render/screen/event_lines.h"

#include "tools/analyze/event_columns.h"
#include "tools/render/screen/metric_tree.h"
#include "tools/support/text.h"
#include "tools/table/units.h"

#include <inttypes.h>

static const char *named_total(struct pool *pool, const struct table *totals, size_t column)
{
    struct cell total = totals->rows.items[0][column];
    bool estimated = totals->traits.items[column].estimated && total.state == CELL_VALUE;

    return pool_format(pool, "%s %s%s", totals->columns.items[column].name, estimated ? "~" : "",
                       units_in_column(pool, totals, column, total));
}

static bool has_note_on(const struct process *process, const char *name)
{
    for (size_t i = 0; i < process->notes.count; i++) {
        if (!process->notes.items[i].shown && text_contains(process->notes.items[i].text, name)) {
            return true;
        }
    }
    return false;
}

const char *event_lines_totals(struct pool *pool, const struct table *totals,
                               const struct process *process)
{
    const char *events = NULL;
    const char *inputs_source = NULL;
    size_t inputs = 0;

    for (size_t i = 0; i < process->events.count; i++) {
        const struct profile_event *event = &process->events.items[i];
        if (text_equals(event->role, EVENT_ROLE_INPUT) && event->source) {
            inputs_source = inputs++ == 0 || text_equals(inputs_source, event->source)
                                ? event->source
                                : "several sources";
        } else if (!event->role && event->source) {
            const char *total = named_total(pool, totals, table_column(totals, event->name));
            events = text_join(pool, events, pool_format(pool, "%s (%s)", total, event->source));
        } else if (!event->role && !has_note_on(process, event->name)) {
            events = text_join(pool, events, pool_format(pool, "%s n/a", event->name));
        }
    }
    if (inputs > 0) {
        events = text_join(pool, events,
                           pool_format(pool, "%zu%s for metrics (%s)", inputs,
                                       events ? " more" : "", inputs_source));
    }
    return events ? pool_format(pool, "Events in all: %s", events) : NULL;
}

const char *event_lines_metrics(struct pool *pool, const struct table *totals)
{
    const char *metrics = NULL;

    for (size_t i = totals->first_event_column; i < totals->columns.count; i++) {
        if (totals->columns.items[i].type == COLUMN_METRIC && !metric_tree_has(totals, i)) {
            metrics = text_join(pool, metrics, named_total(pool, totals, i));
        }
    }
    return metrics ? pool_format(pool, "Metrics in all: %s", metrics) : NULL;
}

const char *event_lines_groups(struct pool *pool, const struct table *totals,
                               const struct process *process)
{
    int64_t groups = process_group_count(process);
    int whole = process_find_basis(process, 0);
    int coverage = table_find_column(totals, COVERAGE_COLUMN);

    if (process->passes > 0 && process->passes < groups) {
        return pool_format(pool,
                           "Note: some events are n/a: this has %" PRId64 " of %" PRId64 " passes",
                           process->passes, groups);
    }
    if (process->passes > 0) {
        return pool_format(
            pool, "Events were counted in %" PRId64 " passes. Times are the first one's.", groups);
    }
    if (groups == 0 || whole < 0 || coverage < 0 ||
        totals->rows.items[0][coverage].state != CELL_VALUE) {
        return NULL;
    }
    /* Over all processes, so that many ranks have one line between them. */
    double least = totals->rows.items[0][coverage].real;
    if (least == 0) {
        return pool_format(pool,
                           "Note: some events are n/a: the run was too short for each of %" PRId64
                           " groups to have its turn; use `profshim run --passes`",
                           groups);
    }
    return pool_format(pool,
                       "~ Estimated: %" PRId64 " groups of events took turns, with a coverage of "
                       "at least %.0f%% of %s each. `profshim run --passes` counts exactly.",
                       groups, least, process->events.items[whole].name);
}
