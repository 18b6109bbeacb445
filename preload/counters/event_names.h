/* The events that have a meaning without PAPI: Linux's generic ones, and raw codes. */
#ifndef PRELOAD_COUNTERS_EVENT_NAMES_H
#define PRELOAD_COUNTERS_EVENT_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What getrusage, or the thread's clock, gives for an event. */
enum usage_field {
    USAGE_NONE,
    USAGE_FAULTS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_SWITCHES,
    USAGE_CPU_NS,
    USAGE_FIELD_COUNT,
};

static inline bool usage_is_faults(enum usage_field field)
{
    return field == USAGE_FAULTS || field == USAGE_MINOR_FAULTS || field == USAGE_MAJOR_FAULTS;
}

struct generic_event {
    /* As perf spells it. */
    const char *name;
    /* Space-separated. */
    const char *aliases;
    const char *description;
    uint64_t perf_config;
    uint32_t perf_type;
    enum usage_field usage;
    /* It happens in the kernel only, so counting user mode would give a false zero. */
    bool in_kernel;
};

extern const struct generic_event generic_events[];
extern const size_t generic_event_count;

/* The processor's modes in which an event is counted. */
struct event_modes {
    bool are_given;
    bool user;
    bool kernel;
    bool hypervisor;
};

/*
 * Takes the modes out of a name. As in perf, `:u`, `:k` and `:uk` name all that are counted. As in
 * PAPI, `:u=0` and `:k=1` each change one, from user mode alone.
 */
struct event_modes event_names_take_modes(char *name);

/* Ignores case and PAPI's "perf::" prefix. A raw code such as r01c2 gives an event with no name. */
bool event_names_find(const char *name, struct generic_event *event);

#endif
