/* What a list such as "topdown,IPC,x=a/b" asks of a CPU catalog. */
#ifndef TOOLS_CATALOG_CPU_SELECTION_H
#define TOOLS_CATALOG_CPU_SELECTION_H

#include "tools/catalog/cpu_catalog.h"
#include "tools/profile/profile.h"

/* An event that is to be counted. Those of one metric, or one group's events, are neighbours. */
struct event_need {
    const char *name;
    const char *spelling;
    /* The metric that needs it; NULL if the event itself was asked for. */
    const char *metric;
    /* The word of the list that led to it. */
    const char *asked_by;
};

/* Zeroed is empty. Its texts last as long as the catalog. */
struct cpu_selection {
    /* With those that they are defined through, which are not shown. */
    LIST(struct profile_metric) metrics;
    LIST(struct event_need) needs;
    /* Words that make no sense, and are left out. */
    LIST(const char *) errors;
    /* Why words that make sense can have no value. */
    LIST(const char *) gaps;
};

void cpu_selection_make(struct cpu_selection *selection, struct cpu_catalog *catalog,
                        const char *list);
void cpu_selection_free(struct cpu_selection *selection);

#endif
