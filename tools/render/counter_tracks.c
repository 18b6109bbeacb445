#include "tools/render/counter_tracks.h"

#include "tools/analyze/tables.h"
#include "tools/render/labels.h"
#include "tools/support/text.h"

#include <stdlib.h>

struct track {
    const char *name;
    /* Of its last value, which is empty before the first and during a gap. */
    struct cell value;
    int64_t end_ns;
};

static const char *track_name(struct pool *pool, struct row row)
{
    const char *scope = text_in(row, "scope");
    const char *unit = text_in(row, "unit");
    const char *name = text_in(row, "event");

    if (unit && *unit != '\0') {
        name = pool_format(pool, "%s (%s)", name, unit);
    }
    return text_equals(scope, "process") || text_equals(scope, "all")
               ? name
               : pool_format(pool, "%s, %s", name, scope);
}

static json_t *value_of(const struct track *track)
{
    return json_pack("{s:f}", "value", track->value.real);
}

/* A counter holds its value until the next, so it is set where its interval starts. */
static void write_row(struct track *track, struct row row, counter_writer *write, void *context)
{
    struct cell value = cell_in(row, "value");
    int64_t end_ns = cell_number(cell_in(row, "time_ns"));
    int64_t start_ns = amount_remainder(end_ns, cell_number(cell_in(row, "interval_ns")));

    if (value.state == CELL_VALUE) {
        start_ns = amount_larger(start_ns, track->end_ns);
        track->value = value;
        write(context, "C", track->name, start_ns, value_of(track));
    } else if (track->value.state == CELL_VALUE) {
        /* The format has no gaps, and 0 would be a measurement. */
        track->value = (struct cell){0};
        write(context, "i", "n/a from here", start_ns, json_pack("{s:s}", "track", track->name));
    }
    track->end_ns = end_ns;
}

void counter_tracks_write(const struct process *process, counter_writer *write, void *context)
{
    struct process copy = *process;
    struct profile alone = {.processes = {&copy, 1}};
    struct table table = tables_build(tables_find("series"), &alone);
    struct interner numbers = {0};
    LIST(struct track) tracks = {0};

    for (size_t i = 0; i < table.rows.count; i++) {
        struct row row = {&table, table.rows.items[i]};
        interner_add_text(&numbers, text_in(row, "scope"));
        interner_add_text(&numbers, text_in(row, "event"));
        size_t number = interner_finish_key(&numbers);
        if (number >= tracks.count) {
            LIST_PUSH(tracks)->name = track_name(&table.pool, row);
        }
        write_row(&tracks.items[number], row, write, context);
    }
    /* Without this, the last interval would have no width. */
    for (size_t i = 0; i < tracks.count; i++) {
        const struct track *track = &tracks.items[i];
        if (track->value.state == CELL_VALUE) {
            write(context, "C", track->name, track->end_ns, value_of(track));
        }
    }
    free(tracks.items);
    interner_free(&numbers);
    table_free(&table);
}
