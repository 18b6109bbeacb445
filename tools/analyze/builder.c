#include "tools/analyze/builder.h"

#include "tools/analyze/event_columns.h"
#include "tools/analyze/metric_columns.h"
#include "tools/analyze/rank_columns.h"
#include "tools/analyze/shared_pages.h"

#include <string.h>

void builder_put_events(struct builder *builder, const int64_t *events)
{
    event_columns_put(builder->events, builder->row, events);
    metric_columns_put(builder->metrics, builder->row);
}

void builder_put_site(struct builder *builder, const struct profile_frame *site)
{
    const struct table *table = builder->table;

    if (site) {
        builder->row[table_column(table, "function")] = cell_text(site->function);
        builder->row[table_column(table, "file")] = cell_text(site->file);
        builder->row[table_column(table, "line")] = cell_label(site->line);
        builder->row[table_column(table, "module")] = cell_text(site->module);
        builder->row[table_column(table, "offset")] = cell_label(site->offset);
    }
}

struct cell builder_allocation_cell(struct builder *builder, int64_t paging)
{
    const char *places = shared_pages_places(&builder->scratch, builder->process, paging);

    return table_keep_text(builder->table, places ? places : UNATTRIBUTED);
}

const int64_t *builder_events_without_samples(struct builder *builder)
{
    const struct process *process = builder->process;
    int64_t *events = pool_allocate(&builder->scratch, process->events.count, sizeof *events);

    for (size_t i = 0; i < process->events.count; i++) {
        events[i] =
            process->sample_hz > 0 && process_event_total(process, i) != MISSING ? 0 : MISSING;
    }
    for (size_t i = 0; i < process->samples.count; i++) {
        for (size_t event = 0; event < process->events.count; event++) {
            if (process->samples.items[i].events[event] == MISSING) {
                events[event] = MISSING;
            }
        }
    }
    return events;
}

void builder_add_unsampled(struct builder *builder)
{
    const struct process *process = builder->process;
    const struct table *table = builder->table;
    int64_t *events = pool_allocate(&builder->scratch, process->events.count, sizeof *events);
    int64_t cpu_ns = process->cpu_ns;

    for (size_t event = 0; event < process->events.count; event++) {
        events[event] = process_event_total(process, event);
    }
    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        cpu_ns = amount_remainder(cpu_ns, sample->cpu_ns);
        for (size_t event = 0; event < process->events.count; event++) {
            events[event] = amount_remainder(events[event], sample->events[event]);
        }
    }
    bool has_events = false;
    for (size_t event = 0; event < process->events.count; event++) {
        has_events |= events[event] > 0 && !process->events.items[event].scope;
    }
    if (process->sample_hz > 0 && (cpu_ns > 0 || (cpu_ns == 0 && has_events))) {
        builder->row[table_column(table, "function")] =
            cell_text(process->captured ? UNCAPTURED_FUNCTION : UNSAMPLED_FUNCTION);
        builder->row[table_column(table, "cpu_self_ns")] = cell_measured(cpu_ns);
        builder->row[table_column(table, "cpu_total_ns")] = cell_measured(cpu_ns);
        builder_put_events(builder, events);
        builder_add_row(builder);
    }
}

size_t builder_add_row(struct builder *builder)
{
    size_t position = 0;

    if (builder->visit) {
        builder->visit(builder->table, builder->row, builder->context);
    } else {
        position = table_add_row(builder->table, builder->row);
    }
    rank_columns_put(builder->ranks, position, builder->row);
    memset(builder->row, 0, builder->table->columns.count * sizeof *builder->row);
    return position;
}
