/* [time] [scope] value [unit] event [cgroup] [# metric] [( +- spread )] [(percentage)] */
#include "tools/import/perf/row.h"
#include "tools/import/text/numbers.h"
#include "tools/profile/profile.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

enum {
    VALUE_WIDTH = 18,
    /* A unit has at most one blank before it, and an empty one leaves at least this many. */
    NO_UNIT_GAP = 6,
};

/* In round brackets, or from an old perf in square ones. */
static struct slice last_percentage(const char *line)
{
    const char *sign = strrchr(line, '%');
    const char *start = sign;

    if (!sign || (sign[1] != ')' && sign[1] != ']')) {
        return (struct slice){0};
    }
    while (start > line && strchr(DECIMAL_DIGITS ".,", start[-1])) {
        start--;
    }
    const char *bracket = start;
    while (bracket > line && bracket[-1] == ' ') {
        bracket--;
    }
    return bracket > line && strchr("([", bracket[-1]) ? (struct slice){start, sign}
                                                       : (struct slice){0};
}

static bool ends_names(struct slice word)
{
    return word.start == word.end || strchr("#([", *word.start);
}

/* The words after the value. */
static bool take_names(const char *text, struct perf_row *row)
{
    struct fields words;
    size_t gap = strspn(text, BLANKS);

    fields_split_words(&words, text);
    const struct slice *word = words.items;
    bool has_unit = !ends_names(word[1]) &&
                    (perf_is_unit(*word) || (gap == 1 && word[1].start - word->end < NO_UNIT_GAP &&
                                             perf_is_event(word[1]) && !perf_is_unit(word[1])));
    if (has_unit) {
        row->unit = *word++;
    }
    row->event = *word++;
    if (slice_equals(*word, "(msec)")) {
        row->unit = (struct slice){word->start + 1, word->end - 1};
        word++;
    } else if (*word->start == '[' && isalpha((unsigned char)word->start[1])) {
        /* The PMU that counted it. */
        row->event.end = word++->end;
    }
    if (!ends_names(*word)) {
        row->cgroup = *word++;
    }
    const char *bracket = strrchr(row->event.end, '(');
    row->is_whole = *row->event.end != '\0' && (!bracket || strchr(bracket, ')'));
    return gap > 0 && perf_is_event(row->event) && !perf_is_unit(row->event) && ends_names(*word);
}

static enum perf_likeness likeness_of(const char *line, const char *value_end,
                                      const struct perf_row *row)
{
    bool is_aligned = value_end - line >= VALUE_WIDTH;
    bool has_gap = strspn(value_end, " ") >= NO_UNIT_GAP || perf_is_unit(row->unit);
    bool has_remark = text_contains(value_end, " # ") || row->percent.start;

    if (!row->value.start || (has_gap && is_aligned) ||
        (has_remark && (is_aligned || row->time_ns != MISSING))) {
        return PERF_CERTAIN;
    }
    return is_aligned && row->time_ns == MISSING ? PERF_LIKELY : PERF_LOOSE;
}

static bool is_metric_line(const struct slice *words, struct perf_row *row)
{
    /* A group without a name has only its PMU. */
    bool is_group =
        text_starts_with(words->start, "Topdown") || text_starts_with(words->start, "Pipeline") ||
        text_starts_with(words->start, "(cpu_") || text_starts_with(words->start, "(software)");
    struct slice size = {words[1].start + (*words[1].start == '-'), words[1].end};

    row->is_metric_group = is_group;
    row->is_metric = is_group ? text_contains(words->start, " # ")
                              : slice_equals(*words, "#") &&
                                    (slice_is_number(size) || slice_equals(size, "nan"));
    return row->is_metric;
}

bool perf_parse_plain(const char *line, struct perf_row *row)
{
    struct fields words;

    *row = (struct perf_row){.time_ns = MISSING, .is_plain = true};
    fields_split_words(&words, line);
    bool has_time = perf_is_time(words.items[0]) && !perf_is_unit(words.items[1]);
    if (has_time) {
        row->time_ns = slice_to_ns(words.items[0]);
    }
    const struct slice *first = &words.items[perf_take_scope(&words, has_time, row)];
    row->percent = last_percentage(line);
    if (is_metric_line(first, row)) {
        return true;
    }
    const char *end = first->start + perf_no_value_length(first->start);
    if (end == first->start) {
        end += numbers_length(first->start, true);
        row->value = (struct slice){first->start, end};
    }
    if (end == first->start || !take_names(end, row)) {
        return false;
    }
    row->event_column = (size_t)(row->event.start - line);
    row->likeness = likeness_of(line, end, row);
    return true;
}
