#include "quirks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const quirk_names[QUIRK_COUNT] = {
    [QUIRK_REORDER] = "reorder",
    [QUIRK_DROP] = "drop",
    [QUIRK_UNTIMED] = "untimed",
    [QUIRK_GARBAGE_NAMES] = "garbage-names",
    [QUIRK_NESTED_LAUNCH] = "nested-launch",
    [QUIRK_LAUNCH_505] = "launch-505",
    [QUIRK_DRIVER_IDS] = "driver-ids",
    [QUIRK_OLD_RECORDS] = "old-records",
    [QUIRK_OCCUPIED] = "occupied",
    [QUIRK_NO_ACTIVITY] = "no-activity",
    [QUIRK_NO_UVM] = "no-uvm",
    [QUIRK_NO_INJECTION] = "no-injection",
    [QUIRK_HANG] = "hang",
    [QUIRK_NO_COUNTERS] = "no-counters",
    [QUIRK_METRICS_STOP_TRACING] = "metrics-stop-tracing",
    [QUIRK_LATE_START] = "late-start",
    [QUIRK_REAL_FAULTS] = "real-faults",
    [QUIRK_PAGING_FIRST] = "paging-first",
    [QUIRK_PAGING_LAST] = "paging-last",
    [QUIRK_FATAL_ERROR] = "fatal-error",
    [QUIRK_CUPTI_CALLS_DRIVER] = "cupti-calls-driver",
};

static bool chosen[QUIRK_COUNT];

static void choose(const char *name, size_t length)
{
    for (int quirk = 0; quirk < QUIRK_COUNT; quirk++) {
        if (strlen(quirk_names[quirk]) == length && memcmp(quirk_names[quirk], name, length) == 0) {
            chosen[quirk] = true;
            return;
        }
    }
    /* A misspelt quirk would let a test pass without testing anything. */
    fprintf(stderr, "CUDA stand-in: unknown quirk '%.*s' in STANDIN_QUIRKS\n", (int)length, name);
    abort();
}

static void read_quirks(void)
{
    const char *list = getenv("STANDIN_QUIRKS");
    while (list != NULL && *list != '\0') {
        size_t length = strcspn(list, ",");
        if (length > 0) {
            choose(list, length);
        }
        list += length;
        list += strspn(list, ",");
    }
}

bool has_quirk(enum quirk quirk)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quirks);
    return chosen[quirk];
}
