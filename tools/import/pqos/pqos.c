/* pqos's monitoring output. Its clock has whole seconds, and it may sample ten times in each. */
#include "tools/import/common/counter_run.h"
#include "tools/import/common/importer.h"
#include "tools/import/pqos/columns.h"
#include "tools/import/text/numbers.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIME_WORD "TIME "
#define BANNER "NOTE:  Mixed use of MSR and kernel interfaces"

/* Scripts start pqos again and again to watch one program. A longer pause parts two runs. */
static const int64_t MAX_RESTART_NS = 10 * NS_PER_SECOND;

struct reader {
    struct import *import;
    struct counter_run run;
    struct pqos_columns columns;
    struct number_evidence evidence;
    /* The clock at each sample. Until the run ends, a point's time is its sample's position. */
    LIST(int64_t) samples;
    /* Those that the last sample has a row for. */
    struct interner scopes;
    size_t scope_count;
    int64_t first_untimed_line;
    /* A time behind the program's output, on the line before. It is pqos's if a header follows. */
    int64_t glued_clock_ns;
    bool has_restarted;
};

/* Missing if the text does not start with a date and a time. */
static int64_t parse_clock(const char *text)
{
    static const char *const forms[] = {"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S",
                                        "%Y/%m/%d %H:%M:%S", "%d.%m.%Y %H:%M:%S"};

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm time = {0};
        const char *end = strptime(text, forms[i], &time);
        if (end && end[-3] == ':') {
            return counter_clock_ns(&time);
        }
    }
    return MISSING;
}

static int64_t clock_in(const char *line)
{
    const char *word = strstr(line, TIME_WORD);

    return word ? parse_clock(word + strlen(TIME_WORD)) : MISSING;
}

/* On a terminal, codes that clear the screen come first. */
static bool is_time_line(const char *line)
{
    return (text_starts_with(line + strspn(line, BLANKS), TIME_WORD) || strchr(line, '\033')) &&
           clock_in(line) != MISSING;
}

static bool claims_line(const char *line)
{
    struct pqos_columns columns;

    return text_starts_with(line, BANNER) || pqos_columns_parse(line, &columns);
}

struct sample_time {
    int64_t time_ns;
    int64_t interval_ns;
};

/* The first and last seconds may be partly covered, so their samples' lengths are not known. */
static struct sample_time *spread_samples(const int64_t *clocks, size_t count)
{
    struct sample_time *times = memory_allocate(count, sizeof *times);

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && clocks[end] == clocks[first]) {
            end++;
        }
        int64_t sharing = (int64_t)(end - first);
        for (size_t i = first; i < end; i++) {
            times[i].time_ns =
                clocks[i] - clocks[0] + (int64_t)(i - first) * NS_PER_SECOND / sharing;
            if (first == 0 || (sharing > 1 && end == count)) {
                times[i].interval_ns = MISSING;
            } else {
                times[i].interval_ns =
                    sharing > 1 ? NS_PER_SECOND / sharing : times[i].time_ns - times[i - 1].time_ns;
            }
        }
    }
    return times;
}

static void finish_run(struct reader *reader)
{
    struct counter_run *run = &reader->run;
    struct sample_time *times = spread_samples(reader->samples.items, reader->samples.count);

    for (size_t i = 0; i < run->points.count; i++) {
        struct profile_point *point = &run->points.items[i];
        point->interval_ns = times[point->time_ns].interval_ns;
        point->time_ns = times[point->time_ns].time_ns;
    }
    if (run->points.count > 0) {
        struct process *process =
            counter_run_publish(run, 0, run->points.count, NULL, pqos_is_count);
        int64_t span_ns = run->points.items[run->points.count - 1].time_ns;
        process->start_unix_ns = reader->samples.items[0];
        process->wall_ns = span_ns > 0 ? span_ns : MISSING;
    }
    free(times);
    counter_run_clear(run);
    reader->samples.count = 0;
}

static int64_t last_clock(const struct reader *reader)
{
    return reader->samples.count > 0 ? reader->samples.items[reader->samples.count - 1] : MISSING;
}

static void begin_sample(struct reader *reader, int64_t clock_ns)
{
    int64_t pause_ns = clock_ns - last_clock(reader);

    if (pause_ns < 0 || (reader->has_restarted && pause_ns > MAX_RESTART_NS)) {
        finish_run(reader);
    }
    reader->has_restarted = false;
    *LIST_PUSH(reader->samples) = clock_ns;
    interner_free(&reader->scopes);
    reader->scopes = (struct interner){0};
    reader->scope_count = 0;
}

/* False if the sample has it already. */
static bool add_scope(struct reader *reader, const char *scope)
{
    interner_add_text(&reader->scopes, scope);
    bool is_new = interner_finish_key(&reader->scopes) == reader->scope_count;
    reader->scope_count += is_new;
    return is_new;
}

/* Finds the row's sample, and a name for its scope. */
static void place_row(struct reader *reader, const struct fields *cells, int64_t clock_ns,
                      char scope[2 * FIELD_BYTES])
{
    const struct pqos_columns *columns = &reader->columns;
    char label[FIELD_BYTES];
    char *end = stpcpy(stpcpy(stpcpy(scope, columns->scope_kind), " "),
                       slice_copy(cells->items[columns->scope], label));

    if (clock_ns != last_clock(reader)) {
        begin_sample(reader, clock_ns);
    }
    if (add_scope(reader, scope)) {
        return;
    }
    if (columns->separator) {
        begin_sample(reader, clock_ns);
    } else {
        /* Text has only eight characters of a group's cores, which two groups may share. */
        snprintf(end, PQOS_NAME_BYTES, " (row %zu)", reader->scope_count + 1);
    }
    add_scope(reader, scope);
}

static bool add_cell(struct reader *reader, struct profile_track track, struct slice cell,
                     int64_t line)
{
    struct profile_point point = {
        .track = counter_run_track(&reader->run, track),
        .time_ns = (int64_t)reader->samples.count - 1,
        .counted = slice_length(cell) > 0 && isdigit((unsigned char)*cell.start),
    };
    bool in_thousands = point.counted && cell.end[-1] == 'k';
    char text[FIELD_BYTES];

    cell.end -= in_thousands;
    numbers_observe(&reader->evidence, slice_copy(cell, text), line);
    if (point.counted &&
        !import_read_number(reader->import, &reader->evidence, text, line, &point.value)) {
        return false;
    }
    point.value *= in_thousands ? 1000 : 1;
    *LIST_PUSH(reader->run.points) = point;
    return true;
}

static bool take_row(struct reader *reader, const struct line *line)
{
    const struct pqos_columns *columns = &reader->columns;
    struct fields cells;
    char scope[2 * FIELD_BYTES];

    if (!pqos_columns_split(columns, line->text, &cells) ||
        (line->is_unended && !pqos_shows_its_end(cells.items[columns->count - 1]))) {
        import_skip(reader->import, line->number);
        return true;
    }
    int64_t clock_ns =
        columns->separator ? parse_clock(cells.items[columns->time].start) : last_clock(reader);
    if (clock_ns == MISSING) {
        reader->first_untimed_line =
            reader->first_untimed_line > 0 ? reader->first_untimed_line : line->number;
        import_skip(reader->import, line->number);
        return true;
    }
    place_row(reader, &cells, clock_ns, scope);
    for (size_t i = 0; i < columns->count; i++) {
        const struct pqos_column *column = &columns->items[i];
        struct profile_track track = {scope, column->name, *column->unit ? column->unit : NULL};
        if (column->has_values && !add_cell(reader, track, cells.items[i], line->number)) {
            return false;
        }
    }
    return true;
}

static bool is_remark(const char *line)
{
    return line[strspn(line, BLANKS ",;")] == '\0' || text_contains(line, "CAT or CMT & MBM may") ||
           text_starts_with(line, "CMT/MBM reset");
}

static bool take_line(struct reader *reader, const struct line *line)
{
    struct pqos_columns columns;
    int64_t earlier_clock_ns = reader->glued_clock_ns;

    reader->glued_clock_ns = MISSING;
    if (is_time_line(line->text)) {
        begin_sample(reader, clock_in(line->text));
    } else if (text_starts_with(line->text, BANNER)) {
        reader->has_restarted = true;
    } else if (pqos_columns_parse(line->text, &columns)) {
        reader->columns = columns;
        reader->has_restarted |= columns.separator != NULL;
        if (earlier_clock_ns != MISSING) {
            begin_sample(reader, earlier_clock_ns);
        }
    } else if (!is_remark(line->text)) {
        reader->glued_clock_ns = clock_in(line->text);
        return take_row(reader, line);
    }
    return true;
}

/* Where the file's head is cut off, the first header holds also for the rows before it. */
static bool find_first_header(struct reader *reader)
{
    struct lines *lines = &reader->import->lines;
    bool found = false;

    for (struct line line; !found && lines_next(lines, &line);) {
        found = pqos_columns_parse(line.text, &reader->columns);
    }
    lines_rewind(lines);
    return found || (!lines->failed &&
                     import_fail(reader->import, 1,
                                 "it has no header, and pqos's columns depend on its options; put "
                                 "the line that names them at the top"));
}

static bool read_file(struct import *import)
{
    struct reader reader = {.import = import, .run.import = import, .glued_clock_ns = MISSING};
    bool is_sound = find_first_header(&reader);

    for (struct line line; is_sound && lines_next(&import->lines, &line);) {
        is_sound = take_line(&reader, &line);
    }
    finish_run(&reader);
    free(reader.samples.items);
    interner_free(&reader.scopes);
    if (is_sound && reader.first_untimed_line > 0 &&
        import->profile->processes.count == import->first_process) {
        return import_fail(import, reader.first_untimed_line,
                           "this row has no time of the form 2024-01-26 19:15:54");
    }
    return is_sound;
}

const struct importer pqos_importer = {
    .name = "pqos",
    .description = "pqos's monitoring of cores, groups or pids, as text or CSV",
    .claims_line = claims_line,
    .resembles_line = is_time_line,
    .read = read_file,
};
