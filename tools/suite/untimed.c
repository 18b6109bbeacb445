#include "tools/suite/untimed.h"

#include "preload/support/programs.h"
#include "tools/suite/roles.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <string.h>

enum {
    LEAST_NS = 50 * 1000 * 1000,
    /* A command matters from a tenth of the longest timed program on. */
    SHARE_DIVISOR = 10,
};

static bool only_assists(const struct suite *suite, const struct process_log_entry *start)
{
    return start && start->event == PROCESS_LOG_EXEC &&
           (role_is_helper(suite, start->program) || program_is_shell(basename(start->program)));
}

/* A static program logs no start. It is taken to have begun after the latest event on its host. */
static uint64_t start_ns_of(const struct endings *endings, const struct ending *end)
{
    const struct process_log_entry *start = endings_start_of(endings, end);

    for (const struct ending *earlier = end; !start && earlier > endings->items;) {
        earlier--;
        start = text_equals(earlier->entry.host, end->entry.host) ? &earlier->entry : NULL;
    }
    return start ? start->unix_ns : end->entry.unix_ns;
}

static bool overlaps(struct timed_spans timed, struct timed_span span)
{
    for (size_t i = 0; i < timed.count; i++) {
        if (timed.items[i].start_ns < span.end_ns && span.start_ns < timed.items[i].end_ns) {
            return true;
        }
    }
    return false;
}

static uint64_t length_ns(struct timed_span span)
{
    return span.end_ns > span.start_ns ? span.end_ns - span.start_ns : 0;
}

static uint64_t threshold_ns(struct timed_spans timed)
{
    uint64_t threshold = LEAST_NS;

    for (size_t i = 0; i < timed.count; i++) {
        uint64_t share = length_ns(timed.items[i]) / SHARE_DIVISOR;
        threshold = share > threshold ? share : threshold;
    }
    return threshold;
}

void untimed_note(const struct suite *suite, const struct endings *endings,
                  struct timed_spans timed, struct step_outcome *outcome)
{
    uint64_t longest_ns = threshold_ns(timed);

    for (size_t i = 0; i < endings->count && outcome->status == RUN_OK; i++) {
        const struct ending *end = &endings->items[i];
        if (end->entry.event != PROCESS_LOG_END || !program_is_shell(end->entry.program)) {
            continue;
        }
        const struct process_log_entry *start = endings_start_of(endings, end);
        struct timed_span span = {start_ns_of(endings, end), end->entry.unix_ns};
        if (length_ns(span) <= longest_ns || only_assists(suite, start) || overlaps(timed, span)) {
            continue;
        }
        bool has_name = start && start->event == PROCESS_LOG_EXEC;
        longest_ns = length_ns(span);
        snprintf(outcome->message, sizeof outcome->message,
                 "the times are too low: %s took a while, but left no profile",
                 has_name ? basename(start->program) : "a static program or a subshell");
        text_replace_control_characters(outcome->message);
    }
}
