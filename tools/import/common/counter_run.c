#include "tools/import/common/counter_run.h"

#include "tools/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The tools print hundredths of a percent. */
static const double LEAST_COVERAGE = 1e-5;

struct event_total {
    const struct profile_track *first_track;
    long double sum;
    /* Weighted by the intervals' lengths. */
    double covered;
    double covered_of;
    bool is_counted;
    bool is_estimated;
};

struct track_state {
    /* NULL if the event has no total. */
    struct event_total *total;
    const struct profile_point *last;
};

int64_t counter_run_track(struct counter_run *run, struct profile_track track)
{
    interner_add_text(&run->track_numbers, track.scope);
    interner_add_text(&run->track_numbers, track.event);
    interner_add_text(&run->track_numbers, track.unit);
    size_t position = interner_finish_key(&run->track_numbers);
    if (position == run->tracks.count) {
        *LIST_PUSH(run->tracks) = (struct profile_track){
            .scope = import_text(run->import, track.scope),
            .event = import_text(run->import, track.event),
            .unit = import_text(run->import, track.unit),
        };
        import_count_column(run->import, track.event);
        interner_add_text(&run->event_numbers, track.event);
        if (interner_finish_key(&run->event_numbers) == run->events.count) {
            *LIST_PUSH(run->events) = run->tracks.items[position].event;
        }
    }
    return (int64_t)position;
}

double counter_coverage(double percent)
{
    return percent >= 100 ? 0 : fmax(percent / 100, LEAST_COVERAGE);
}

void counter_run_set_intervals(struct counter_run *run, int64_t first_interval_ns)
{
    int64_t interval_ns = first_interval_ns;

    for (size_t i = 0; i < run->points.count; i++) {
        struct profile_point *point = &run->points.items[i];
        if (i > 0 && point->time_ns != point[-1].time_ns) {
            interval_ns = amount_remainder(point->time_ns, point[-1].time_ns);
        }
        point->interval_ns = interval_ns;
    }
}

static void add_events(struct process *process, event_test *adds_up, struct track_state *states,
                       struct event_total *totals)
{
    struct interner names = {0};

    for (size_t i = 0; i < process->tracks.count; i++) {
        const struct profile_track *track = &process->tracks.items[i];
        if (text_equals(track->unit, UNIT_SHARE) || (adds_up && !adds_up(track->event))) {
            continue;
        }
        interner_add_text(&names, track->event);
        size_t event = interner_finish_key(&names);
        if (event == process->events.count) {
            *LIST_PUSH(process->events) =
                (struct profile_event){.name = track->event, .total = MISSING};
            totals[event].first_track = track;
        }
        states[i].total = &totals[event];
    }
    interner_free(&names);
}

/* perf repeats these for every CPU and thread. */
static bool is_of_whole_run(const char *event)
{
    static const char *const names[] = {METRIC_DURATION, "user_time", "system_time"};

    return text_find(names, COUNT_OF(names), event) >= 0;
}

static void add_reading(struct event_total *total, const struct profile_track *track,
                        const struct profile_point *point)
{
    double weight = point->interval_ns > 0 ? (double)point->interval_ns : 1;

    if (track != total->first_track && is_of_whole_run(track->event)) {
        return;
    }
    if (point->counted) {
        total->sum += point->value * (text_equals(track->unit, "msec") ? 1e6L : 1);
        total->covered += weight * (point->coverage > 0 ? point->coverage : 1);
    }
    /* What is neither counted nor short of coverage had nothing to count: the program slept. */
    total->covered_of += point->counted || point->coverage > 0 ? weight : 0;
    total->is_counted |= point->counted;
    total->is_estimated |= point->coverage > 0;
}

/* Returns an event that some interval has twice, or NULL. */
static const char *add_readings(const struct process *process, struct track_state *states)
{
    const char *repeated = NULL;

    for (size_t i = 0; i < process->points.count; i++) {
        const struct profile_point *point = &process->points.items[i];
        const struct profile_track *track = &process->tracks.items[point->track];
        struct track_state *state = &states[point->track];
        if (state->last && state->last->counted && state->last->time_ns == point->time_ns) {
            repeated = track->event;
        } else if (state->total) {
            add_reading(state->total, track, point);
            state->last = point;
        }
    }
    return repeated;
}

/* Clocks are kept in whole nanoseconds, and what has no unit is a count. */
static bool has_fraction(const struct event_total *total)
{
    const char *unit = total->first_track->unit;

    return unit && !text_equals(unit, "msec") && !text_equals(unit, "ns") &&
           total->sum < (long double)INT64_MAX;
}

static void store_totals(struct import *import, struct process *process,
                         const struct event_total *totals)
{
    int64_t *counts = pool_allocate(&import->profile->pool, process->events.count, sizeof *counts);

    for (size_t i = 0; i < process->events.count; i++) {
        const struct event_total *total = &totals[i];
        struct profile_event *event = &process->events.items[i];
        counts[i] = MISSING;
        if (total->is_counted) {
            counts[i] = total->sum < (long double)INT64_MAX ? llroundl(total->sum) : INT64_MAX;
            event->fraction = has_fraction(total) ? (double)(total->sum - counts[i]) : 0;
            event->source = import->importer->name;
            event->coverage = total->is_estimated ? total->covered / total->covered_of : 0;
        }
    }
    *LIST_PUSH(process->threads) = (struct profile_thread){
        .tid = MISSING,
        .name = SCOPE_ALL,
        .threads = MISSING,
        .wall_ns = MISSING,
        .cpu_ns = MISSING,
        .system_ns = MISSING,
        .runnable_ns = MISSING,
        .events = counts,
    };
}

static void add_totals(const struct counter_run *run, struct process *process, event_test *adds_up)
{
    struct import *import = run->import;
    struct track_state *states = memory_allocate(process->tracks.count, sizeof *states);
    struct event_total *totals = memory_allocate(process->tracks.count, sizeof *totals);

    add_events(process, adds_up, states, totals);
    for (size_t i = 0; run->is_inside_another && i < process->tracks.count; i++) {
        states[i].total =
            run->is_inside_another[i] && !is_of_whole_run(process->tracks.items[i].event)
                ? NULL
                : states[i].total;
    }
    const char *repeated = add_readings(process, states);
    store_totals(import, process, totals);
    if (repeated) {
        import_warn(import, "%s is listed more than once for one time; totals have its first count",
                    repeated);
    }
    free(states);
    free(totals);
}

struct process *counter_run_publish(struct counter_run *run, size_t first, size_t count,
                                    const char *program, event_test *adds_up)
{
    struct import *import = run->import;
    struct process *process =
        import_add_process(import, program ? program : basename(import->path));

    for (size_t i = 0; i < run->tracks.count; i++) {
        *LIST_PUSH(process->tracks) = run->tracks.items[i];
    }
    for (size_t i = first; i < first + count; i++) {
        *LIST_PUSH(process->points) = run->points.items[i];
    }
    process->command = import_text(import, program);
    add_totals(run, process, adds_up);
    return process;
}

void counter_run_clear(struct counter_run *run)
{
    free(run->tracks.items);
    free(run->points.items);
    interner_free(&run->track_numbers);
    free(run->is_inside_another);
    free(run->events.items);
    interner_free(&run->event_numbers);
    *run = (struct counter_run){.import = run->import};
}

int64_t counter_clock_ns(struct tm *time)
{
    int64_t seconds = timegm(time);

    return seconds >= 0 && seconds < INT64_MAX / NS_PER_SECOND / 2 ? seconds * NS_PER_SECOND
                                                                   : MISSING;
}
