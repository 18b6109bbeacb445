/*
 * A private copy of PAPI, in a link namespace of its own so that the program may use PAPI too.
 * Its system calls are redirected to us, which shows what it asks of the kernel and lets us choose
 * what it reads. For one thread, at start-up.
 */
#ifndef PRELOAD_COUNTERS_PAPI_LIBRARY_H
#define PRELOAD_COUNTERS_PAPI_LIBRARY_H

#include "preload/counters/encoding.h"

#include <papi.h>

#define PAPI_FUNCTIONS(X)                                                                          \
    X(add_named_event)                                                                             \
    X(cleanup_eventset)                                                                            \
    X(create_eventset)                                                                             \
    X(destroy_eventset)                                                                            \
    X(disable_component_by_name)                                                                   \
    X(enum_cmp_event)                                                                              \
    X(get_event_info)                                                                              \
    X(event_name_to_code)                                                                          \
    X(get_opt)                                                                                     \
    X(library_init)                                                                                \
    X(read)                                                                                        \
    X(start)                                                                                       \
    X(stop)

struct papi_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot stand in parentheses. */
#define DECLARE_POINTER(name) __typeof__(PAPI_##name) *name;
    PAPI_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
};

extern struct papi_functions papi;

/* What PAPI has open at the moment, in the order of opening. */
struct papi_traffic {
    int count;
    int descriptors[MAX_TERMS];
    struct perf_event_attr counters[MAX_TERMS];
    /* The errno of the last counter that failed to open. */
    int open_error;
    /* If set, it reads these counts, one for each counter, in place of the true ones. */
    const uint64_t *made_up_counts;
};

extern struct papi_traffic papi_traffic;

/* `path` may be NULL, to search. Returns NULL, or the reason why PAPI cannot be used. Call once. */
const char *papi_library_load(const char *path);
/* Such as "PAPI 7.2". */
const char *papi_library_name(void);

#endif
