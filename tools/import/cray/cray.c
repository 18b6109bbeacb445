/* Reads CRAY_ACC_DEBUG logs: sorts their lines into ranks and runs, and gives each its time. */
#include "tools/import/common/importer.h"
#include "tools/import/cray/margin.h"
#include "tools/import/cray/run.h"

#include <stdlib.h>

#define NS_PER_DAY (NS_PER_SECOND * 24 * 3600)

enum {
    DEFAULT_MAX_MAPPINGS = 1000 * 1000
};

struct reader {
    struct cray_log log;
    struct cray_seams seams;
    LIST(struct cray_run) runs;
    bool has_labelled_lines;
    bool has_unlabelled_lines;
    /* The last line is not whole, so every rank may have gone on. */
    bool is_cut_off;
};

/* The 3 of "PE 3"; missing unless there is exactly one number. */
static int64_t rank_in(struct slice prefix)
{
    int64_t rank = MISSING;
    int numbers = 0;

    while (!scan_is_done(&prefix)) {
        if (scan_number(&prefix, &rank)) {
            numbers++;
        } else {
            numbers += scan_is_at_digit(&prefix);
            prefix.start++;
        }
    }
    return numbers == 1 ? rank : MISSING;
}

/* The program's own "3: ", without a newline, looks like a label. */
static void watch_labels(struct reader *reader, int64_t label)
{
    bool *is_seen = label == MISSING ? &reader->has_unlabelled_lines : &reader->has_labelled_lines;

    if (!*is_seen && (reader->has_labelled_lines || reader->has_unlabelled_lines)) {
        cray_log_count(&reader->log, ODD_LABEL);
    }
    *is_seen = true;
}

/* A launcher's label outranks the prefix, which the first lines lack and threads may change. */
static struct cray_run *run_of(struct reader *reader, int64_t label, struct slice prefix)
{
    bool goes_by_prefix = label == MISSING && !scan_is_done(&prefix);
    size_t position =
        cray_log_position(&reader->log, 0, CRAY_RANKS, goes_by_prefix ? prefix : CRAY_NO_TEXT,
                          label, reader->runs.count);

    if (position == reader->runs.count) {
        *LIST_PUSH(reader->runs) =
            goes_by_prefix
                ? cray_run_new(&reader->log, rank_in(prefix), cray_log_text(&reader->log, prefix))
                : cray_run_new(&reader->log, label, NULL);
    }
    return &reader->runs.items[position];
}

/* A number before the first line alone was the program's output. */
static void forget_times(struct cray_run *run)
{
    run->first_ns = MISSING;
    run->last_ns = MISSING;
    if (run->process != MISSING) {
        cray_run_process(run)->times_are_lines = true;
    }
}

/* A run's first two lines decide whether it has times. A clock that jumps back is a new run's. */
static void set_time(struct cray_run *run, struct cray_margin margin, int64_t line)
{
    int64_t ns = amount_sum(margin.ns, run->midnight_ns);

    if (margin.is_time_of_day && run->last_ns - ns > NS_PER_DAY / 2) {
        run->midnight_ns = amount_sum(run->midnight_ns, NS_PER_DAY);
        ns = amount_sum(ns, NS_PER_DAY);
    }
    if (ns != MISSING && run->last_ns - ns > NS_PER_SECOND) {
        cray_run_finish(run);
        ns = margin.ns;
    }
    if (run->now == MISSING) {
        run->first_ns = ns;
    }
    if (++run->lines_seen == 2 && ns == MISSING) {
        forget_times(run);
    }
    if (run->first_ns == MISSING) {
        run->now = line;
    } else if (ns == MISSING) {
        cray_log_count(run->log, ODD_STAMP);
    } else {
        run->last_ns = ns > run->last_ns ? ns : run->last_ns;
        run->now = run->last_ns - run->first_ns;
    }
}

/* Leaves out the number at the end of a line that may have been cut. */
static enum cray_kind without_last_number(struct cray_run *run, enum cray_kind kind,
                                          struct cray_message *message)
{
    switch (kind) {
    case CRAY_TRANSFER:
    case CRAY_TRANSFER_START:
    case CRAY_KERNEL:
    case CRAY_WAIT:
        message->line = MISSING;
        break;
    case CRAY_ADD:
        message->device = MISSING;
        break;
    case CRAY_COPY:
        kind = CRAY_OTHER;
        break;
    default:
        return kind;
    }
    cray_log_count(run->log, ODD_CUT_TAIL);
    return kind;
}

static void watch_for_seam(struct reader *reader, struct cray_run *run, enum cray_kind kind,
                           const struct cray_message *message)
{
    struct cray_round round = run->round;
    enum cray_seam seam = cray_seams_take(&reader->seams, &round, kind, message);

    if (seam != CRAY_NO_SEAM) {
        cray_log_count(&reader->log, seam == CRAY_NEW_RUN ? ODD_NEW_RUN : ODD_LOOP_OR_RUN);
    }
    if (seam == CRAY_NEW_RUN) {
        cray_run_finish(run);
    }
    run->round = round;
}

static void take_message(struct reader *reader, const struct line *line, enum cray_kind kind,
                         struct cray_message *message)
{
    struct cray_margin margin = CRAY_MARGIN_EMPTY;

    if (!scan_is_done(&message->margin)) {
        margin = cray_margin_parse(message->margin);
    }
    struct cray_run *run = run_of(reader, margin.rank, message->prefix);

    watch_labels(reader, margin.rank);
    if (margin.has_other_text) {
        cray_log_count(&reader->log, ODD_MARGIN);
    }
    if (kind == CRAY_DAMAGED) {
        cray_log_count(&reader->log, ODD_DAMAGED);
    } else if (kind == CRAY_RUN_START) {
        cray_run_finish(run);
    } else if (reader->seams.may_have_any) {
        watch_for_seam(reader, run, kind, message);
    }
    set_time(run, margin, line->number);
    if (line->is_unended) {
        kind = without_last_number(run, kind, message);
        reader->is_cut_off = kind == CRAY_DAMAGED || reader->log.oddities[ODD_CUT_TAIL].count > 0;
    }
    cray_run_take(run, kind, message);
}

static enum cray_kind parse(struct line *line, struct cray_message *message)
{
    enum cray_kind kind = cray_message_parse(line->text, line->length, message);

    if (kind == CRAY_DAMAGED) {
        line->length = cray_message_undecorate(line->text, line->length);
        kind = cray_message_parse(line->text, line->length, message);
    }
    return kind;
}

/* `tail -c` leaves a shortened time or rank, which only a later line can show up. */
static bool has_cut_head(struct lines *lines)
{
    struct cray_message message;
    struct line line;
    bool is_cut = false;

    if (lines_next(lines, &line) && parse(&line, &message) > CRAY_OTHER) {
        char *first = memory_or_die(strndup(line.text, slice_length(message.margin)));
        while (lines_next(lines, &line)) {
            if (parse(&line, &message) != CRAY_FOREIGN) {
                is_cut = cray_margin_is_cut(slice_of(first), message.margin);
                break;
            }
        }
        free(first);
    }
    lines_rewind(lines);
    return is_cut;
}

struct numbered_process {
    size_t position;
    struct process process;
};

static int by_rank(const void *one, const void *other)
{
    const struct numbered_process *first = one;
    const struct numbered_process *second = other;

    if (first->process.rank != second->process.rank) {
        return first->process.rank < second->process.rank ? -1 : 1;
    }
    return (first->position > second->position) - (first->position < second->position);
}

/* Which rank spoke first is chance. A rank's runs keep their order. */
static void sort_processes(struct process *processes, size_t count)
{
    struct numbered_process *copies = memory_allocate(count, sizeof *copies);

    for (size_t i = 0; i < count; i++) {
        copies[i] = (struct numbered_process){i, processes[i]};
    }
    qsort(copies, count, sizeof *copies, by_rank);
    for (size_t i = 0; i < count; i++) {
        processes[i] = copies[i].process;
    }
    free(copies);
}

static void read_lines(struct reader *reader, struct import *import)
{
    struct cray_message message = {0};
    struct line line;

    if (has_cut_head(&import->lines) && lines_next(&import->lines, &line)) {
        cray_log_count(&reader->log, ODD_CUT_HEAD);
    }
    while (lines_next(&import->lines, &line)) {
        enum cray_kind kind = parse(&line, &message);
        if (kind > CRAY_OTHER) {
            take_message(reader, &line, kind, &message);
        } else if (kind == CRAY_FOREIGN && line.text[strspn(line.text, " \t")] != '\0') {
            import_skip(import, line.number);
            cray_seams_take_output(&reader->seams, line.text);
        }
    }
}

static bool read_log(struct import *import)
{
    struct profile *profile = import->profile;
    int64_t cap = import->options.max_mappings;
    struct reader reader = {
        .log = {.import = import, .room = cap > 0 ? cap : DEFAULT_MAX_MAPPINGS},
        .seams = cray_seams_survey(&import->lines),
    };

    read_lines(&reader, import);
    for (size_t i = 0; i < reader.runs.count; i++) {
        struct cray_run *run = &reader.runs.items[i];
        if (reader.is_cut_off && run->process != MISSING) {
            cray_run_process(run)->finished = false;
        }
        cray_run_finish(run);
    }
    if (profile->processes.count > import->first_process && !import->lines.failed) {
        sort_processes(&profile->processes.items[import->first_process],
                       profile->processes.count - import->first_process);
        cray_log_warn(&reader.log);
    }
    cray_log_free(&reader.log);
    free(reader.runs.items);
    return true;
}

static bool claims_line(const char *line)
{
    struct cray_message message;

    if (!strstr(line, "ACC:")) {
        return false;
    }
    struct line copy = {.text = memory_or_die(strdup(line)), .length = strlen(line)};
    bool is_ours = parse(&copy, &message) > CRAY_DAMAGED;
    free(copy.text);
    return is_ours;
}

const struct importer cray_importer = {
    .name = "cray",
    .description = "CRAY_ACC_DEBUG logs, levels 1 to 3",
    .claims_line = claims_line,
    .read = read_log,
};
