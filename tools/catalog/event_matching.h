/* Tells when an event that a formula names is one that was counted under another name. */
#ifndef TOOLS_CATALOG_EVENT_MATCHING_H
#define TOOLS_CATALOG_EVENT_MATCHING_H

#include "tools/catalog/cpu_catalog.h"
#include "tools/profile/profile.h"

/* The name under which the process has counts, or a series, of the event. NULL if it has none. */
const char *event_matching_find(const struct cpu_catalog *catalog, const struct process *process,
                                const char *name);

/*
 * Makes "cycles" of cpu/cycles/ or cpu_core/cycles/u, in place. A formula must not mix two kinds of
 * core, so cpu_atom's events keep their names where the process has cpu_core's as well.
 */
void event_matching_drop_pmu(const struct process *process, char *name);

/* For perf's names of Intel's top-down counts, the event with the same slots; else the name. */
const char *event_matching_slots_event(const char *name);

#endif
