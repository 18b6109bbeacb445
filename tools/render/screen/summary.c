#include "tools/render/screen/summary.h"

#include "tools/analyze/definitions.h"
#include "tools/analyze/rank_columns.h"
#include "tools/analyze/tables.h"
#include "tools/render/screen/event_lines.h"
#include "tools/render/screen/labels.h"
#include "tools/render/screen/series_view.h"
#include "tools/render/screen/views.h"
#include "tools/support/text.h"
#include "tools/table/grid.h"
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
    size_t width;
    struct pool pool;
    FILE *stream;
};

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
        (total.state == CELL_UNKNOWN && summary->profile->processes.items[0].imported_from)) {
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
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        for (size_t gpu = 0; gpu < process->gpus.count; gpu++) {
            const char *name = process->gpus.items[gpu].name;
            print_once(summary, name ? pool_format(pool, "GPU: %s", name) : NULL);
        }
    }
}

/* Several processes have a row each instead. */
static bool has_series_view(const struct profile *profile)
{
    const struct process *first = &profile->processes.items[0];

    return profile->processes.count == 1 && first->imported_from && first->points.count > 0;
}

static void print_method(struct summary *summary, const struct process *process)
{
    struct pool *pool = &summary->pool;

    if (!has_series_view(summary->profile)) {
        print_once(summary, event_lines_totals(pool, &summary->totals, process));
    }
    print_once(summary, event_lines_metrics(pool, &summary->totals));
    print_once(summary, event_lines_groups(pool, &summary->totals, process));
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
    table_free(&summary->totals);
    interner_free(&summary->lines);
    pool_free(&summary->pool);
}

void summary_print(const struct profile *profile, bool at_exit, FILE *stream)
{
    struct summary summary = start_summary(profile, SCREEN_WIDTH, stream);

    print_heading(&summary);
    if (has_series_view(profile)) {
        series_view_print(&profile->processes.items[0], stream);
    }
    views_print(profile, stream);
    fputc('\n', stream);
    finish_with_footnotes(&summary, at_exit);
}

void summary_print_footnotes(const struct profile *profile, FILE *stream)
{
    struct summary summary = start_summary(profile, GRID_ANY_WIDTH, stream);

    finish_with_footnotes(&summary, false);
}
