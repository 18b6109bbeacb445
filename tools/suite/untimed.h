/* Finds a script's command that took time, but is in none of the run's timed profiles. */
#ifndef TOOLS_SUITE_UNTIMED_H
#define TOOLS_SUITE_UNTIMED_H

#include "tools/suite/endings.h"

struct timed_span {
    uint64_t start_ns;
    uint64_t end_ns;
};

/* Zeroed is empty; free `items`. */
struct timed_spans {
    struct timed_span *items;
    size_t count;
};

/* Names the longest such command in a good run's message, if it matters beside what was timed. */
void untimed_note(const struct suite *suite, const struct endings *endings,
                  struct timed_spans timed, struct step_outcome *outcome);

#endif
