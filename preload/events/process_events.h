/* The events of the whole process or node, from their start to the recording. For any thread. */
#ifndef PRELOAD_EVENTS_PROCESS_EVENTS_H
#define PRELOAD_EVENTS_PROCESS_EVENTS_H

#include "preload/counters/plan.h"

/* Follows the record of the plan's event at that position. Go in the plan's order. */
void process_events_describe(const struct counter_plan *events_plan, int position,
                             record_ref event_record);

void process_events_start(void);
/* Once the child's recording has their records. */
void process_events_restart_in_child(void);
/* Writes their totals. */
void process_events_finish(void);

/* Whether process_events_keep_up has to be called all through the run. */
bool process_events_may_wrap(void);
/* Reads them, if a second has passed. */
void process_events_keep_up(void);
/* Fills a running total for each, as record_interval has them. Returns their number. */
int process_events_read(uint64_t *totals);

#endif
