/*
 * The top-down shares that perf works out itself, such as "50.0 %  tma_backend_bound". They are the
 * only metrics that are imported, since perf mostly hides the events behind them.
 */
#ifndef TOOLS_IMPORT_PERF_SHARES_H
#define TOOLS_IMPORT_PERF_SHARES_H

#include "tools/import/fields.h"

struct perf_share {
    struct slice name;
    /* perf prints nan where the events had no counter. */
    bool is_known;
    double percent;
};

/* In a line of any of the three styles. False if it has none. */
bool perf_share_parse(const char *line, struct perf_share *share);

#endif
