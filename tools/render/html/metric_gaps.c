#include "tools/render/html/metric_gaps.h"

#include "tools/analyze/metric_columns.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/support/text.h"

struct search {
    struct table gaps;
    struct row totals;
    const char *metric;
    bool lacks_an_event;
};

static void add_gap(struct search *search, const char *event, const char *reason)
{
    struct table *gaps = &search->gaps;

    table_add_row(gaps, (struct cell[]){table_keep_text(gaps, search->metric),
                                        event ? table_keep_text(gaps, event) : (struct cell){0},
                                        cell_text(reason)});
}

/* Returns false, so that it is asked about every input. */
static bool check_input(const char *name, void *context)
{
    struct search *search = context;
    struct cell count = optional_cell_in(search->totals, name);

    if (count.state != CELL_VALUE && text_equals(name, METRIC_DURATION)) {
        count = cell_in(search->totals, totals_table.duration_column);
    } else if (count.state != CELL_VALUE && text_equals(name, METRIC_CPU_TIME)) {
        count = cell_in(search->totals, totals_table.cpu_column);
    }
    if (count.state != CELL_VALUE) {
        search->lacks_an_event = true;
        add_gap(search, name, "not counted");
    }
    return false;
}

static bool has_total(struct search *search)
{
    const char *renamed = pool_format(&search->gaps.pool, RENAMED_METRIC "%s", search->metric);
    bool is_renamed = table_find_column(search->totals.table, renamed) >= 0;

    return optional_cell_in(search->totals, is_renamed ? renamed : search->metric).state ==
           CELL_VALUE;
}

static void explain_metric(struct search *search, struct metric_set *set, size_t position)
{
    search->lacks_an_event = false;
    metric_set_rests_on(set, position, check_input, search);
    if (!set->entries.items[position].formula) {
        add_gap(search, NULL, "not defined for this CPU");
    } else if (!search->lacks_an_event) {
        add_gap(search, NULL, "its formula has no value for these counts");
    }
}

struct table metric_gaps_table(const struct profile *profile)
{
    static const struct column columns[] = {
        {"metric", COLUMN_TEXT, MERGE_KEY, false},
        {"event", COLUMN_TEXT, MERGE_KEY, false},
        {"reason", COLUMN_TEXT, MERGE_NONE, false},
    };
    struct table totals = tables_build(&totals_table, profile);
    struct search search = {.totals = {&totals, totals.rows.items[0]}};
    struct text_map seen = {0};

    table_add_columns(&search.gaps, columns, COUNT_OF(columns));
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct metric_set set;
        metric_set_open(&set, &profile->processes.items[i]);
        for (size_t j = 0; j < set.entries.count; j++) {
            search.metric = set.entries.items[j].definition.name;
            if (set.entries.items[j].definition.shown && !text_map_find(&seen, search.metric)) {
                text_map_put(&seen, table_keep_text(&search.gaps, search.metric).text);
                if (!has_total(&search)) {
                    explain_metric(&search, &set, j);
                }
            }
        }
        metric_set_close(&set);
    }
    text_map_free(&seen);
    table_free(&totals);
    return search.gaps;
}
