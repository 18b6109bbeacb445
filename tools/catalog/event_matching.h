/* Tells when an event that a formula names is one that was counted under another name. */
#ifndef TOOLS_CATALOG_EVENT_MATCHING_H
#define TOOLS_CATALOG_EVENT_MATCHING_H

#include "tools/catalog/cpu_catalog.h"
#include "tools/profile/profile.h"

/* The name under which the process has counts, or a series, of the event. NULL if it has none. */
const char *event_matching_find(const struct cpu_catalog *catalog, const struct process *process,
                                const char *name);

#endif
