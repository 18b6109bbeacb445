/* oprofile's ocount: its table or --brief-format, in all or by CPU or thread, once or at intervals.
 */
#include "tools/import/common/counter_run.h"
#include "tools/import/common/importer.h"
#include "tools/import/text/fields.h"
#include "tools/import/text/numbers.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define DURATION "Events were actively counted for "
#define NOT_COUNTED "Event not counted"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct row {
    struct slice event;
    /* A CPU's or a thread's number; empty for a count over all. */
    struct slice place;
    int64_t count;
    double percent;
    bool is_brief;
    /* Its percentage has both decimals, so nothing of it is cut off. */
    bool is_whole;
};

struct reader {
    struct import *import;
    struct counter_run run;
    const char *command;
    /* What the table's heading calls a row's place. */
    const char *place_kind;
    int64_t duration_ns;
    /* With --time-interval, the clock at the first readings and at the present ones. */
    int64_t first_clock_ns;
    int64_t clock_ns;
    bool is_in_table;
    /* ocount indents its table, but a copy may have lost that. */
    bool is_table_flush;
};

static bool is_event(struct slice name)
{
    return slice_length(name) < FIELD_BYTES && isalpha((unsigned char)*name.start) &&
           slice_is_made_of(name, CAPITALS "abcdefghijklmnopqrstuvwxyz" DECIMAL_DIGITS "_:.-");
}

static bool take_numbers(struct slice count, struct slice percent, struct row *row)
{
    char text[FIELD_BYTES];
    bool is_uncounted = text_starts_with(percent.start, NOT_COUNTED) ||
                        text_ends_with(slice_copy(percent, text), "nan");

    row->is_whole =
        is_uncounted || (slice_length(percent) > 3 && !isdigit((unsigned char)percent.end[-3]));
    return is_event(row->event) && numbers_parse_whole(slice_copy(count, text), &row->count) &&
           (is_uncounted || (slice_to_real(percent, &row->percent) && row->percent <= 100));
}

/* [place,]event,count,percentage */
static bool parse_brief(const char *line, struct row *row)
{
    struct fields fields;

    fields_split_by(&fields, line, strchr(line, ';') ? ";" : ",");
    bool has_place = slice_is_made_of(fields.items[0], DECIMAL_DIGITS);
    const struct slice *field = &fields.items[has_place];
    *row = (struct row){.event = *field, .is_brief = true};
    if (has_place) {
        row->place = fields.items[0];
    }
    return fields.count == 3U + has_place && take_numbers(field[1], field[2], row);
}

/* event [place] count percentage */
static bool parse_table_row(const char *line, bool has_place, struct row *row)
{
    struct fields words;

    fields_split_words(&words, line);
    *row = (struct row){.event = words.items[0]};
    if (has_place) {
        row->place = words.items[1];
    }
    const char *count = words.items[1 + has_place].start;
    const char *end = count + numbers_length(count, true);
    const char *percent = end + strspn(end, BLANKS);
    const char *rest = percent + strcspn(percent, BLANKS);
    return percent > end && (!has_place || slice_is_made_of(row->place, DECIMAL_DIGITS)) &&
           (rest[strspn(rest, BLANKS)] == '\0' || text_starts_with(percent, NOT_COUNTED)) &&
           take_numbers((struct slice){count, end}, (struct slice){percent, rest}, row);
}

static bool parse_row(const char *line, struct row *row)
{
    return parse_table_row(line, false, row) || parse_table_row(line, true, row) ||
           parse_brief(line, row);
}

/* Where no heading vouches for a row, its event must be named the way that CPUs' makers do. */
static bool speaks_for_itself(const struct row *row)
{
    return row->is_whole && slice_has(row->event, '_') &&
           strspn(row->event.start, CAPITALS DECIMAL_DIGITS "_") >=
               strcspn(row->event.start, ":,; \t\"");
}

static bool is_heading(const char *line)
{
    return text_contains(line, "Event") && text_contains(line, "% time counted");
}

static bool claims_line(const char *line)
{
    return text_contains(line, DURATION) || is_heading(line);
}

static bool resembles_line(const char *line)
{
    struct row row;

    return strchr(line, '_') && parse_row(line, &row) && speaks_for_itself(&row);
}

static void finish_run(struct reader *reader)
{
    struct counter_run *run = &reader->run;

    if (run->points.count > 0) {
        counter_run_set_intervals(run, reader->duration_ns);
        struct process *process =
            counter_run_publish(run, 0, run->points.count, reader->command, NULL);
        process->wall_ns = reader->duration_ns;
        process->start_unix_ns = reader->first_clock_ns;
    }
    counter_run_clear(run);
    *reader = (struct reader){.import = reader->import,
                              .run = *run,
                              .duration_ns = MISSING,
                              .first_clock_ns = MISSING,
                              .clock_ns = MISSING};
}

/* Such as "11.7 seconds.", "2 minutes and 5 seconds." or "27259443 nanoseconds." */
static int64_t parse_duration(const char *text)
{
    struct fields words;
    int64_t total_ns = MISSING;

    fields_split_words(&words, text);
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *unit = words.items[i + 1].start;
        char number[FIELD_BYTES];
        int64_t ns = slice_to_ns(words.items[i]);
        if (text_starts_with(unit, "nanoseconds")) {
            return numbers_parse_whole(slice_copy(words.items[i], number), &ns) ? ns : MISSING;
        }
        if (text_starts_with(unit, "minute")) {
            total_ns = amount_scaled(ns, 1, 60);
        } else if (text_starts_with(unit, "second")) {
            return amount_sum(amount_or_zero(total_ns), ns);
        }
    }
    return MISSING;
}

static bool take_clock(struct reader *reader, const char *line)
{
    const char *text = line + strcspn(line, DECIMAL_DIGITS);
    int64_t clock_ns = slice_to_ns((struct slice){text, text + strcspn(text, BLANKS)});

    if (clock_ns == MISSING || !(text_starts_with(line, "timestamp,") ||
                                 text_starts_with(line, "Current time (seconds since epoch)"))) {
        return false;
    }
    if (reader->clock_ns == MISSING || clock_ns < reader->clock_ns) {
        finish_run(reader);
        reader->first_clock_ns = clock_ns;
    }
    reader->clock_ns = clock_ns;
    return true;
}

static void begin_table(struct reader *reader)
{
    if (reader->clock_ns == MISSING && reader->run.points.count > 0) {
        finish_run(reader);
    }
    reader->is_in_table = true;
}

/* False if the line is none of the headings. */
static bool take_heading(struct reader *reader, char *line)
{
    char *duration = strstr(line, DURATION);
    char *subject = strstr(line, ") for ");

    if (duration) {
        finish_run(reader);
        reader->duration_ns = parse_duration(duration + strlen(DURATION));
    } else if (subject && text_contains(line, "Event counts (")) {
        char *colon = strrchr(subject, ':');
        begin_table(reader);
        if (colon) {
            *colon = '\0';
        }
        subject += strlen(") for ");
        if (!text_equals(reader->command, subject)) {
            reader->command = import_text(reader->import, subject);
        }
    } else if (is_heading(line)) {
        reader->is_in_table = true;
        reader->is_table_flush = !isblank((unsigned char)*line);
        reader->place_kind = text_contains(line, "Task ID") ? "thread " : "CPU";
    } else {
        return take_clock(reader, line) || line[strspn(line, BLANKS)] == '\0';
    }
    return true;
}

static int64_t track_of(struct reader *reader, const struct row *row)
{
    char event[FIELD_BYTES];
    char place[FIELD_BYTES];
    char scope[2 * FIELD_BYTES] = SCOPE_ALL;

    if (row->place.start) {
        snprintf(scope, sizeof scope, "%s%s", reader->place_kind ? reader->place_kind : "",
                 slice_copy(row->place, place));
    }
    return counter_run_track(&reader->run,
                             (struct profile_track){scope, slice_copy(row->event, event), NULL});
}

static void add_row(struct reader *reader, const struct row *row)
{
    size_t known_tracks = reader->run.tracks.count;
    int64_t track = track_of(reader, row);

    /* Nothing stands between brief runs. */
    if (row->is_brief && reader->clock_ns == MISSING && (size_t)track < known_tracks) {
        finish_run(reader);
        track = track_of(reader, row);
    }
    *LIST_PUSH(reader->run.points) = (struct profile_point){
        .track = track,
        .time_ns = reader->clock_ns == MISSING ? reader->duration_ns
                                               : reader->clock_ns - reader->first_clock_ns,
        .counted = row->percent > 0 || row->count > 0,
        .value = (double)row->count,
        .coverage = row->percent > 0 || row->count > 0 ? counter_coverage(row->percent) : 0,
    };
}

static bool is_believed(const struct reader *reader, const struct line *line, const struct row *row)
{
    if (!row->is_brief) {
        return row->is_whole && (reader->is_table_flush || isblank((unsigned char)*line->text)) &&
               (reader->is_in_table || speaks_for_itself(row));
    }
    bool is_expected = reader->import->options.format || reader->clock_ns != MISSING ||
                       reader->run.points.count > 0;
    return !reader->is_in_table && (row->is_whole || !line->is_unended) &&
           (is_expected || speaks_for_itself(row));
}

static bool read_file(struct import *import)
{
    struct reader reader = {.import = import, .run.import = import};
    struct row row;

    finish_run(&reader);
    for (struct line line; lines_next(&import->lines, &line);) {
        numbers_respell_mark(line.text);
        if (take_heading(&reader, line.text)) {
            continue;
        }
        if (parse_row(line.text, &row) && is_believed(&reader, &line, &row)) {
            add_row(&reader, &row);
        } else {
            import_skip(import, line.number);
        }
    }
    finish_run(&reader);
    return true;
}

const struct importer ocount_importer = {
    .name = "ocount",
    .description = "oprofile's ocount; files of rotated groups make one run",
    .claims_line = claims_line,
    .resembles_line = resembles_line,
    .read = read_file,
};
