/* Interrupts each thread for its samples, and for the turns of its groups of counters. */
#ifndef PRELOAD_SAMPLER_SAMPLER_H
#define PRELOAD_SAMPLER_SAMPLER_H

#include "preload/thread/thread_state.h"

/* With no samples and no turns, it installs nothing. `adopt` begins to measure a thread that was
 * found running, from our signal handler. */
void sampler_start(unsigned hz, bool rotates, void (*adopt)(ucontext_t *));
/* No sample is taken after this. */
void sampler_stop(void);

/*
 * Holds another thread still once the ending has begun. Left to run during the
 * report, it would meet a program whose destructors have run, and which should be gone.
 */
void sampler_park_thread(struct thread_state *thread);

/* For the calling thread. `context` is that of the signal handler in which it runs, if any. */
void sampler_prepare_thread(struct thread_state *thread, ucontext_t *context);
/* `now` has the thread's totals, from which its samples count. */
void sampler_start_thread(struct thread_state *thread, const struct thread_totals *now);
/* Another thread may call this for one that has gone. */
void sampler_stop_thread(struct thread_state *thread);

/* Does what fell due while the thread was busy. A sample is charged to the shim. Keeps errno. */
void sampler_catch_up(struct thread_state *thread);

/* Whether a SAMPLER_SIGNAL is not for the program. Parks the thread if the process is ending. */
bool sampler_absorbs(const siginfo_t *information);

#endif
