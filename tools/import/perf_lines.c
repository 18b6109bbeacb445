#include "tools/import/perf_lines.h"

#include "tools/import/perf_row.h"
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
