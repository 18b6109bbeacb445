/* Tries a line in each of the three styles of `perf stat`. */
#include "tools/import/perf/row.h"

#include <ctype.h>
#include <string.h>

static bool parse_in_any_style(const char *line, struct perf_row *row)
{
    return perf_parse_json(line, row) || perf_parse_plain(line, row) ||
           perf_parse_separated(line, row);
}

/* Where the program's output had no newline, the row follows it, and is found by its time. */
static const char *find_later_row(const char *line)
{
    const char *object = strstr(line, "{\"interval\"");

    for (const char *dot = strchr(line, '.'); dot && !object; dot = strchr(dot + 1, '.')) {
        const char *start = dot;
        while (start > line && isdigit((unsigned char)start[-1])) {
            start--;
        }
        if (start > line && start < dot && start[-1] == ' ' &&
            strspn(dot + 1, DECIMAL_DIGITS) == PERF_TIME_DECIMALS) {
            return start;
        }
    }
    return object;
}

bool perf_row_parse(const char *line, struct perf_row *row)
{
    if (parse_in_any_style(line, row)) {
        return true;
    }
    const char *later = find_later_row(line);
    return later && parse_in_any_style(later, row) && row->likeness > PERF_LOOSE;
}
