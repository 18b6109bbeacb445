/* The few events that the kernel counts for every thread, with no permission needed. */
#ifndef PRELOAD_COUNTERS_USAGE_SOURCE_H
#define PRELOAD_COUNTERS_USAGE_SOURCE_H

#include "preload/counters/event_names.h"

#include <sys/types.h>
#include <time.h>

struct usage_thread {
    pid_t id;
    clockid_t cpu_clock;
};

struct usage_thread usage_source_this_thread(void);

/* Safe in signal handlers. Reading another thread than the caller's is slow. */
bool usage_source_read(struct usage_thread thread, bool is_caller, bool with_cpu_time,
                       uint64_t fields[USAGE_FIELD_COUNT]);
void usage_source_read_process(uint64_t fields[USAGE_FIELD_COUNT]);

#endif
