#ifndef PRELOAD_COUNTERS_CPU_ID_H
#define PRELOAD_COUNTERS_CPU_ID_H

/*
 * This CPU's id as perf spells it, such as "GenuineIntel-6-55-4"; or the PMU that libpfm, and so
 * PAPI, has been told to take it for.
 */
const char *cpu_id(void);

#endif
