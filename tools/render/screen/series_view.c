#include "tools/render/screen/series_view.h"

#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/units.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_EVENTS = 24,
    /* Chosen metrics have the screen. */
    MAX_EVENTS_BESIDE_METRICS = 8,
    MAX_SCOPES = 8,
};

struct tally {
    /* The first with that name. */
    const struct profile_track *track;
    double sum;
    double least;
    double most;
    size_t counted;
    size_t readings;
};

struct view {
    const struct process *process;
    LIST(struct tally) events;
    LIST(const char *) scopes;
    /* Of those that can be shown. */
    struct tally cells[MAX_SCOPES][MAX_EVENTS];
    size_t shown_events;
};

static void add_reading(struct tally *tally, const struct profile_point *point)
{
    tally->readings++;
    if (point->counted) {
        tally->least = tally->counted++ == 0 ? point->value : fmin(tally->least, point->value);
        tally->most = fmax(tally->most, point->value);
        tally->sum += point->value;
    }
}

static size_t number_of(struct interner *interner, const char *text)
{
    interner_add_text(interner, text);
    return interner_finish_key(interner);
}

static void tally_points(struct view *view)
{
    const struct process *process = view->process;
    struct interner events = {0};
    struct interner scopes = {0};

    for (size_t i = 0; i < process->points.count; i++) {
        const struct profile_point *point = &process->points.items[i];
        const struct profile_track *track = &process->tracks.items[point->track];
        size_t event = number_of(&events, track->event);
        size_t scope = number_of(&scopes, track->scope);
        if (event >= view->events.count) {
            LIST_PUSH(view->events)->track = track;
        }
        if (scope >= view->scopes.count) {
            *LIST_PUSH(view->scopes) = track->scope;
        }
        add_reading(&view->events.items[event], point);
        if (event < MAX_EVENTS && scope < MAX_SCOPES) {
            add_reading(&view->cells[scope][event], point);
        }
    }
    interner_free(&events);
    interner_free(&scopes);
}

static int64_t whole_number(double value)
{
    return value >= 0 && value < (double)INT64_MAX ? llround(value) : INT64_MAX;
}

static bool is_time(const char *unit)
{
    return text_equals(unit, "msec") || text_equals(unit, "ns");
}

/* Levels and rates have no total. NULL for those. */
static const struct profile_event *event_of(const struct view *view, const struct tally *tally)
{
    int event = process_find_event(view->process, tally->track->event);

    return event >= 0 ? &view->process->events.items[event] : NULL;
}

static const char *amount(struct pool *pool, const struct view *view, const struct tally *event,
                          double value)
{
    const char *unit = event->track->unit;

    if (is_time(unit)) {
        return units_time(pool, whole_number(text_equals(unit, "msec") ? value * 1e6 : value));
    }
    if (!unit && event_of(view, event)) {
        return units_short_count(pool, whole_number(value));
    }
    return pool_format(pool, "%s%s%s", units_metric(pool, cell_real(value), NULL), unit ? " " : "",
                       unit ? unit : "");
}

static const char *total_text(struct pool *pool, const struct view *view, const struct tally *tally)
{
    const struct profile_event *event = event_of(view, tally);

    if (!event && tally->readings == 1) {
        return tally->counted > 0 ? amount(pool, view, tally, tally->sum) : "n/a";
    }
    if (!event || !event->source) {
        return event ? "n/a" : "-";
    }
    int64_t total =
        process_event_total(view->process, (size_t)(event - view->process->events.items));
    const char *unit = tally->track->unit;
    const char *text = is_time(unit) ? units_time(pool, total) : units_count(pool, total);
    return pool_format(pool, "%s%s", event->coverage > 0 ? "~" : "",
                       unit && !is_time(unit) ? amount(pool, view, tally, tally->sum) : text);
}

static void add_spread(struct grid *grid, const struct view *view)
{
    struct pool *pool = &grid->pool;
    const char **readings = grid_add_column(grid, "Readings", false);
    const char **least = grid_add_column(grid, "Min", false);
    const char **mean = grid_add_column(grid, "Mean", false);
    const char **most = grid_add_column(grid, "Max", false);

    for (size_t i = 0; i < view->shown_events; i++) {
        const struct tally *tally = &view->events.items[i];
        readings[i] = tally->counted == tally->readings
                          ? pool_format(pool, "%zu", tally->readings)
                          : pool_format(pool, "%zu of %zu", tally->counted, tally->readings);
        least[i] = mean[i] = most[i] = "n/a";
        if (tally->counted > 0) {
            least[i] = amount(pool, view, tally, tally->least);
            mean[i] = amount(pool, view, tally, tally->sum / (double)tally->counted);
            most[i] = amount(pool, view, tally, tally->most);
        }
    }
}

static void print_events(const struct view *view, FILE *stream)
{
    struct grid grid = {.row_count = view->shown_events};
    const char **names = grid_add_column(&grid, "Event", true);
    const char **totals = grid_add_column(&grid, "Total", false);
    const char **coverages = NULL;
    bool has_spread = false;

    for (size_t i = 0; i < view->shown_events; i++) {
        const struct tally *tally = &view->events.items[i];
        const struct profile_event *event = event_of(view, tally);
        names[i] = tally->track->event;
        totals[i] = total_text(&grid.pool, view, tally);
        has_spread |= tally->readings > 1;
        if (event && event->coverage > 0 && !coverages) {
            coverages = grid_add_column(&grid, "Coverage", false);
        }
    }
    for (size_t i = 0; coverages && i < view->shown_events; i++) {
        const struct profile_event *event = event_of(view, &view->events.items[i]);
        coverages[i] = event && event->coverage > 0
                           ? pool_format(&grid.pool, "%.1f%%", 100 * event->coverage)
                           : "-";
    }
    if (has_spread) {
        add_spread(&grid, view);
    }
    grid_print(&grid, screen_width(), stream);
}

static void add_scope_column(struct grid *grid, const struct view *view, size_t position)
{
    const struct tally *tally = &view->events.items[position];
    const struct profile_event *event = event_of(view, tally);
    const char *mark = event && event->coverage > 0 ? "~" : "";
    const char **texts = grid_add_column(
        grid, pool_format(&grid->pool, "%s%s", event ? mark : "Mean ", tally->track->event), false);

    for (size_t i = 0; i < grid->row_count; i++) {
        const struct tally *cell = &view->cells[i][position];
        texts[i] = cell->readings > 0 ? "n/a" : "-";
        if (cell->counted > 0) {
            texts[i] = amount(&grid->pool, view, tally,
                              event ? cell->sum : cell->sum / (double)cell->counted);
        }
    }
}

static void print_scopes(const struct view *view, FILE *stream)
{
    struct grid grid = {.row_count =
                            view->scopes.count < MAX_SCOPES ? view->scopes.count : MAX_SCOPES};
    const char **names = grid_add_column(&grid, "Scope", true);

    for (size_t i = 0; i < grid.row_count; i++) {
        names[i] = view->scopes.items[i];
    }
    for (size_t i = 0; i < view->shown_events; i++) {
        if (view->events.items[i].counted > 0) {
            add_scope_column(&grid, view, i);
        }
    }
    grid.optional_columns = grid.columns.count > 2 ? grid.columns.count - 2 : 0;
    grid_print(&grid, screen_width(), stream);
}

static void print_rest(size_t count, size_t shown, FILE *stream)
{
    if (count > shown) {
        fprintf(stream, "and %zu more: profshim report --table series\n", count - shown);
    }
}

void series_view_print(const struct process *process, FILE *stream)
{
    struct view view = {.process = process};
    size_t room = process->metrics.count > 0 ? MAX_EVENTS_BESIDE_METRICS : MAX_EVENTS;

    tally_points(&view);
    view.shown_events = view.events.count < room ? view.events.count : room;
    fputc('\n', stream);
    print_events(&view, stream);
    print_rest(view.events.count, room, stream);
    if (view.scopes.count > 1) {
        fputc('\n', stream);
        print_scopes(&view, stream);
        print_rest(view.scopes.count, MAX_SCOPES, stream);
    }
    free(view.events.items);
    free(view.scopes.items);
}
