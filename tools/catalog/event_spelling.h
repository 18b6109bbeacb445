/* What perf and ocount put around an event's name. */
#ifndef TOOLS_CATALOG_EVENT_SPELLING_H
#define TOOLS_CATALOG_EVENT_SPELLING_H

#include "tools/profile/profile.h"

/*
 * Makes "cycles" of cpu/cycles/ or cpu_core/cycles/u, in place. A formula must not mix two kinds of
 * core, so cpu_atom's events keep their names where the process has cpu_core's as well.
 */
void event_spelling_drop_pmu(const struct process *process, char *name);

/* For perf's names of Intel's top-down counts, the event that counts the same slots. Else the name.
 */
const char *event_spelling_of_slots(const char *name);

#endif
