/*
 * PAPI's system calls, redirected to us. Its descriptors become ours: high, closed on exec, and
 * never used once the program has taken them over. It also shows what PAPI asks of the kernel.
 */
#ifndef PRELOAD_COUNTERS_PAPI_REDIRECTS_H
#define PRELOAD_COUNTERS_PAPI_REDIRECTS_H

#include "preload/counters/perf_group.h"

/* What a call of PAPI works on, and what was seen of it. */
struct papi_watch {
    /* Optional: gets the counters that PAPI opens. */
    struct perf_group *group;
    /* Optional: gets their attributes, in the group's order. */
    struct perf_event_attr *counters;
    /* Optional: PAPI reads these counts, one for each counter, in place of the true ones. */
    const uint64_t *made_up_counts;
    /* The counters are closed or lost. PAPI's calls on them succeed, and do nothing. */
    bool is_muted;
    /* Their descriptor was checked a moment ago. */
    bool is_trusted;

    /* The errno of the last call that failed. */
    int error;
    bool has_gaps;
    /* PAPI asked for a counter of all tasks, as an uncore event is. */
    bool counts_all_tasks;
    /* It asked for a counter on one CPU only, and on which. */
    bool names_cpu;
    int cpu;
    /* Optional: gets the number that each file read began with. */
    void (*see_number)(long long number);
};

/* The calling thread's; NULL outside our calls of PAPI, and while it starts. */
extern THREAD_LOCAL struct papi_watch *papi_watch;

/* False if the library lacks an import that counting CPU events needs. */
bool papi_redirects_install(void *library);
/* For the imports that only other components use. */
bool papi_redirects_include(const char *import);

#endif
