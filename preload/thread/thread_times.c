#include "preload/thread/thread_times.h"

#include "preload/support/system.h"

#include <stdio.h>
#include <stdlib.h>

/* The two lowest bits of a CPU clock's id say what it counts. */
enum {
    CLOCK_KIND_MASK = 3,
    CLOCK_OF_ALL_TICKS = 0,
    CLOCK_OF_USER_TICKS = 1,
};

/* The file has the time on a CPU, the time in the run queue, and the number of turns. */
static bool read_runnable_time(pid_t id, uint64_t *ns)
{
    char path[64];
    char text[96];
    char *end = text;

    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", id);
    if (system_read_file(path, text, sizeof text) == 0) {
        return false;
    }
    (void)strtoull(end, &end, 10);
    *ns = strtoull(end, &end, 10);
    /* A kernel that keeps no such tallies gives zeroes. */
    return strtoull(end, NULL, 10) > 0;
}

struct thread_times thread_times_read(pid_t id, clockid_t cpu_clock)
{
    struct thread_times times = {
        .cpu_ns = system_clock_ns(cpu_clock),
        .ticked_user_ns = system_clock_ns((cpu_clock & ~CLOCK_KIND_MASK) | CLOCK_OF_USER_TICKS),
        .ticked_ns = system_clock_ns((cpu_clock & ~CLOCK_KIND_MASK) | CLOCK_OF_ALL_TICKS),
    };

    times.has_runnable_time = read_runnable_time(id, &times.runnable_ns);
    return times;
}

void thread_times_add(struct record_thread_tail *sums, struct thread_times *since, pid_t id,
                      clockid_t cpu_clock)
{
    struct thread_times now = thread_times_read(id, cpu_clock);
    uint64_t ticked_ns = now.ticked_ns - since->ticked_ns;
    uint64_t user_ns = now.ticked_user_ns - since->ticked_user_ns;

    /* A thread that vanished unannounced has no clock left to read. */
    if (now.cpu_ns == 0) {
        return;
    }
    /* As getrusage does: the exact CPU time, in the proportion that the ticks found. */
    if (user_ns < ticked_ns) {
        sums->system_ns += (uint64_t)((double)(now.cpu_ns - since->cpu_ns) *
                                      (double)(ticked_ns - user_ns) / (double)ticked_ns);
    }
    sums->flags |= THREAD_HAS_SYSTEM_TIME;
    if (now.has_runnable_time && since->has_runnable_time) {
        sums->runnable_ns += now.runnable_ns - since->runnable_ns;
        sums->flags |= THREAD_HAS_RUNNABLE_TIME;
    }
    *since = now;
}
