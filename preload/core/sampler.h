/* Charges CPU time and events to the call paths that a per-thread CPU-time timer interrupts. */
#ifndef PRELOAD_CORE_SAMPLER_H
#define PRELOAD_CORE_SAMPLER_H

#include "preload/core/thread_state.h"

/* Its signal also switches groups of counters. With neither to do, it installs nothing. */
void sampler_start(unsigned hz, bool rotates);
/* No sample is taken after this. */
void sampler_stop(void);

/*
 * Holds another thread still once the ending has begun. Left to run during the
 * report, it would meet a program whose destructors have run, and which should be gone.
 */
void sampler_park_thread(const struct thread_state *thread);

/* For the calling thread. */
void sampler_start_thread(struct thread_state *thread);
void sampler_stop_thread(struct thread_state *thread);

/* Does what fell due while the thread was busy. A sample is charged to the shim. */
void sampler_catch_up(struct thread_state *thread);

/* Whether a SAMPLER_SIGNAL is not for the program. Parks the thread if the process is ending. */
bool sampler_absorbs(const siginfo_t *information);

#endif
