/* Finds out how to count an event that one of perf's formulas names. */
#ifndef TOOLS_CATALOG_PERF_PERF_EVENTS_H
#define TOOLS_CATALOG_PERF_PERF_EVENTS_H

#include "tools/catalog/perf/perf_entries.h"
#include "tools/catalog/perf/perf_machine.h"

struct perf_events {
    struct perf_entries *entries;
    const struct perf_machine *machine;
    /* Our catalog's entry for every event found so far, by its name in any case. */
    struct text_map found;
};

/* Has either a name for our formulas or a problem. */
struct perf_event {
    const char *name;
    const char *problem;
    /* No file defines it, so only PAPI can tell whether it exists. */
    bool is_guess;
};

/* Takes NAME, NAME:u, cpu@NAME,cmask=1@u, NAME@cmask=1@ and cpu@event=0x3c@. */
struct perf_event perf_events_find(struct perf_events *events, const char *identifier);

#endif
