/* The misbehaviour that STANDIN_QUIRKS asks for. README.md describes each quirk. */
#ifndef STANDIN_QUIRKS_H
#define STANDIN_QUIRKS_H

#include <stdbool.h>

enum quirk {
    QUIRK_REORDER,
    QUIRK_DROP,
    QUIRK_UNTIMED,
    QUIRK_GARBAGE_NAMES,
    QUIRK_NESTED_LAUNCH,
    QUIRK_LAUNCH_505,
    QUIRK_DRIVER_IDS,
    QUIRK_OLD_RECORDS,
    QUIRK_OCCUPIED,
    QUIRK_NO_ACTIVITY,
    QUIRK_NO_UVM,
    QUIRK_NO_INJECTION,
    QUIRK_HANG,
    QUIRK_NO_COUNTERS,
    QUIRK_METRICS_STOP_TRACING,
    QUIRK_LATE_START,
    QUIRK_REAL_FAULTS,
    QUIRK_PAGING_FIRST,
    QUIRK_PAGING_LAST,
    QUIRK_FATAL_ERROR,
    QUIRK_CUPTI_CALLS_DRIVER,
    QUIRK_COUNT,
};

/* The first call reads the variable, and aborts if it names an unknown quirk. */
bool has_quirk(enum quirk quirk);

#endif
