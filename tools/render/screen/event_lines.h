/* The lines under the report on CPU events and metrics. Each is NULL if there is nothing to say. */
#ifndef TOOLS_RENDER_SCREEN_EVENT_LINES_H
#define TOOLS_RENDER_SCREEN_EVENT_LINES_H

#include "tools/table/table.h"

/* The totals of the process's events over all processes, and their sources. */
const char *event_lines_totals(struct pool *pool, const struct table *totals,
                               const struct process *process);
/* The metrics that the tree does not have. */
const char *event_lines_metrics(struct pool *pool, const struct table *totals);
/* How events that did not fit together were counted. */
const char *event_lines_groups(struct pool *pool, const struct table *totals,
                               const struct process *process);

#endif
