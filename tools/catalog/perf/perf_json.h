/* Turns Linux perf's event and metric JSON into a catalog document. */
#ifndef TOOLS_CATALOG_PERF_PERF_JSON_H
#define TOOLS_CATALOG_PERF_PERF_JSON_H

#include "tools/catalog/perf/perf_machine.h"

#include <jansson.h>

/*
 * `entries` is one array with the entries of all the files; metricgroups.json, which is an object,
 * may be one more entry. Returns a new document, whatever the input. Every metric has either a
 * "formula" or, under "unsupported", the reason why not.
 */
json_t *perf_json_convert(const json_t *entries);
/* The same for a machine other than this one. */
json_t *perf_json_convert_for(const json_t *entries, const struct perf_machine *machine);

#endif
