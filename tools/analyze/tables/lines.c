#include "tools/analyze/gpu_totals.h"
#include "tools/analyze/own_lines.h"
#include "tools/analyze/tables/definitions.h"
#include "tools/analyze/wall_shares.h"

#include <stdlib.h>

enum {
    FUNCTION,
    FILE_NAME,
    LINE,
    WALL,
    SELF,
    TOTAL,
    SYSTEM,
    BLOCKED,
    API,
    GPU,
    GPU_IDLE,
    BACKWARD,
    SAMPLES,
    MOSTLY_IN,
    MOSTLY_IN_SHARE,
    MODULE,
    OFFSET,
};

static const struct column columns[] = {
    [FUNCTION] = {"function", COLUMN_TEXT, MERGE_KEY, false},
    [FILE_NAME] = {"file", COLUMN_FILE, MERGE_KEY, false},
    [LINE] = {"line", COLUMN_LABEL, MERGE_KEY, false},
    [WALL] = {"wall_ns", COLUMN_NS, MERGE_MAX, false},
    [SELF] = {"cpu_self_ns", COLUMN_NS, MERGE_SUM, false},
    [TOTAL] = {"cpu_total_ns", COLUMN_NS, MERGE_SUM, false},
    [SYSTEM] = {"system_ns", COLUMN_NS, MERGE_SUM, false},
    [BLOCKED] = {"blocked_ns", COLUMN_NS, MERGE_SUM, false},
    [API] = {"api_ns", COLUMN_NS, MERGE_SUM, false},
    [GPU] = {"gpu_ns", COLUMN_NS, MERGE_SUM, false},
    [GPU_IDLE] = {"gpu_idle_ns", COLUMN_NS, MERGE_SUM, false},
    [BACKWARD] = {"backward_ns", COLUMN_NS, MERGE_SUM, false},
    [SAMPLES] = {"samples", COLUMN_COUNT, MERGE_SUM, false},
    [MOSTLY_IN] = {"mostly_in", COLUMN_TEXT, MERGE_NONE, false},
    [MOSTLY_IN_SHARE] = {"mostly_in_pct", COLUMN_PERCENT, MERGE_NONE, false},
    [MODULE] = {"module", COLUMN_TEXT, MERGE_KEY, false},
    [OFFSET] = {"offset", COLUMN_LABEL, MERGE_KEY, false},
};

/* By the number of an own_line's site. */
struct line {
    /* Its row's position, plus 1. */
    size_t row;
    /* The sample that last added to its total, plus 1: a recursive line is on a path many times. */
    size_t last_sample;
    /* All threads' time at it, and the function that had most of that. */
    int64_t ns;
    int64_t callee_ns;
    const char *callee;
};

struct tally {
    struct builder *builder;
    const struct process *process;
    struct own_line *own;
    struct line *lines;
    /* What a row starts as. */
    struct cell *blank;
    struct wall_shares wall;
    /* The time so far of each pair of a line and a function that it called. */
    struct interner callees;
    LIST(int64_t) callee_ns;
};

static void make_blank_row(struct tally *tally)
{
    const struct process *process = tally->process;
    struct builder *builder = tally->builder;
    struct cell *row = builder->row;
    bool has_system_time =
        process->samples.count == 0 || process->samples.items[0].system_ns != MISSING;

    row[SELF] = row[TOTAL] = row[SAMPLES] = cell_measured(process->sample_hz > 0 ? 0 : MISSING);
    row[SYSTEM] = has_system_time ? row[SELF] : cell_measured(MISSING);
    row[BLOCKED] = cell_measured(process_has_blocking(process) ? 0 : MISSING);
    row[API] = cell_measured(0);
    row[GPU_IDLE] = gpu_idle_blank(process);
    builder_put_events(builder, builder_events_without_samples(builder));
    tally->blank = pool_allocate(&builder->scratch, builder->table->columns.count, sizeof *row);
    for (size_t i = 0; i < builder->table->columns.count; i++) {
        tally->blank[i] = row[i];
        row[i] = (struct cell){0};
    }
}

/* Only lines that something is charged to get a row. Call it before filling the builder's row. */
static struct line *open_line(struct tally *tally, size_t site)
{
    struct builder *builder = tally->builder;
    struct line *line = &tally->lines[site];

    if (line->row == 0) {
        for (size_t i = 0; i < builder->table->columns.count; i++) {
            builder->row[i] = tally->blank[i];
        }
        builder_put_site(builder, &tally->process->frames.items[site]);
        line->row = builder_add_row(builder) + 1;
    }
    return line;
}

static struct cell *start_row(struct tally *tally, size_t site)
{
    open_line(tally, site);
    builder_put_site(tally->builder, &tally->process->frames.items[site]);
    return tally->builder->row;
}

static void add_to_callee(struct tally *tally, struct own_line own, int64_t ns)
{
    struct line *line = &tally->lines[own.site];

    if (ns <= 0) {
        return;
    }
    line->ns = amount_sum(line->ns, ns);
    if (!own.callee) {
        return;
    }
    interner_add_number(&tally->callees, (int64_t)own.site);
    interner_add_text(&tally->callees, own.callee);
    size_t pair = interner_finish_key(&tally->callees);
    int64_t *sum =
        pair < tally->callee_ns.count ? &tally->callee_ns.items[pair] : LIST_PUSH(tally->callee_ns);
    *sum = amount_sum(*sum, ns);
    if (*sum > line->callee_ns) {
        line->callee_ns = *sum;
        line->callee = own.callee;
    }
}

static void add_to_totals(struct tally *tally, size_t position)
{
    const struct process *process = tally->process;
    const struct profile_sample *sample = &process->samples.items[position];

    for (int64_t path = sample->path; path != MISSING;
         path = process->paths.items[tally->own[path].path].parent) {
        struct line *line = open_line(tally, tally->own[path].site);
        if (line->last_sample != position + 1) {
            line->last_sample = position + 1;
            cell_add(&tally->builder->table->rows.items[line->row - 1][TOTAL],
                     cell_measured(sample->cpu_ns));
        }
    }
}

static void add_samples(struct tally *tally)
{
    const struct process *process = tally->process;

    for (size_t i = 0; i < process->samples.count; i++) {
        const struct profile_sample *sample = &process->samples.items[i];
        struct own_line own = own_line_of_sample(tally->own, sample);
        struct cell *row = start_row(tally, own.site);
        row[SELF] = cell_measured(sample->cpu_ns);
        row[SYSTEM] = cell_measured(sample->system_ns);
        row[SAMPLES] = cell_measured(sample->samples);
        builder_put_events(tally->builder, sample->events);
        builder_add_row(tally->builder);
        add_to_totals(tally, i);
        if (!frame_is_api_time(&process->frames.items[own.site])) {
            wall_shares_add_cpu(&tally->wall, own.site, sample->thread, sample->cpu_ns);
            add_to_callee(tally, own, sample->cpu_ns);
        }
    }
}

static bool is_of_main_thread(const struct process *process,
                              const struct profile_blocking *blocking)
{
    return blocking->thread != MISSING && process->threads.items[blocking->thread].is_main;
}

/* Other threads sleep for want of work, and so does the main one while they do theirs. */
static void add_blocking(struct tally *tally)
{
    const struct process *process = tally->process;
    int64_t *slack = wall_slack_of_threads(process);
    /* The main thread's waits for anything else, and for threads. */
    int64_t sums[2] = {0};

    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        int64_t *sum = &sums[blocking_waits_for_thread(blocking)];
        *sum = amount_sum(*sum, is_of_main_thread(process, blocking) ? blocking->ns : 0);
    }
    for (size_t i = 0; i < process->blocking.count; i++) {
        const struct profile_blocking *blocking = &process->blocking.items[i];
        struct own_line own = own_line_of_blocking(tally->own, blocking);
        start_row(tally, own.site)[BLOCKED] = cell_measured(blocking->ns);
        builder_add_row(tally->builder);
        if (is_of_main_thread(process, blocking)) {
            bool is_for_thread = blocking_waits_for_thread(blocking);
            int64_t sum_ns = sums[is_for_thread];
            int64_t slack_ns = slack[blocking->thread];
            int64_t most_ns =
                is_for_thread
                    ? amount_remainder(sum_ns, amount_remainder(process->wall_ns, slack_ns))
                    : slack_ns;
            int64_t ns =
                most_ns < sum_ns ? amount_scaled(blocking->ns, sum_ns, most_ns) : blocking->ns;
            wall_shares_add(&tally->wall, own.site, blocking->thread, ns);
            add_to_callee(tally, own, ns);
        }
    }
    free(slack);
}

/* Takes a graph's work from its launch's total, and gives it to the lines that were captured. */
static void move_captured_work(struct tally *tally, struct gpu_total *totals)
{
    const struct process *process = tally->process;

    for (size_t i = 0; i < process->gpu_work.count; i++) {
        const struct profile_gpu_work *work = &process->gpu_work.items[i];
        if (work->captured_by == MISSING) {
            continue;
        }
        struct cell *of_launch =
            &totals[work->call == MISSING ? process->calls.count : (size_t)work->call].gpu_ns;
        *of_launch = cell_measured(amount_remainder(cell_amount(*of_launch), work->gpu_ns));
        size_t site = tally->own[process->calls.items[work->captured_by].path].site;
        start_row(tally, site)[GPU] = cell_measured(work->gpu_ns);
        builder_add_row(tally->builder);
    }
}

static void add_calls(struct tally *tally)
{
    const struct process *process = tally->process;
    struct gpu_total *totals = gpu_totals_of(process);

    move_captured_work(tally, totals);
    for (size_t i = 0; i < process->calls.count; i++) {
        const struct profile_call *call = &process->calls.items[i];
        struct own_line own = tally->own[call->path];
        if (!call_has(call, CALL_IS_API) || !call_was_counted(call)) {
            continue;
        }
        struct cell *row = start_row(tally, own.site);
        row[API] = cell_measured(call_own_ns(call));
        row[GPU] = totals[i].gpu_ns;
        builder_add_row(tally->builder);
        if (call_is_for_gpu(process, call)) {
            own.callee = own.callee ? own.callee : call->via ? call->via : call->api;
            wall_shares_add(&tally->wall, own.site, call->thread, call_own_ns(call));
            add_to_callee(tally, own, call_own_ns(call));
        }
    }
    if (totals[process->calls.count].has_records) {
        tally->builder->row[FUNCTION] = cell_text(UNKNOWN_CALL);
        tally->builder->row[GPU] = totals[process->calls.count].gpu_ns;
        builder_add_row(tally->builder);
    }
    free(totals);
}

static void add_gpu_idle_time(struct tally *tally)
{
    const struct process *process = tally->process;

    for (size_t i = 0; i < process->gpu_idle.count && tally->blank[GPU_IDLE].state == CELL_VALUE;
         i++) {
        const struct profile_gpu_idle *idle = &process->gpu_idle.items[i];
        int64_t path = process_idle_path(process, idle);
        if (path == MISSING) {
            tally->builder->row[FUNCTION] = cell_text(UNKNOWN_CALL);
        } else {
            /* A sample inside a call has the call's line before it. */
            int64_t parent = process->paths.items[path].parent;
            bool is_in_call =
                parent != MISSING && frame_is_api_time(process_frame_of(process, path));
            start_row(tally, tally->own[is_in_call ? parent : path].site);
        }
        tally->builder->row[GPU_IDLE] = cell_measured(idle->ns);
        builder_add_row(tally->builder);
    }
}

/* Processes run side by side, so the one in which a line took longest speaks for them all. */
static void add_wall_shares(struct tally *tally)
{
    int64_t wall_ns = tally->process->wall_ns;
    int64_t sum_ns = 0;

    for (size_t site = 0; site < tally->process->frames.count; site++) {
        sum_ns = amount_sum(sum_ns, wall_shares_ns(&tally->wall, site));
    }
    for (size_t site = 0; site < tally->process->frames.count; site++) {
        const struct line *line = &tally->lines[site];
        if (line->row == 0) {
            continue;
        }
        struct cell *row = tally->builder->table->rows.items[line->row - 1];
        int64_t ns = wall_shares_ns(&tally->wall, site);
        /* Threads that are at different lines at once share that time. */
        ns = wall_ns != MISSING && sum_ns > wall_ns ? amount_scaled(ns, sum_ns, wall_ns) : ns;
        if (ns >= cell_number(row[WALL])) {
            bool is_most = line->callee && line->callee_ns >= line->ns - line->callee_ns;
            row[WALL] = cell_measured(ns);
            row[MOSTLY_IN] = table_keep_text(tally->builder->table, is_most ? line->callee : NULL);
            row[MOSTLY_IN_SHARE] = is_most
                                       ? cell_real(100 * (double)line->callee_ns / (double)line->ns)
                                       : (struct cell){0};
        }
    }
}

static void add_process(struct builder *builder)
{
    const struct process *process = builder->process;
    struct tally tally = {
        .builder = builder,
        .process = process,
        .own = own_lines_of(process, &builder->scratch),
        .lines = memory_allocate(process->frames.count, sizeof *tally.lines),
        .wall = {.process = process},
    };

    make_blank_row(&tally);
    add_samples(&tally);
    builder_add_unsampled(builder);
    add_blocking(&tally);
    add_calls(&tally);
    add_gpu_idle_time(&tally);
    add_wall_shares(&tally);
    free(tally.own);
    free(tally.lines);
    free(tally.callee_ns.items);
    interner_free(&tally.callees);
    wall_shares_free(&tally.wall);
}

const struct table_definition lines_table = {
    .name = "lines",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .has_events = true,
    .is_sampled = true,
    .cpu_column = "cpu_self_ns",
    .add_process = add_process,
    .rank_times = {"cpu_self_ns", "blocked_ns", "api_ns", "gpu_ns"},
    .sort_by = {"wall_ns", "gpu_ns", "gpu_idle_ns"},
};
