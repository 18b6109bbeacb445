/*
 * Records functions that were compiled with -finstrument-functions, one record for each. At every
 * entry and exit, what happened since the last one is charged to the innermost. Keeps errno.
 */
#ifndef PRELOAD_RECORDER_FUNCTION_CALLS_H
#define PRELOAD_RECORDER_FUNCTION_CALLS_H

#include "preload/thread/thread_state.h"

/* `frame` is the hook's. An inlined function has the `return_address` of the one that holds it. */
void function_calls_enter(struct thread_state *thread, uintptr_t function, uintptr_t return_address,
                          const struct machine_frame *frame);
void function_calls_leave(struct thread_state *thread, uintptr_t function,
                          const struct machine_frame *frame);
/* For a busy thread: ends the calls that a jump to that stack pointer leaves. */
void function_calls_close_below(struct thread_state *thread, uintptr_t stack_pointer);
/* The thread is about to go on with another stack. */
void function_calls_note_switch(const struct thread_state *thread);

#endif
