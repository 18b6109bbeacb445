/* PAPI's knowledge of events: their names, and how the kernel counts them. Load the library first.
 */
#ifndef PRELOAD_COUNTERS_PAPI_SOURCE_H
#define PRELOAD_COUNTERS_PAPI_SOURCE_H

#include "preload/counters/encoding.h"

#include <stdbool.h>

enum {
    PAPI_SOURCE_UNKNOWN_NAME = -1
};

/*
 * Has PAPI set the event up, and notes how. Returns 0, PAPI_SOURCE_UNKNOWN_NAME or an errno value.
 * We then open the same counters ourselves, since PAPI cannot change groups in a signal handler.
 */
int papi_source_encode(const char *name, struct encoding *encoding);

typedef void papi_event_visitor(const char *name, const char *description, void *context);
/* Visits PAPI's presets for this CPU, or its native events. */
void papi_source_list(bool presets, papi_event_visitor *visit, void *context);

#endif
