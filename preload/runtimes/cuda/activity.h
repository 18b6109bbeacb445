/* Switches CUPTI's activity records on and off, and fetches them. */
#ifndef PRELOAD_RUNTIMES_CUDA_ACTIVITY_H
#define PRELOAD_RUNTIMES_CUDA_ACTIVITY_H

#include <stdbool.h>

/* After subscribing. On failure, says why in a note. */
bool activity_start(void);
/* Forcing also brings out unfinished work, without its times. Never from a resource callback. */
bool activity_flush(bool force);
/* Has CUPTI make no more records, and return our buffers. */
void activity_stop(void);
/* For when CUPTI is gone, which it does not call: leaves all that came from it n/a. */
void activity_abandon(void);

#endif
