/* The lines of `perf stat` that give no count, or only a part of a row. */
#include "tools/import/perf/row.h"
#include "tools/import/perf/stat.h"
#include "tools/profile/profile.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

bool perf_is_interval_heading(const char *line)
{
    return *line == '#' && text_contains(line, " time ") && text_contains(line, " counts ") &&
           text_contains(line, " events");
}

bool perf_is_remark(const char *text)
{
    static const char *const starts[] = {
        "Some events weren't counted",
        "echo 0 > /proc/sys/kernel/nmi_watchdog",
        "perf stat ...",
        "echo 1 > /proc/sys/kernel/nmi_watchdog",
        "The events in group usually",
        "# Table of individual measurements",
        "# Final result",
    };

    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (text_starts_with(text, starts[i])) {
            return true;
        }
    }
    return *text == '\0' ||
           (text_contains(text, ") #") && text[strspn(text, DECIMAL_DIGITS ".,+-()# ")] == '\0');
}

/* A row that lost its start could pass for one with a smaller number, but is unlike the next. */
bool perf_starts_inside_a_row(struct lines *lines)
{
    struct line line;
    struct perf_row first;
    struct perf_row second;

    if (!lines_next(lines, &line) || !perf_row_parse(line.text, &first) || first.is_metric) {
        return false;
    }
    bool is_indented = isblank((unsigned char)*line.text);
    if (is_indented && first.time_ns != MISSING) {
        return false;
    }
    bool has_scope = first.scope.start != NULL;
    if (!lines_next(lines, &line) || !perf_row_parse(line.text, &second) || second.is_metric) {
        return first.is_plain && !is_indented && !has_scope && first.time_ns == MISSING;
    }
    if ((first.time_ns == MISSING) != (second.time_ns == MISSING) ||
        has_scope != (second.scope.start != NULL)) {
        return true;
    }
    return !is_indented && isblank((unsigned char)*line.text) &&
           (first.time_ns == MISSING || first.time_ns != second.time_ns);
}

bool perf_ends_at_unit(const char *line)
{
    struct slice word = {strchr(line, '\0'), strchr(line, '\0')};

    while (word.start > line && isalpha((unsigned char)word.start[-1])) {
        word.start--;
    }
    return word.start > line && perf_is_unit(word) && strpbrk(line, DECIMAL_DIGITS "<");
}

struct number_evidence perf_find_evidence(const struct lines *file)
{
    struct number_evidence evidence = {0};
    struct lines lines;
    struct perf_row row;
    char text[FIELD_BYTES];

    lines_open(&lines, file->path, file->descriptor);
    for (struct line line; lines_next(&lines, &line);) {
        numbers_respell_mark(line.text);
        if (perf_row_parse(line.text, &row) && row.likeness > PERF_LOOSE && !line.is_unended) {
            numbers_observe(&evidence, slice_copy(row.value, text), line.number);
            numbers_observe(&evidence, slice_copy(row.percent, text), line.number);
        }
    }
    lines_close(&lines);
    return evidence;
}

static bool is_certain_row(const char *line, struct perf_row *row)
{
    return perf_row_parse(line, row) && !row->is_metric && row->likeness == PERF_CERTAIN;
}

bool perf_claims_line(const char *line)
{
    struct perf_row row;

    return text_contains(line, PERF_TITLE) || perf_is_interval_heading(line) ||
           (is_certain_row(line, &row) && row.time_ns != MISSING);
}

bool perf_resembles_line(const char *line)
{
    struct perf_row row;

    return (is_certain_row(line, &row) && (row.is_plain || row.is_whole)) ||
           (perf_ends_at_unit(line) && text_ends_with(line, "Joules"));
}

/* A last line that stops right after a name is whole if that is the name which was due. */
bool perf_is_cut_short(const struct counter_run *run, const struct perf_row *row)
{
    size_t round = run->tracks.count;
    const struct profile_point *due =
        round > 0 && row->time_ns != MISSING ? &run->points.items[run->points.count - round] : NULL;

    if (due && due->coverage > 0 && !row->percent.start) {
        return true;
    }
    return !row->is_whole && !(due && !row->percent.start && *row->event.end == '\0' &&
                               slice_equals(row->event, run->tracks.items[due->track].event));
}

/* Once the intervals repeat their events, a new name that ends its line is the stump of one. */
bool perf_has_cut_name(const struct counter_run *run, const struct perf_row *row)
{
    if (row->is_whole || run->points.count <= run->tracks.count ||
        row->time_ns <= run->points.items[0].time_ns ||
        row->time_ns < run->points.items[run->points.count - 1].time_ns) {
        return false;
    }
    for (size_t i = 0; i < run->events.count; i++) {
        if (slice_equals(row->event, run->events.items[i])) {
            return false;
        }
    }
    return true;
}
