/* The life of thread states. An ended thread's state goes to the next thread. */
#ifndef PRELOAD_SESSION_THREADS_H
#define PRELOAD_SESSION_THREADS_H

#include "preload/thread/thread_state.h"

bool threads_start(void);
/*
 * Begins to measure the calling thread, until it ends. NULL when out of memory. Without the size
 * of its stack, which may be 0, this allocates.
 */
struct thread_state *threads_adopt(size_t stack_bytes);
/* The same from our signal handler. Its end is not seen, so its totals are its last sample's. */
void threads_adopt_in_handler(ucontext_t *context);
/* In the child of a fork, once its recording has been started. */
void threads_restart_in_child(void);
/* For the end of the process: parks the other threads, and brings all totals up to date. */
void threads_finish(void);

/* For the series: a running total for each slot, apart from what getrusage counts. */
void threads_sum_events(uint64_t *sums);
/* The most that have been measured at once. */
unsigned threads_peak_count(void);
/* Whether any thread has yet to begin its ending. */
bool threads_any_left(void);

#endif
