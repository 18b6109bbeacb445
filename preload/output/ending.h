/* Sees to it that the process ends once: one thread reports, and no other cuts it short. */
#ifndef PRELOAD_OUTPUT_ENDING_H
#define PRELOAD_OUTPUT_ENDING_H

#include "preload/support/system.h"

/*
 * Has exit call `finish` after the handlers that are registered later, which are the program's and
 * the loader's. It may be called more than once, and by several threads.
 */
bool ending_watch_exit(void (*finish)(int exit_status));
/* Call before libc's exit, which may have no handler of ours left. */
void ending_before_exit(int exit_status);

/*
 * The rest are safe in signal handlers. This is true for one thread of a process, which has blocked
 * all signals, and had the given mask before.
 */
bool ending_begin(signal_mask programs_mask);
/* The requests to end that would have ended the program, and so may cut the wait for a report. */
signal_mask ending_fatal_requests(void);
/* Drops the other signals that came during the report: they would have found the process gone. */
void ending_complete(void);
/* If another thread has begun, waits once for it to end the process. True if it is slow to. */
bool ending_give_way(void);

#endif
