/*
 * Times calls and counts their events, by call path. For a path that it has seen, it takes no lock
 * and makes no allocation, nor any system call but the reading of events. It keeps errno.
 */
#ifndef PRELOAD_RECORDER_RECORDER_H
#define PRELOAD_RECORDER_RECORDER_H

#include "preload/thread/call_tree.h"

/*
 * Opens a call of a runtime's API. False inside a call that is no scope, and inside any call of the
 * same runtime: that call then gets the time and the GPU work. Leave only after true.
 */
bool recorder_enter(struct thread_state *thread, const struct operation *operation,
                    struct call_origin origin);
/* For a call that learns only once it is open that it will run the program's own code. */
void recorder_become_scope(struct thread_state *thread);
void recorder_leave(struct thread_state *thread, const struct runtime *runtime,
                    struct call_outcome outcome);
/* The record of the innermost API call, or 0. */
record_ref recorder_api_call(const struct thread_state *thread);
/* From now on, the thread's API calls also go into this history, beginning with the open one. */
void recorder_keep_history(struct thread_state *thread, struct host_history *history);

void recorder_begin_main(struct thread_state *thread, uintptr_t main_address);
/* Ends the wrapped and instrumented calls that a jump to this stack pointer leaves. */
void recorder_unwind_to(struct thread_state *thread, uintptr_t stack_pointer);
/* Ends all open calls, for a thread or process that ends inside them. */
void recorder_end_all(struct thread_state *thread);
/* Drops them, for the child of a fork: they are the parent's. */
void recorder_disown_all(struct thread_state *thread);

#endif
