#include "tools/render/screen/summary.h"

#include "tools/analyze/event_columns.h"
#include "tools/analyze/rank_columns.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/tables/tables.h"
#include "tools/render/screen/answer_view.h"
#include "tools/render/screen/labels.h"
#include "tools/render/screen/metric_tree.h"
#include "tools/render/screen/series_view.h"
#include "tools/render/screen/views.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
#include "tools/table/table.h"
#include "tools/table/units.h"

#include <inttypes.h>

enum {
    /* Once there are this many, further ranks add no notes of their own. */
    ENOUGH_NOTES = 8
};

struct summary {
    const struct profile *profile;
    struct table totals;
    /* Lines that several processes share are printed once. */
    struct interner lines;
    size_t line_count;
    const char *note_on_leads;
    size_t width;
    struct pool pool;
    FILE *stream;
};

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

/* The totals of the process's events over all processes, and their sources. */
static const char *line_of_event_totals(struct pool *pool, const struct table *totals,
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

/* The metrics that the tree does not have. */
static const char *line_of_metrics(struct pool *pool, const struct table *totals)
{
    const char *metrics = NULL;

    for (size_t i = totals->first_event_column; i < totals->columns.count; i++) {
        if (totals->columns.items[i].type == COLUMN_METRIC && !metric_tree_has(totals, i)) {
            metrics = text_join(pool, metrics, named_total(pool, totals, i));
        }
    }
    return metrics ? pool_format(pool, "Metrics in all: %s", metrics) : NULL;
}

/* How events that did not fit together were counted. */
static const char *line_of_groups(struct pool *pool, const struct table *totals,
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

static bool is_new(struct summary *summary, const char *line)
{
    interner_add_text(&summary->lines, line);
    bool is_first = interner_finish_key(&summary->lines) == summary->line_count;

    summary->line_count += is_first;
    return is_first;
}

static void print_once(struct summary *summary, const char *line)
{
    if (line && is_new(summary, line)) {
        print_wrapped(line, summary->width, summary->stream);
    }
}

static const char *total_time(struct summary *summary, const char *label, const char *column)
{
    struct cell total =
        cell_in((struct row){&summary->totals, summary->totals.rows.items[0]}, column);

    /* Few other tools give every time. */
    if (total.state == CELL_EMPTY ||
        (total.state == CELL_UNKNOWN &&
         !process_has_whole_run(&summary->profile->processes.items[0]))) {
        return "";
    }
    return pool_format(&summary->pool, "  %s %s", label,
                       units_cell(&summary->pool, COLUMN_NS, total));
}

static const char *describe_one(struct summary *summary, const struct process *process)
{
    struct pool *pool = &summary->pool;
    const char *pid =
        process->pid == MISSING ? "" : pool_format(pool, "  pid %" PRId64, process->pid);
    const char *rank =
        process->rank == MISSING ? "" : pool_format(pool, "  rank %" PRId64, process->rank);
    /* Without a parent's word for it, the end is only known to be after the last sign of life. */
    bool is_lower_bound = !process->finished && process->exit == MISSING;

    return pool_format(pool, "%s%s%s%s", process->program, pid, rank,
                       total_time(summary, is_lower_bound ? "wall at least" : "wall", "wall_ns"));
}

static const char *describe_several(struct summary *summary)
{
    size_t processes = summary->profile->processes.count;
    size_t ranks = ranks_count(summary->profile);

    if (ranks < 2) {
        return pool_format(&summary->pool, "%zu processes", processes);
    }
    return pool_format(&summary->pool, "%zu ranks  %zu processes", ranks, processes);
}

static void print_heading(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct process *first = &profile->processes.items[0];
    struct pool *pool = &summary->pool;
    bool is_alone = profile->processes.count == 1;
    const char *subject = is_alone ? describe_one(summary, first) : describe_several(summary);
    const char *failure =
        is_alone && first->exit > 0 ? pool_format(pool, "  exit %" PRId64, first->exit) : "";
    const char *peak =
        is_alone && first->peak_gpu_bytes > 0
            ? pool_format(pool, "  peak gpu memory %s", units_bytes(pool, first->peak_gpu_bytes))
            : "";

    print_once(summary, pool_format(pool, "profshim  %s%s%s%s%s", subject,
                                    total_time(summary, "cpu", "cpu_ns"),
                                    total_time(summary, "gpu", "gpu_ns"), peak, failure));
}

static bool names_gpu(const struct answer *answer, const char *name)
{
    for (size_t i = 0; i < answer->splits.count; i++) {
        if (text_contains(answer->splits.items[i].subject, name)) {
            return true;
        }
    }
    return false;
}

/* Those that have no line of times. */
static void print_other_gpus(struct summary *summary, const struct answer *answer)
{
    const struct profile *profile = summary->profile;
    struct pool *pool = &summary->pool;

    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t gpu = 0; gpu < process->gpus.count; gpu++) {
            const char *name = process->gpus.items[gpu].name;
            if (name && !names_gpu(answer, name)) {
                print_once(summary, pool_format(pool, "GPU: %s", name));
            }
        }
    }
}

/* Several processes have a row each instead. */
static bool has_series_view(const struct profile *profile)
{
    const struct process *first = &profile->processes.items[0];

    return profile->processes.count == 1 && process_has_only_readings(first) &&
           first->points.count > 0;
}

static void print_method(struct summary *summary, const struct process *process)
{
    struct pool *pool = &summary->pool;

    if (!has_series_view(summary->profile)) {
        print_once(summary, line_of_event_totals(pool, &summary->totals, process));
    }
    print_once(summary, line_of_metrics(pool, &summary->totals));
    print_once(summary, line_of_groups(pool, &summary->totals, process));
    if (process_least_coverage(process) > 0) {
        print_once(summary,
                   "~ Estimated from the part of the run in which the event had a counter.");
    }
    if (process->sample_hz > 0) {
        print_once(summary,
                   pool_format(pool, "~ Estimated from CPU samples at up to %" PRId64 " Hz.",
                               process->sample_hz));
    } else if (process->sample_hz == 0) {
        print_once(summary, "Note: CPU time by function is n/a: PROFSHIM_SAMPLE_HZ is 0");
    }
}

static void print_notes(struct summary *summary, bool at_exit)
{
    const struct profile *profile = summary->profile;
    size_t lines_before = summary->line_count;
    size_t left_out = 0;
    const char *unread = profile_unread_note(profile, &summary->pool);

    print_once(summary, unread ? pool_format(&summary->pool, "Note: %s", unread) : NULL);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        bool has_room =
            process->rank == MISSING || summary->line_count - lines_before < ENOUGH_NOTES;
        for (size_t j = 0; j < process->notes.count; j++) {
            const struct profile_note *note = &process->notes.items[j];
            const char *line = pool_format(&summary->pool, "Note: %s", note->text);
            if (!has_room) {
                left_out += is_new(summary, line);
            } else if (!(at_exit && note->shown)) {
                print_once(summary, line);
            }
        }
    }
    if (left_out > 0) {
        fprintf(summary->stream, "and %zu more notes: profshim report --format json\n", left_out);
    }
}

static struct summary start_summary(const struct profile *profile, size_t width, FILE *stream)
{
    return (struct summary){
        .profile = profile,
        .totals = tables_build(&totals_table, profile),
        .width = width,
        .stream = stream,
    };
}

static void finish_with_footnotes(struct summary *summary, bool at_exit)
{
    const struct profile *profile = summary->profile;

    for (size_t i = 0; i < profile->processes.count; i++) {
        print_method(summary, &profile->processes.items[i]);
    }
    print_notes(summary, at_exit);
    print_once(summary, summary->note_on_leads);
    table_free(&summary->totals);
    interner_free(&summary->lines);
    pool_free(&summary->pool);
}

/* Why they show no source. NULL if they do, or if a process's note says why already. */
static const char *note_on_leads(struct summary *summary, const struct answer *answer,
                                 struct source_files *sources)
{
    const char *note = source_files_note(sources);

    for (size_t i = 0; i < answer->leads.count && !note; i++) {
        const struct profile_frame *site = &answer->leads.items[i].site;
        const char *module = site->function && !site->file ? site->module : NULL;
        for (size_t j = 0; j < summary->profile->processes.count && module; j++) {
            module = has_note_on(&summary->profile->processes.items[j], module) ? NULL : module;
        }
        note = module ? pool_format(&summary->pool, "%s has no line numbers; compile it with -g",
                                    module)
                      : NULL;
    }
    return note ? pool_format(&summary->pool, "Note: %s", note) : NULL;
}

void summary_print(const struct profile *profile, bool at_exit, FILE *stream)
{
    struct summary summary = start_summary(profile, screen_width(), stream);
    struct table_cache tables = {.profile = profile};
    struct answer answer = answer_of(&tables);
    struct source_files *sources = source_files_open(profile);

    print_heading(&summary);
    print_other_gpus(&summary, &answer);
    answer_view_print_splits(&answer, stream);
    answer_view_print_leads(&answer, sources, stream);
    if (has_series_view(profile)) {
        series_view_print(&profile->processes.items[0], stream);
    }
    views_print(&tables, &answer, stream);
    summary.note_on_leads = note_on_leads(&summary, &answer, sources);
    finish_with_footnotes(&summary, at_exit);
    source_files_close(sources);
    answer_free(&answer);
    table_cache_free(&tables);
}

void summary_print_footnotes(const struct profile *profile, FILE *stream)
{
    struct summary summary = start_summary(profile, GRID_ANY_WIDTH, stream);

    finish_with_footnotes(&summary, false);
}
