/* The entries of perf's JSON files, sorted into events and metrics and found by name. */
#ifndef TOOLS_CATALOG_PERF_PERF_ENTRIES_H
#define TOOLS_CATALOG_PERF_PERF_ENTRIES_H

#include "tools/support/interner.h"
#include "tools/support/memory.h"

#include <jansson.h>
#include <stdbool.h>

struct perf_metric {
    const char *name;
    /* With what it inherits through ArchStdEvent. */
    const json_t *entry;
    /* The two parts of ScaleUnit. */
    double factor;
    const char *unit;
    /* In our grammar. It counts only while there is no problem. */
    const char *formula;
    /* Why it is unsupported, and the metric that this comes from if that is another. */
    const char *problem;
    const struct perf_metric *culprit;
    const struct perf_metric *parent;
};

struct perf_entries {
    LIST(struct perf_metric) metrics;
    /* From names, in any case, to positions in `metrics`, to entries, and to texts. */
    struct text_map metric_numbers;
    struct text_map events;
    struct text_map group_descriptions;
    /* Keeps the entries alive. */
    json_t *resolved;
    /* Only x86 has unit masks. */
    bool has_unit_masks;
    /* For all the texts of a conversion. */
    struct pool pool;
};

/* Skips what has no name. Free it afterwards. */
void perf_entries_read(struct perf_entries *entries, const json_t *array);
void perf_entries_free(struct perf_entries *entries);

/* These ignore case, and give NULL for an unknown name. */
struct perf_metric *perf_entries_metric(const struct perf_entries *entries, const char *name);
const json_t *perf_entries_event(const struct perf_entries *entries, const char *name);

/* NULL unless the member is a text that is not empty. */
const char *perf_entry_text(const json_t *entry, const char *key);
/* The brief one, or the long one, or NULL. */
const char *perf_entry_description(const json_t *entry);
/* Whether it has an ArchStdEvent that no entry defines. */
bool perf_entry_lacks_definition(const json_t *entry);
/* Whether PERF_TYPE_RAW reaches that PMU. NULL stands for the usual one. */
bool perf_is_core_pmu(const char *pmu);

#endif
