#include "tools/analyze/tables/tables.h"

#include "tools/analyze/event_columns.h"
#include "tools/analyze/metric_columns.h"
#include "tools/analyze/rank_columns.h"
#include "tools/analyze/rank_runs.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/profile/spill.h"
#include "tools/support/text.h"

#include <assert.h>
#include <stdlib.h>

const struct table_definition *const table_definitions[] = {
    &processes_table,      &threads_table,
    &time_table,           &functions_table,
    &lines_table,          &library_calls_table,
    &sites_table,          &paths_table,
    &kernels_table,        &kernel_groups_table,
    &transfers_table,      &gpus_table,
    &allocations_table,    &lifetimes_table,
    &mappings_table,       &mapping_sites_table,
    &unified_memory_table, &paging_table,
    &cpu_faults_table,     &series_table,
    &findings_table,       NULL,
};

const struct table_definition *tables_find(const char *name)
{
    const struct table_definition *const *definition = table_definitions;

    while (*definition && !text_equals((*definition)->name, name)) {
        definition++;
    }
    return *definition;
}

static void add_processes(struct builder *builder, const struct table_definition *definition,
                          const struct profile *profile)
{
    size_t *order = builder->ranks ? ranks_order(profile) : NULL;

    builder->row = memory_allocate(builder->table->columns.count, sizeof *builder->row);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        if (process->rank != MISSING && process->wall_ns > builder->longest_rank_ns) {
            builder->longest_rank_ns = process->wall_ns;
        }
    }
    for (size_t turn = 0; definition->add_process && turn < profile->processes.count; turn++) {
        size_t i = order ? order[turn] : turn;
        builder->process = spill_fetch(profile, i);
        assert(!builder->process->has_whole_stacks);
        rank_columns_select(builder->ranks, builder->process);
        event_columns_select(builder->events, builder->process);
        metric_columns_select(builder->metrics, i);
        definition->add_process(builder);
        pool_free(&builder->scratch);
    }
    rank_columns_finish(builder->ranks);
    builder->ranks = NULL;
    if (definition->add_last) {
        definition->add_last(builder, profile);
    }
    free(builder->row);
    free(order);
}

struct table tables_build(const struct table_definition *definition, const struct profile *profile)
{
    struct table table = {.name = definition->name, .first_event_column = definition->column_count};
    struct event_columns events = {0};
    struct metric_columns metrics = {0};
    struct builder builder = {.table = &table, .events = &events, .metrics = &metrics};

    table_add_columns(&table, definition->columns, definition->column_count);
    if (definition->has_events) {
        event_columns_add(&events, &table, profile, definition);
    }
    if (definition->add_columns) {
        definition->add_columns(&table, profile);
    }
    if (definition->has_events) {
        metric_columns_add(&metrics, &table, profile, definition);
    }
    builder.ranks = rank_columns_add(&table, profile, definition);

    add_processes(&builder, definition, profile);
    for (size_t i = 0; i < table.rows.count; i++) {
        struct cell *row = table.rows.items[i];
        if (definition->finish_row) {
            definition->finish_row(row);
        }
        event_columns_finish(&events, row);
        metric_columns_finish(&metrics, row);
    }
    event_columns_free(&events);
    metric_columns_free(&metrics);

    size_t sort_count = 0;
    while (sort_count < COUNT_OF(definition->sort_by) && definition->sort_by[sort_count]) {
        sort_count++;
    }
    table_sort(&table, definition->sort_by, sort_count);
    return table;
}

static void list_rows(const struct table *table, row_visitor *visit, void *context)
{
    struct table columns = *table;
    struct event_columns events = {0};
    struct metric_columns metrics = {0};
    struct builder builder = {
        .table = &columns,
        .events = &events,
        .metrics = &metrics,
        .visit = visit,
        .context = context,
    };

    add_processes(&builder, table->definition, table->profile);
    event_columns_free(&events);
    metric_columns_free(&metrics);
}

struct table tables_open(const struct table_definition *definition, const struct profile *profile)
{
    if (!definition->is_listing) {
        return tables_build(definition, profile);
    }
    struct table table = {
        .name = definition->name,
        .first_event_column = definition->column_count,
        .list_rows = list_rows,
        .definition = definition,
        .profile = profile,
    };
    table_add_columns(&table, definition->columns, definition->column_count);
    if (definition->add_columns) {
        definition->add_columns(&table, profile);
    }
    return table;
}
