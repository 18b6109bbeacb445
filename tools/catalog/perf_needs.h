/* Follows what translated metrics need from each other, and from events. */
#ifndef TOOLS_CATALOG_PERF_NEEDS_H
#define TOOLS_CATALOG_PERF_NEEDS_H

#include "tools/catalog/perf_events.h"

/*
 * Gives a problem to every metric that is in a cycle, is nested too deeply or needs an unsupported
 * one. Returns a new array of the catalog entries of the events that the others need.
 */
json_t *perf_needs_settle(struct perf_events *events);

#endif
