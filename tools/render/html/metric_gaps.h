/* Why some CPU metrics of the whole run are n/a. */
#ifndef TOOLS_RENDER_HTML_METRIC_GAPS_H
#define TOOLS_RENDER_HTML_METRIC_GAPS_H

#include "tools/table/table.h"

/* A `metric` and its `reason` in each row; where events are to blame, a row for each `event`. */
struct table metric_gaps_table(const struct profile *profile);

#endif
