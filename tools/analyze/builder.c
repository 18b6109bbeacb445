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
