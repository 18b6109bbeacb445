/* Finds what can count one event, by trying. For one thread, at start-up. */
#ifndef PRELOAD_COUNTERS_SOURCES_H
#define PRELOAD_COUNTERS_SOURCES_H

#include "preload/counters/plan.h"

/*
 * Tries the event alone, under its spelling, and adds it with its source or its refusal.
 * The plan must have room.
 */
struct planned_event *sources_add_event(struct counter_plan *plan, const char *name,
                                        const char *spelling, enum event_role role);

#endif
