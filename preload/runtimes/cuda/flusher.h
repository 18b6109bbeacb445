/* A thread that fetches the GPU's records four times a second, so that a kill loses few. */
#ifndef PRELOAD_RUNTIMES_CUDA_FLUSHER_H
#define PRELOAD_RUNTIMES_CUDA_FLUSHER_H

#include <stdbool.h>

/* The thread calls `prepare` first. On failure, says so in a note. */
void flusher_start(void (*prepare)(void));
/* Waits for a flush that is under way, but not for long. False if the thread was not running. */
bool flusher_stop(void);
/* The same, after one last flush of everything. Safe in signal handlers. */
void flusher_finish(void);

/* As a call that gives the GPU work begins, and as it ends: its records are still to come. */
void flusher_expect_records(void);
/*
 * As a call returns that has waited for the GPU. Its buffer is complete for a moment, which the
 * thread may keep missing; if so, this fetches it.
 */
void flusher_catch_up(void);
/* Brings all the records that there are, with or without their times. */
void flusher_flush_all(void);

/* For the child of a fork, which has no such thread. */
void flusher_forget(void);

#endif
