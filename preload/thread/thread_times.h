/* A thread's life, and the kernel's tallies of how it was spent. */
#ifndef PRELOAD_THREAD_THREAD_TIMES_H
#define PRELOAD_THREAD_THREAD_TIMES_H

#include "include/recording_format.h"

#include <stdbool.h>
#include <sys/types.h>

struct thread_times {
    uint64_t cpu_ns;
    /* The CPU time that the kernel's ticks found, and the part of it in user mode. */
    uint64_t ticked_ns;
    uint64_t ticked_user_ns;
    uint64_t runnable_ns;
    bool has_runnable_time;
};

/* Of any thread of the process. It opens a file in /proc. */
struct thread_times thread_times_read(pid_t id, clockid_t cpu_clock);
/* Adds the system and runnable time since `since`, which then moves on to now. */
void thread_times_add(struct record_thread_tail *sums, struct thread_times *since, pid_t id,
                      clockid_t cpu_clock);

#endif
