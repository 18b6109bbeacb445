#include "tools/analyze/event_columns.h"

#include "tools/support/text.h"

#include <stdlib.h>

enum {
    SUM_COUNTED,
    SUM_BASIS,
    SUM_WHOLE,
    SUM_COUNT
};

static bool needs_scaling(const struct event_columns *columns, const struct process *process,
                          const struct profile_event *event)
{
    return event->group > 0 && (process->passes <= 0 || columns->is_sampled);
}

static void add_event(struct event_columns *columns, struct table *table,
                      const struct process *process, const struct profile_event *event)
{
    int position = table_find_column(table, event->name);

    if (position < 0) {
        position = (int)table_add_column(
            table, (struct column){event->name, COLUMN_COUNT, MERGE_SUM, false},
            (struct column_traits){.quiet = true});
        LIST_PUSH(columns->list)->position = (size_t)position;
    }
    if ((size_t)position >= table->first_event_column) {
        table->traits.items[position].quiet &= text_equals(event->role, EVENT_ROLE_INPUT);
        table->traits.items[position].estimated |= needs_scaling(columns, process, event);
        table->traits.items[position].estimated |= event->coverage > 0;
        if (event->fraction != 0) {
            table->columns.items[position].type = COLUMN_AMOUNT;
        }
    }
}

static void add_sums(struct event_columns *columns, struct table *table,
                     struct event_column *column)
{
    static const struct column coverage = {COVERAGE_COLUMN, COLUMN_PERCENT, MERGE_NONE, false};
    static const struct column sum = {"", COLUMN_COUNT, MERGE_SUM, true};
    static const struct column_traits quiet = {.quiet = true};

    if (columns->coverage == 0) {
        columns->coverage = table_add_column(table, coverage, quiet);
    }
    column->sums = table->columns.count;
    for (int i = 0; i < SUM_COUNT; i++) {
        table_add_column(table, sum, quiet);
    }
}

void event_columns_add(struct event_columns *columns, struct table *table,
                       const struct profile *profile, const struct table_definition *definition)
{
    *columns = (struct event_columns){.table = table, .is_sampled = definition->is_sampled};
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t position = 0; position < process->events.count; position++) {
            const struct profile_event *event = &process->events.items[position];
            if (!text_equals(event->role, EVENT_ROLE_BASIS) &&
                (definition->has_process_events || !event->scope)) {
                add_event(columns, table, process, event);
            }
        }
    }
    for (size_t i = 0; i < columns->list.count; i++) {
        if (table->traits.items[columns->list.items[i].position].estimated) {
            add_sums(columns, table, &columns->list.items[i]);
        }
    }
}

void event_columns_select(struct event_columns *columns, const struct process *process)
{
    columns->whole = process_find_basis(process, 0);
    columns->imported_coverage = process_least_coverage(process);
    for (size_t i = 0; i < columns->list.count; i++) {
        struct event_column *column = &columns->list.items[i];
        column->event =
            process_find_event(process, columns->table->columns.items[column->position].name);
        column->basis = -1;
        column->fraction = column->event >= 0 ? process->events.items[column->event].fraction : 0;
        if (column->event >= 0 &&
            needs_scaling(columns, process, &process->events.items[column->event])) {
            int64_t group = process->events.items[column->event].group;
            /* It has no sums if a damaged profile names an event like another process's basis. */
            column->basis = column->sums != 0 ? process_find_basis(process, group) : -1;
            column->event = column->basis >= 0 ? column->event : -1;
        }
    }
}

static struct cell count_of(const int64_t *events, int event)
{
    return cell_measured(events && event >= 0 ? events[event] : MISSING);
}

/* Only imported events have fractions, and none of those is in a group that needs scaling. */
static struct cell amount_of_column(const struct event_column *column, const int64_t *events)
{
    struct cell count = count_of(column->basis < 0 ? events : NULL, column->event);

    return count.state == CELL_VALUE ? cell_real((double)count.number + column->fraction) : count;
}

void event_columns_put(const struct event_columns *columns, struct cell *row, const int64_t *events)
{
    if (columns->coverage != 0 && columns->imported_coverage > 0) {
        row[columns->coverage] = cell_real(100 * columns->imported_coverage);
    }
    for (size_t i = 0; i < columns->list.count; i++) {
        const struct event_column *column = &columns->list.items[i];
        if (columns->table->columns.items[column->position].type == COLUMN_AMOUNT) {
            row[column->position] = amount_of_column(column, events);
        } else if (column->basis < 0) {
            row[column->position] = count_of(events, column->event);
        } else {
            row[column->sums + SUM_COUNTED] = count_of(events, column->event);
            row[column->sums + SUM_BASIS] = count_of(events, column->basis);
            row[column->sums + SUM_WHOLE] = count_of(events, columns->whole);
        }
    }
}

/* A row's coverage is that of its least covered event. */
static void lower_coverage(struct cell *coverage, int64_t basis, int64_t whole)
{
    if (basis == MISSING || whole <= 0) {
        return;
    }
    double percent = basis < whole ? 100 * (double)basis / (double)whole : 100;
    if (coverage->state != CELL_VALUE || percent < coverage->real) {
        *coverage = cell_real(percent);
    }
}

void event_columns_finish(const struct event_columns *columns, struct cell *row)
{
    for (size_t i = 0; i < columns->list.count; i++) {
        const struct event_column *column = &columns->list.items[i];
        const struct cell *sums = &row[column->sums];
        if (column->sums == 0 || sums[SUM_COUNTED].state == CELL_EMPTY) {
            continue;
        }
        int64_t basis = cell_amount(sums[SUM_BASIS]);
        int64_t whole = cell_amount(sums[SUM_WHOLE]);
        cell_add(&row[column->position],
                 cell_measured(amount_scaled(cell_amount(sums[SUM_COUNTED]), basis, whole)));
        lower_coverage(&row[columns->coverage], basis, whole);
    }
}

void event_columns_free(struct event_columns *columns)
{
    free(columns->list.items);
}
