/*
 * Times calls and counts their events, by call path. For a path that it has seen, it takes no lock
 * and makes no allocation, nor any system call but the reading of events. It keeps errno.
 */
#ifndef PRELOAD_CORE_RECORDER_H
#define PRELOAD_CORE_RECORDER_H

#include "preload/core/call_tree.h"

/*
 * Opens an API call. False when the thread is already in one: the outermost call gets the time
 * and the GPU work of all that it does. Call recorder_leave only after true.
 */
bool recorder_enter(struct thread_state *thread, const struct operation *operation,
                    struct call_origin origin);
void recorder_leave(struct thread_state *thread, struct call_outcome outcome);
/* The record of the API call in progress, or 0. */
record_ref recorder_api_call(const struct thread_state *thread);

void recorder_begin_main(struct thread_state *thread, uintptr_t main_address);
/* Ends the wrapped and instrumented calls that a jump to this stack pointer leaves. */
void recorder_unwind_to(struct thread_state *thread, uintptr_t stack_pointer);
/* Ends all open calls, for a thread or process that ends inside them. */
void recorder_end_all(struct thread_state *thread);
/* Drops them, for the child of a fork: they are the parent's. */
void recorder_disown_all(struct thread_state *thread);

#endif
