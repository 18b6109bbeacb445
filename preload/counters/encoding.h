/* An event as the kernel counts it: a sum of counters, each with a factor. Most have one. */
#ifndef PRELOAD_COUNTERS_ENCODING_H
#define PRELOAD_COUNTERS_ENCODING_H

#include <linux/perf_event.h>
#include <stdint.h>

enum {
    MAX_TERMS = 8
};

struct encoding {
    int term_count;
    struct perf_event_attr counters[MAX_TERMS];
    int64_t factors[MAX_TERMS];
};

#endif
