/*
 * How much of the wall time something took that several threads did, such as a line. Eight threads
 * that spend a second each on it side by side make one second; one after another, eight.
 */
#ifndef TOOLS_ANALYZE_WALL_SHARES_H
#define TOOLS_ANALYZE_WALL_SHARES_H

#include "tools/profile/profile.h"
#include "tools/support/interner.h"

struct wall_share {
    /* Over the threads: their times, and the squares of those. */
    double sum_ns;
    double sum_of_squares;
    bool has_main_thread;
};

/* Set the process, and zero the rest. */
struct wall_shares {
    const struct process *process;
    LIST(struct wall_share) shares;
    /* The time so far of each pair of a number and a thread. */
    struct interner pairs;
    LIST(double) pair_ns;
    /* For each thread, once it is needed: the wall time that a nanosecond on a CPU took it. */
    double *slowdowns;
    int64_t peak_threads;
};

/* `number` stands for the thing, and is small, like a position in a list. */
void wall_shares_add(struct wall_shares *shares, size_t number, int64_t thread, int64_t ns);
/* For CPU time, which takes longer where threads have to wait for a CPU. */
void wall_shares_add_cpu(struct wall_shares *shares, size_t number, int64_t thread, int64_t ns);
int64_t wall_shares_ns(struct wall_shares *shares, size_t number);
/* What only other threads do holds the run up no longer than the main thread sleeps. */
int64_t wall_shares_saving_ns(struct wall_shares *shares, size_t number);
void wall_shares_free(struct wall_shares *shares);

/* The same for CPU time of which the thread is not known: it is taken to be the busiest one's. */
int64_t wall_time_of_cpu_time(const struct process *process, int64_t ns);

/* Such as pthread_join, as opposed to a wait for time or for input. */
bool blocking_waits_for_thread(const struct profile_blocking *blocking);

/*
 * For each thread, the most that the run could gain if that thread never slept: no run is shorter
 * than the CPU time of another of its threads. Free the result.
 */
int64_t *wall_slack_of_threads(const struct process *process);

#endif
