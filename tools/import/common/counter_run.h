/* Collects the readings of one run of a counting tool, and makes a process of them. */
#ifndef TOOLS_IMPORT_COMMON_COUNTER_RUN_H
#define TOOLS_IMPORT_COMMON_COUNTER_RUN_H

#include "tools/import/common/importer.h"
#include "tools/support/interner.h"

#include <time.h>

#define SCOPE_ALL "all"
/* A track in this unit has no total. */
#define UNIT_SHARE "%"
#define NS_PER_SECOND INT64_C(1000000000)

/* Set the import, and zero the rest. */
struct counter_run {
    struct import *import;
    LIST(struct profile_track) tracks;
    LIST(struct profile_point) points;
    struct interner track_numbers;
    /* Optional, and freed with it: for each track, whether another one includes its counts. */
    bool *is_inside_another;
    /* The tracks' events, each once. */
    LIST(const char *) events;
    struct interner event_numbers;
};

/* The track's position. A new one is added, with copies of its texts. */
int64_t counter_run_track(struct counter_run *run, struct profile_track track);
/* As a point has it: 0 for a whole count, and never 0 for less. */
double counter_coverage(double percent);
/* Gives each point the time since the readings before it. */
void counter_run_set_intervals(struct counter_run *run, int64_t first_interval_ns);

typedef bool event_test(const char *event);

/*
 * Adds a process whose series is that range of the points. It has totals of the events that pass
 * the test, or with NULL of all. Without a program, it is named after the file.
 */
struct process *counter_run_publish(struct counter_run *run, size_t first, size_t count,
                                    const char *program, event_test *adds_up);
/* Frees it, and leaves it ready for the next run. */
void counter_run_clear(struct counter_run *run);

/* The files name no time zone, so this is only good for differences. Missing if out of range. */
int64_t counter_clock_ns(struct tm *time);

#endif
