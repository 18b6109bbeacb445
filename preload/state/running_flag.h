/* Whether this process is being measured. Nothing writes to the recording without it. */
#ifndef PRELOAD_STATE_RUNNING_FLAG_H
#define PRELOAD_STATE_RUNNING_FLAG_H

#include <stdatomic.h>

extern atomic_bool session_running;

/*
 * Has the kernel clear the flag in every child that gets a copy of our memory. One that is made by
 * a bare system call runs no fork handler, and still has its parent's recording mapped.
 */
void running_flag_clear_in_children(void);

#endif
