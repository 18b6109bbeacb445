/*
 * Times the calls of libc in which a thread sleeps, and charges that to their call paths. It sends
 * no signal, which would cut the sleep short. A call that does not sleep costs one reading of the
 * clock. Both functions keep errno, and are safe in signal handlers.
 */
#ifndef PRELOAD_RECORDER_BLOCKING_H
#define PRELOAD_RECORDER_BLOCKING_H

#include "preload/thread/thread_state.h"

/* Its name in PROFSHIM_RUNTIMES turns all of this off. */
extern struct runtime blocking_runtime;

/* It lives on the caller's stack, so a cancellation or a jump leaves nothing to tidy up. */
struct blocking_call {
    /* 0 if the call is not followed. */
    uint64_t start_ticks;
    /* The thread's, when the call began. */
    uint64_t asleep_ns;
    uint32_t switches;
    /* The caller may set this afterwards, to what is a descriptor if the function takes one. */
    int descriptor;
};

void blocking_begin(struct blocking_call *call);
/* `name` must last, and its address stands for it. */
void blocking_end(const struct blocking_call *call, const char *name);

#endif
