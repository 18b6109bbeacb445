/* The CPU events that this process counts, from PROFSHIM_EVENTS and PROFSHIM_METRICS. */
#ifndef PRELOAD_EVENTS_EVENTS_H
#define PRELOAD_EVENTS_EVENTS_H

#include "preload/counters/plan.h"

void events_choose(void);
const struct counter_plan *events_plan(void);
/* Writes the events, their sources and the reasons for any without one to the recording. */
void events_describe(void);

#endif
