/*
 * Finds threads that did not start through our pthread_create, such as those of a library loaded
 * with RTLD_DEEPBIND. Each is invited: a timer signals it once it runs, and our handler adopts it.
 */
#ifndef PRELOAD_SAMPLER_UNSEEN_THREADS_H
#define PRELOAD_SAMPLER_UNSEEN_THREADS_H

#include "preload/thread/cpu_timer.h"

#include <pthread.h>

/* For the start of a process, or of a fork's child. */
void unseen_threads_start(void);
/*
 * For each sample, with the recording held. Now and then it notes the process's CPU time, and
 * searches if the measured threads do not account for that.
 */
void unseen_threads_watch(void);
/* For a thread that another is about to wait for. The caller deletes the timer. */
void unseen_threads_invite(pthread_t thread, struct cpu_timer *invitation);

#endif
