#include "preload/support/clock.h"

#include <string.h>

enum {
    PAIRING_ATTEMPTS = 3
};

struct instant {
    uint64_t ticks;
    uint64_t ns;
};

bool clock_uses_cpu_counter;
static struct instant origin;
/* The last reading of the counter, and its rate until then. */
static struct instant handover;
static double ns_per_tick = 1.0;

/* Keeps the tightest of a few pairings, since the thread may be preempted inside any one. */
static struct instant read_both_clocks(void)
{
    struct instant best = {0};
    uint64_t best_gap = UINT64_MAX;

    for (int attempt = 0; attempt < PAIRING_ATTEMPTS; attempt++) {
        uint64_t before = clock_ticks();
        uint64_t ns = system_clock_ns(CLOCK_MONOTONIC);
        uint64_t gap = clock_ticks() - before;
        if (gap < best_gap) {
            best_gap = gap;
            best = (struct instant){before + gap / 2, ns};
        }
    }
    return best;
}

void clock_start(void)
{
    char source[32];

    system_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                     sizeof source);
    clock_uses_cpu_counter = strcmp(source, MACHINE_CLOCK_SOURCE "\n") == 0;
    origin = read_both_clocks();
}

double clock_ns_per_tick(void)
{
    if (!clock_uses_cpu_counter) {
        return ns_per_tick;
    }
    struct instant now = read_both_clocks();
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}

void clock_forbid_counter(void)
{
    if (clock_uses_cpu_counter) {
        ns_per_tick = clock_ns_per_tick();
        handover = read_both_clocks();
        __atomic_store_n(&clock_uses_cpu_counter, false, __ATOMIC_RELEASE);
    }
    system_avoids_vdso = true;
}

bool clock_counter_is_forbidden(void)
{
    return system_avoids_vdso;
}

uint64_t clock_ticks_from_kernel(void)
{
    uint64_t ns = system_clock_ns(CLOCK_MONOTONIC);

    return handover.ns == 0 ? ns
                            : handover.ticks + (uint64_t)((double)(ns - handover.ns) / ns_per_tick);
}
