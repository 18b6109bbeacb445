#include "tools/analyze/metric_columns.h"

#include "tools/support/text.h"

#include <stdlib.h>

static size_t number_set(struct interner *interner, const struct metric_set *set)
{
    interner_add_number(interner, (int64_t)set->entries.count);
    for (size_t i = 0; i < set->entries.count; i++) {
        interner_add_text(interner, set->entries.items[i].definition.name);
        interner_add_text(interner, set->entries.items[i].definition.formula);
        interner_add_number(interner, set->entries.items[i].definition.shown);
    }
    return interner_finish_key(interner);
}

static void open_sets(struct metric_columns *columns, const struct profile *profile)
{
    struct interner interner = {0};

    columns->set_of_process = memory_allocate(profile->processes.count, sizeof(size_t));
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct metric_set set;
        metric_set_open(&set, &profile->processes.items[i]);
        columns->set_of_process[i] = number_set(&interner, &set);
        if (columns->set_of_process[i] == columns->sets.count) {
            *LIST_PUSH(columns->sets) = set;
        } else {
            metric_set_close(&set);
        }
    }
    interner_free(&interner);
}

/* -1 if the table has none. */
static int column_of_input(const struct metric_columns *columns, const char *name)
{
    const struct table *table = columns->table;

    for (size_t i = table->first_event_column; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if ((column->type == COLUMN_COUNT || column->type == COLUMN_AMOUNT) &&
            text_equals(column->name, name)) {
            return (int)i;
        }
    }
    if (text_equals(name, METRIC_DURATION)) {
        return table_find_column(table, columns->definition->duration_column);
    }
    return text_equals(name, METRIC_CPU_TIME)
               ? table_find_column(table, columns->definition->cpu_column)
               : -1;
}

static struct cell input_of_row(const char *name, void *context)
{
    const struct metric_columns *columns = context;
    int position = column_of_input(columns, name);

    if (position < 0) {
        return text_equals(name, METRIC_DURATION) ? (struct cell){0} : cell_measured(MISSING);
    }
    struct cell cell = columns->row[position];
    bool is_whole = !column_holds_reals(&columns->table->columns.items[position]);
    return cell.state == CELL_VALUE && is_whole ? cell_real((double)cell.number) : cell;
}

static bool is_estimated(const char *name, void *context)
{
    const struct metric_columns *columns = context;
    int position = column_of_input(columns, name);

    return position >= 0 && columns->table->traits.items[position].estimated;
}

static struct metric_column *find_or_add(struct metric_columns *columns,
                                         const struct profile_metric *metric)
{
    struct table *table = columns->table;
    struct column column = {metric->name, COLUMN_METRIC, MERGE_NONE, false};

    for (size_t i = 0; i < columns->list.count; i++) {
        if (text_equals(columns->list.items[i].metric, metric->name)) {
            return &columns->list.items[i];
        }
    }
    if (table_find_column(table, column.name) >= 0 || text_equals(column.name, NEGATIVE_COLUMN)) {
        column.name = pool_format(&table->pool, RENAMED_METRIC "%s", column.name);
    }
    struct metric_column *added = LIST_PUSH(columns->list);
    added->metric = metric->name;
    added->position = table_add_column(
        table, column, (struct column_traits){.unit = metric->unit, .parent = metric->parent});
    return added;
}

static void add_set(struct metric_columns *columns, struct metric_set *set)
{
    for (size_t i = 0; i < set->entries.count; i++) {
        const struct profile_metric *metric = &set->entries.items[i].definition;
        if (metric->shown) {
            size_t position = find_or_add(columns, metric)->position;
            columns->table->traits.items[position].estimated |=
                metric_set_rests_on(set, i, is_estimated, columns);
        }
    }
}

static bool has_chosen_metrics(const struct profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (profile->processes.items[i].metrics.count > 0) {
            return true;
        }
    }
    return false;
}

void metric_columns_add(struct metric_columns *columns, struct table *table,
                        const struct profile *profile, const struct table_definition *definition)
{
    static const struct column_traits quiet = {.quiet = true};

    *columns = (struct metric_columns){.table = table, .definition = definition};
    open_sets(columns, profile);
    for (size_t i = 0; i < columns->sets.count; i++) {
        add_set(columns, &columns->sets.items[i]);
    }
    if (columns->list.count > 0 && has_chosen_metrics(profile)) {
        columns->negative = table_add_column(
            table, (struct column){NEGATIVE_COLUMN, COLUMN_TEXT, MERGE_NONE, false}, quiet);
    }
    columns->first_set =
        table_add_column(table, (struct column){"", COLUMN_LABEL, MERGE_MIN, true}, quiet);
    columns->last_set =
        table_add_column(table, (struct column){"", COLUMN_LABEL, MERGE_MAX, true}, quiet);
}

void metric_columns_select(struct metric_columns *columns, size_t process)
{
    columns->selected_set = columns->set_of_process ? columns->set_of_process[process] : 0;
}

void metric_columns_put(const struct metric_columns *columns, struct cell *row)
{
    row[columns->first_set] = cell_label((int64_t)columns->selected_set);
    row[columns->last_set] = row[columns->first_set];
}

static bool is_same_value(struct cell one, struct cell other)
{
    return one.state == other.state && (one.state != CELL_VALUE || one.real == other.real);
}

/* Unknown if the row's processes do not agree on what the metric is. */
static struct cell agreed_value(struct metric_columns *columns, const char *metric, size_t first,
                                size_t last)
{
    struct cell agreed = cell_measured(MISSING);
    bool is_first = true;

    for (size_t i = first; i <= last; i++) {
        int position = metric_set_find(&columns->sets.items[i], metric);
        if (position < 0) {
            continue;
        }
        struct cell value = metric_set_value(&columns->sets.items[i], (size_t)position);
        if (!is_first && !is_same_value(agreed, value)) {
            return cell_measured(MISSING);
        }
        agreed = value;
        is_first = false;
    }
    return agreed;
}

void metric_columns_finish(struct metric_columns *columns, struct cell *row)
{
    const char *negatives = NULL;

    if (columns->list.count == 0 || row[columns->first_set].state != CELL_VALUE) {
        return;
    }
    size_t first = (size_t)row[columns->first_set].number;
    size_t last = (size_t)row[columns->last_set].number;
    columns->row = row;
    for (size_t i = first; i <= last; i++) {
        metric_set_begin_row(&columns->sets.items[i], input_of_row, columns);
    }
    for (size_t i = 0; i < columns->list.count; i++) {
        const struct metric_column *column = &columns->list.items[i];
        struct cell value = agreed_value(columns, column->metric, first, last);
        row[column->position] = value;
        if (value.state == CELL_VALUE && value.real < 0) {
            negatives = text_join(&columns->table->pool, negatives, column->metric);
        }
    }
    if (columns->negative != 0) {
        row[columns->negative] = cell_text(negatives);
    }
}

void metric_columns_free(struct metric_columns *columns)
{
    for (size_t i = 0; i < columns->sets.count; i++) {
        metric_set_close(&columns->sets.items[i]);
    }
    free(columns->sets.items);
    free(columns->set_of_process);
    free(columns->list.items);
}
