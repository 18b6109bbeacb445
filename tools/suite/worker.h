/*
 * Does each job in a process of its own. That keeps the GPU driver and a run's environment out of
 * the suite, and leaves someone to end the run if the suite is killed.
 */
#ifndef TOOLS_SUITE_WORKER_H
#define TOOLS_SUITE_WORKER_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

typedef void worker_job(const void *request, void *answer);

/* From now on, Ctrl-C and the like wait to be noticed by the functions below. */
void worker_hold_signals(void);
/* Ends the process by the signal that interrupted it, if one has. */
void worker_release_signals(void);
/* The signal that has asked this process to stop, or 0. */
int worker_interruption(void);
/* Returns early when a child ends or an interruption comes. */
void worker_pause(double seconds);

/* The job changes a copy of the answer, which comes back. False if its process failed. */
bool worker_run(worker_job *job, const void *request, void *answer, size_t answer_bytes);

#endif
