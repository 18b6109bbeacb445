/* Shares a plan's counters out among groups that the hardware can count, found by trying. */
#ifndef PRELOAD_COUNTERS_GROUPING_H
#define PRELOAD_COUNTERS_GROUPING_H

#include "preload/counters/plan.h"

/* A bit for each of the plan's events: those that should be counted at the same time. */
typedef uint64_t event_bundle;

/*
 * Gives the events their groups and slots. With a pass above 0, only that group is counted, and all
 * the time.
 */
void grouping_finish(struct counter_plan *plan, const event_bundle *bundles, int bundle_count,
                     int pass);

#endif
