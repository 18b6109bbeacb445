/* Sorts the lines of `perf stat` into rows, the text around them, and the program's output. */
#include "tools/import/perf/stat.h"
#include "preload/counters/event_names.h"
#include "tools/import/common/importer.h"
#include "tools/import/perf/row.h"
#include "tools/import/text/numbers.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STARTED "# started on "

struct reader {
    struct import *import;
    struct perf_block block;
    struct number_evidence evidence;
    /* What a row must be at least. A heading lowers it, for rows of the kind that it announces. */
    enum perf_likeness needed;
    bool expects_times;
    /* The block's rows have ended, and only its times may follow. */
    bool is_closed;
    /* No line of the program's has come since the elapsed time. */
    bool follows_footer;
    bool has_all_evidence;
    /* The last line, if it ended at a unit. Its text is a copy, or NULL. */
    struct line half;
    /* Of the last count or group of metrics. */
    size_t event_column;
    double coverage;
    bool is_on_small_cores;
    /* So many of the last points wait for their percentage. */
    size_t uncovered_points;
};

/* perf puts plain totals between a title and a footer. With neither, they are the program's. */
static void drop_unframed_rows(struct reader *reader)
{
    struct perf_block *block = &reader->block;

    if (block->is_plain && !block->command && !reader->is_closed &&
        !perf_block_has_intervals(block)) {
        for (size_t i = 0; i < block->run.points.count; i++) {
            import_skip(reader->import, block->first_line);
        }
        perf_block_clear(block);
    }
}

static void begin_block(struct reader *reader)
{
    drop_unframed_rows(reader);
    if (reader->block.run.points.count > 0 || reader->block.command) {
        perf_block_finish(&reader->block);
    }
    reader->is_closed = false;
    reader->uncovered_points = 0;
}

static void take_start(struct reader *reader, const char *date)
{
    struct tm time = {0};

    begin_block(reader);
    reader->block.is_start = true;
    reader->block.started_ns =
        strptime(date, "%a %b %d %H:%M:%S %Y", &time) ? counter_clock_ns(&time) : MISSING;
    reader->needed = PERF_LIKELY;
    reader->expects_times = false;
}

/* Such as './app 3' (5 runs): or process id '41': */
static void take_title(struct reader *reader, char *title)
{
    char *quote = strrchr(title, '\'');
    struct pool *pool = &reader->import->profile->pool;

    begin_block(reader);
    if (quote && quote > title) {
        reader->block.repeats = text_starts_with(quote, "' (") ? strtoll(quote + 3, NULL, 10) : 0;
        quote[*title == '\'' ? 0 : 1] = '\0';
    }
    reader->block.command = text_as_utf8(pool, title + (*title == '\''));
    reader->needed = PERF_LOOSE;
    reader->expects_times = false;
}

static bool take_footer(struct reader *reader, const char *text)
{
    struct perf_block *block = &reader->block;
    const char *label = strstr(text, " seconds ");
    int64_t ns = slice_to_ns((struct slice){text, text + strcspn(text, BLANKS)});

    if (!label || ns == MISSING) {
        return false;
    }
    if (text_starts_with(label, " seconds time elapsed") && !reader->is_closed &&
        !perf_block_has_intervals(block)) {
        block->elapsed_ns = ns;
        reader->is_closed = true;
        reader->follows_footer = true;
        reader->needed = PERF_CERTAIN;
    } else if (reader->is_closed && text_starts_with(label, " seconds user")) {
        block->user_ns = ns;
    } else if (reader->is_closed && text_starts_with(label, " seconds sys")) {
        block->system_ns = ns;
    } else {
        return false;
    }
    return true;
}

/* False if the line is none of perf's headings and footers. */
static bool take_frame(struct reader *reader, char *line)
{
    char *text = line + strspn(line, BLANKS "\"");
    char *title = strstr(text, PERF_TITLE);

    if (text_starts_with(text, STARTED)) {
        take_start(reader, text + strlen(STARTED));
    } else if (title) {
        take_title(reader, title + strlen(PERF_TITLE));
    } else if (perf_is_interval_heading(text)) {
        reader->needed = reader->expects_times ? reader->needed : PERF_LOOSE;
        reader->expects_times = true;
    } else {
        return take_footer(reader, text) || perf_is_remark(text);
    }
    return true;
}

static int64_t track_of(struct reader *reader, const struct perf_row *row)
{
    char place[FIELD_BYTES];
    char cgroup[FIELD_BYTES];
    char event[FIELD_BYTES];
    char unit[FIELD_BYTES];
    char scope[3 * FIELD_BYTES];
    char *end = stpcpy(scope, row->is_cpu_number ? "CPU" : "");

    end = stpcpy(end, slice_copy(row->scope, place));
    reader->block.is_by_cpu |= row->scope.start && !row->is_thread;
    if (*slice_copy(row->cgroup, cgroup) != '\0') {
        stpcpy(stpcpy(end, end > scope ? " " : ""), cgroup);
    }
    int64_t track = counter_run_track(
        &reader->block.run, (struct profile_track){
                                .scope = *scope != '\0' ? scope : SCOPE_ALL,
                                .event = slice_copy(row->event, event),
                                .unit = *slice_copy(row->unit, unit) != '\0' ? unit : NULL,
                            });
    if ((size_t)track == reader->block.cgroup_lengths.count) {
        *LIST_PUSH(reader->block.cgroup_lengths) = strlen(cgroup);
    }
    return track;
}

static double coverage_of(const struct perf_row *row)
{
    double percent = 0;

    return slice_to_real(row->percent, &percent) ? counter_coverage(percent) : 0;
}

/* Whether the file's numbers show that the mark in "12.250" or "12,250" is a decimal one. */
static bool proves_decimals(const struct number_evidence *evidence, const char *text)
{
    return (evidence->point_line > 0) != (evidence->comma_line > 0) &&
           strchr(text, evidence->point_line > 0 ? '.' : ',');
}

/* Counts and nanoseconds are whole, so there 30.770 is grouped unless the file shows otherwise. */
static bool read_value(struct reader *reader, const struct perf_row *row, int64_t line,
                       double *value)
{
    char text[FIELD_BYTES];
    int64_t whole = 0;
    bool is_count = slice_length(row->unit) == 0 || slice_equals(row->unit, "ns");

    numbers_observe(&reader->evidence, slice_copy(row->percent, text), line);
    numbers_observe(&reader->evidence, slice_copy(row->value, text), line);
    if (reader->import->options.decimal_mark == '\0' && numbers_parse_whole(text, &whole) &&
        strpbrk(text, ".,")) {
        if (!reader->has_all_evidence && (!is_count || proves_decimals(&reader->evidence, text))) {
            reader->evidence = perf_find_evidence(&reader->import->lines);
            reader->has_all_evidence = true;
            numbers_observe(&reader->evidence, text, line);
        }
        if (is_count && !proves_decimals(&reader->evidence, text)) {
            *value = (double)whole;
            return true;
        }
    }
    return import_read_number(reader->import, &reader->evidence, text, line, value);
}

static const struct profile_point *last_point(const struct reader *reader)
{
    const struct counter_run *run = &reader->block.run;

    return run->points.count > 0 ? &run->points.items[run->points.count - 1] : NULL;
}

/* After the elapsed time, only an event that is well known or lines up with the others. */
static bool is_late_row(const struct reader *reader, const struct perf_row *row)
{
    struct generic_event generic;
    char name[FIELD_BYTES];

    return reader->is_closed && reader->block.user_ns == MISSING && reader->block.is_plain &&
           row->is_plain && row->time_ns == MISSING && reader->follows_footer &&
           (row->event_column == reader->event_column ||
            event_names_find(slice_copy(row->event, name), &generic));
}

static bool starts_another_run(const struct reader *reader, const struct perf_row *row)
{
    const struct profile_point *last = last_point(reader);

    return (reader->is_closed && !is_late_row(reader, row)) ||
           (last && ((last->time_ns == MISSING) != (row->time_ns == MISSING) ||
                     row->time_ns < last->time_ns));
}

static void add_point(struct reader *reader, const struct perf_row *row, int64_t line,
                      struct profile_point point)
{
    if (reader->block.run.points.count == 0) {
        reader->block.first_line = line;
        reader->block.is_plain = row->is_plain;
    }
    point.time_ns = row->time_ns;
    point.track = track_of(reader, row);
    *LIST_PUSH(reader->block.run.points) = point;
    reader->uncovered_points++;
}

static bool add_count(struct reader *reader, const struct perf_row *row, int64_t line)
{
    struct profile_point point = {.counted = row->value.start != NULL};

    if (point.counted && !read_value(reader, row, line, &point.value)) {
        return false;
    }
    add_point(reader, row, line, point);
    reader->event_column = row->event_column;
    if (reader->needed == PERF_LOOSE && row->likeness > PERF_LOOSE) {
        reader->needed = PERF_LIKELY;
    }
    return true;
}

static void add_share(struct reader *reader, struct perf_row row, int64_t line,
                      struct perf_share share)
{
    char name[FIELD_BYTES];
    char event[2 * FIELD_BYTES];

    snprintf(event, sizeof event, reader->is_on_small_cores ? "cpu_atom/%s/" : "%s",
             slice_copy(share.name, name));
    row.event = slice_of(event);
    row.unit.start = UNIT_SHARE;
    row.unit.end = strchr(row.unit.start, '\0');
    add_point(reader, &row, line,
              (struct profile_point){.counted = share.is_known, .value = share.percent});
}

/* Plain text has the percentage after the last of a row's metrics, the others before the first. */
static void set_coverage(struct reader *reader, const struct perf_row *row)
{
    struct counter_run *run = &reader->block.run;

    if (row->percent.start || !row->is_metric || row->is_metric_group) {
        reader->coverage = coverage_of(row);
    }
    for (; (row->percent.start || !row->is_plain) && reader->uncovered_points > 0;
         reader->uncovered_points--) {
        run->points.items[run->points.count - reader->uncovered_points].coverage = reader->coverage;
    }
}

static bool add_row(struct reader *reader, const struct perf_row *row, const struct line *line)
{
    struct perf_share share;
    bool has_share =
        perf_share_parse(line->text, &share) && !(line->is_unended && *share.name.end == '\0');

    if ((has_share || !row->is_metric) && starts_another_run(reader, row)) {
        begin_block(reader);
    }
    if (!row->is_metric || row->is_metric_group) {
        reader->uncovered_points = 0;
    }
    if (!row->is_metric || text_contains(line->text, "(cpu_")) {
        reader->is_on_small_cores = text_contains(line->text, "cpu_atom");
    }
    if (!row->is_metric && !add_count(reader, row, line->number)) {
        return false;
    }
    if (has_share) {
        add_share(reader, *row, line->number, share);
    }
    set_coverage(reader, row);
    return true;
}

static bool is_believed(const struct reader *reader, const struct perf_row *row)
{
    bool is_in_intervals = perf_block_has_intervals(&reader->block);
    bool is_expected = (reader->expects_times || is_in_intervals) == (row->time_ns != MISSING);
    bool is_chosen = reader->import->options.format && !row->is_plain;

    /* Only a summary in the same style may follow the intervals without a title. */
    if (is_in_intervals && !is_expected &&
        (row->is_plain || reader->block.is_plain || !row->is_whole)) {
        return false;
    }
    return is_chosen || is_late_row(reader, row) ||
           row->likeness >= (is_expected ? reader->needed : PERF_CERTAIN);
}

static bool take_line(struct reader *reader, const struct line *line)
{
    struct counter_run *run = &reader->block.run;
    struct perf_row row;

    numbers_respell_mark(line->text);
    if (take_frame(reader, line->text)) {
        return true;
    }
    if (!perf_row_parse(line->text, &row) ||
        (!row.is_metric && (!is_believed(reader, &row) || perf_has_cut_name(run, &row) ||
                            (line->is_unended && perf_is_cut_short(run, &row))))) {
        import_skip(reader->import, line->number);
        reader->follows_footer = false;
        return true;
    }
    return row.is_summary || add_row(reader, &row, line);
}

static bool is_broken_row(const char *line)
{
    struct perf_row row;

    return perf_ends_at_unit(line) && !perf_row_parse(line, &row);
}

/* A line that may be the first half of a row waits for the next. Otherwise each is taken alone. */
static bool join_and_take(struct reader *reader, struct line line)
{
    struct pool pool = {0};
    struct perf_row row;
    bool is_sound = true;

    if (reader->half.text) {
        char *joined =
            pool_format(&pool, "%s%s", (char *)pool_adopt(&pool, reader->half.text), line.text);
        if (!perf_row_parse(line.text, &row) && perf_row_parse(joined, &row)) {
            line.text = joined;
        } else {
            is_sound = take_line(reader, &reader->half);
        }
        reader->half.text = NULL;
    }
    if (is_broken_row(line.text)) {
        reader->half = line;
        reader->half.text = memory_or_die(strdup(line.text));
    } else {
        is_sound = is_sound && take_line(reader, &line);
    }
    pool_free(&pool);
    return is_sound;
}

static bool read_file(struct import *import)
{
    struct reader reader = {
        .import = import, .block = perf_block_new(import), .needed = PERF_CERTAIN};
    bool skips_first = perf_starts_inside_a_row(&import->lines);
    bool is_sound = true;

    lines_rewind(&import->lines);
    for (struct line line; is_sound && lines_next(&import->lines, &line);) {
        if (line.number == 1 && skips_first) {
            import_skip(import, line.number);
        } else {
            is_sound = join_and_take(&reader, line);
        }
    }
    is_sound = is_sound && (!reader.half.text || take_line(&reader, &reader.half));
    free(reader.half.text);
    if (import->profile->processes.count > import->first_process) {
        drop_unframed_rows(&reader);
    }
    if (is_sound) {
        perf_block_finish(&reader.block);
    }
    perf_block_clear(&reader.block);
    return is_sound;
}

const struct importer perf_stat_importer = {
    .name = "perf",
    .description = "perf stat, with or without -I: plain, -x or -j",
    .hint = "--metric-only and --topdown leave out the counts",
    .claims_line = perf_claims_line,
    .resembles_line = perf_resembles_line,
    .read = read_file,
};
