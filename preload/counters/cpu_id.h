#ifndef PRELOAD_COUNTERS_CPU_ID_H
#define PRELOAD_COUNTERS_CPU_ID_H

#include <stddef.h>

/*
 * This CPU's id as perf spells it, such as "GenuineIntel-6-55-4" or "0x00000000410fd4f0"; or the
 * PMU that libpfm, and so PAPI, has been told to take it for.
 */
const char *cpu_id(void);

/* The id alone. Each kind of processor has its own file. */
void cpu_id_ask_processor(char *id, size_t capacity);

/* The width of its widest vectors, as a decimal number. */
const char *cpu_vector_bits(void);

#endif
