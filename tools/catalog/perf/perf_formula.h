/* Translates perf's expressions into our formulas. */
#ifndef TOOLS_CATALOG_PERF_PERF_FORMULA_H
#define TOOLS_CATALOG_PERF_PERF_FORMULA_H

#include "tools/catalog/perf/perf_events.h"

/* Gives the metric a formula or a problem. The metrics that it names may yet be unsupported. */
void perf_formula_translate(struct perf_events *events, struct perf_metric *metric);

#endif
