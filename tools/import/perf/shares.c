/* Top-down shares are the only metrics imported, since perf mostly hides the events behind them. */
#include "tools/import/perf/stat.h"
#include "tools/support/text.h"

#include <ctype.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz_" DECIMAL_DIGITS

enum {
    /* The most that stands between a value and its name: a unit, and JSON's key for that. */
    MAX_GAP_BYTES = 48
};

/* Intel's have a prefix. AMD's and Arm's follow their unit after two blanks. */
static const char *find_name(const char *line)
{
    static const char *const starts[] = {
        " tma_",           "  frontend_bound", "  bad_speculation",
        "  backend_bound", "  retiring",       "  smt_contention",
    };

    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *found = strstr(line, starts[i]);
        if (found) {
            return found + strspn(found, " ");
        }
    }
    return NULL;
}

static const char *start_of_digits(const char *line, const char *end)
{
    while (end > line && isdigit((unsigned char)end[-1])) {
        end--;
    }
    return end;
}

static bool read_number_before(const char *line, const char *end, double *value)
{
    const char *start = start_of_digits(line, end);
    bool commas_separate = *end == ',' && !strchr(line, '{');

    if (start > line + 1 && (start[-1] == '.' || (start[-1] == ',' && !commas_separate))) {
        start = start_of_digits(line, start - 1);
    }
    if (!slice_to_real((struct slice){start, end}, value)) {
        return false;
    }
    *value = start > line && start[-1] == '-' ? 0 - *value : *value;
    return true;
}

bool perf_share_parse(const char *line, struct perf_share *share)
{
    const char *name = find_name(line);
    const char *end = name;

    if (!name) {
        return false;
    }
    while (end > line && name - end < MAX_GAP_BYTES && !isdigit((unsigned char)end[-1])) {
        end--;
    }
    size_t gap = (size_t)(name - end);
    *share = (struct perf_share){.name = {name, name + strspn(name, NAME_LETTERS)}};
    share->is_known = !memmem(end, gap, "nan", strlen("nan")) &&
                      !memmem(end, gap, "inf", strlen("inf")) &&
                      read_number_before(line, end, &share->percent);
    return slice_length(share->name) < FIELD_BYTES &&
           (memchr(end, '%', gap) || memmem(end, gap, "percent", strlen("percent")));
}
