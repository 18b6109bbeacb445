/* perf stat -j. A JSON library would refuse it: numbers have the locale's decimal comma. */
#include "tools/import/perf/row.h"
#include "tools/import/text/numbers.h"
#include "tools/profile/profile.h"
#include "tools/support/text.h"

#include <string.h>

/* Returns what follows the string or number; NULL if there is none. */
static const char *take_token(const char *text, struct slice *token)
{
    text += strspn(text, BLANKS);
    if (*text != '"') {
        *token = (struct slice){text, text + numbers_length(text, false)};
        return token->end + strcspn(token->end, ",}");
    }
    *token = (struct slice){text + 1, strchr(text + 1, '"')};
    return token->end ? token->end + 1 + strspn(token->end + 1, BLANKS) : NULL;
}

static void take_member(struct slice key, struct slice value, struct perf_row *row)
{
    static const char *const scopes[] = {"cpu", "core",   "cluster", "cache",
                                         "die", "socket", "node",    "thread"};
    char name[FIELD_BYTES];

    if (text_find(scopes, COUNT_OF(scopes), slice_copy(key, name)) >= 0) {
        row->scope = value;
        row->is_cpu_number = text_equals(name, "cpu");
        row->is_thread = text_equals(name, "thread");
    } else if (text_equals(name, "interval")) {
        row->time_ns = slice_to_ns(value);
    } else if (text_equals(name, "counter-value")) {
        row->value = value;
    } else if (text_equals(name, "unit")) {
        row->unit = value;
    } else if (text_equals(name, "event")) {
        row->event = value;
    } else if (text_equals(name, "cgroup")) {
        row->cgroup = value;
    } else if (text_equals(name, "pcnt-running")) {
        row->percent = value;
        row->is_whole = *value.end != '\0' && strpbrk(value.end, " }\"");
    }
}

bool perf_parse_json(const char *line, struct perf_row *row)
{
    const char *rest = line + strspn(line, BLANKS "[");
    struct slice key;
    struct slice value;

    if (*rest != '{') {
        return false;
    }
    *row = (struct perf_row){.time_ns = MISSING, .likeness = PERF_CERTAIN};
    while (rest && (*rest == '{' || *rest == ',')) {
        rest = take_token(rest + 1, &key);
        rest = rest && *rest == ':' ? take_token(rest + 1, &value) : NULL;
        if (rest) {
            take_member(key, value, row);
        }
    }
    if (!row->value.start) {
        row->is_metric_group = row->percent.start != NULL;
        row->is_metric =
            text_contains(line, "\"metric-value\"") || text_contains(line, "\"metricgroup\"");
        return row->is_metric;
    }
    if (perf_no_value_length(row->value.start) > 0) {
        row->value = (struct slice){0};
    } else if (slice_length(row->value) == 0) {
        return false;
    }
    return row->is_whole && perf_is_event(row->event);
}
