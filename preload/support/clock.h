/* The clock that times calls: the CPU's counter where the kernel trusts it, else nanoseconds. */
#ifndef PRELOAD_SUPPORT_CLOCK_H
#define PRELOAD_SUPPORT_CLOCK_H

#include "preload/support/machine.h"
#include "preload/support/system.h"

extern bool clock_uses_cpu_counter;

void clock_start(void);
/* Reading the counter is about to fault. Ticks go on at the same rate, by the kernel's clock. */
void clock_forbid_counter(void);
bool clock_counter_is_forbidden(void);
uint64_t clock_ticks_from_kernel(void);

static inline uint64_t clock_ticks(void)
{
    return clock_uses_cpu_counter ? machine_ticks() : clock_ticks_from_kernel();
}

/* Measured from clock_start until now, so it gets better with time. */
double clock_ns_per_tick(void);

#endif
