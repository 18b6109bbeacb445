/*
 * Records the calls that PROFSHIM_WRAP names, by call path. A call is known by where its return
 * address lies, so one that never returns, or returns out of turn, upsets no other. Keeps errno.
 */
#ifndef PRELOAD_RECORDER_WRAPPED_CALLS_H
#define PRELOAD_RECORDER_WRAPPED_CALLS_H

#include "preload/thread/call_tree.h"

/*
 * `frame` holds the return address. A tail call shares it with the wrapped call that made the jump,
 * and ends with that. False if the call is not recorded.
 */
bool wrapped_calls_enter(struct thread_state *thread, const struct operation *operation,
                         const struct machine_frame *frame, bool is_tail_call);
void wrapped_calls_leave(struct thread_state *thread, const struct machine_frame *frame);
/* For a busy thread: ends the calls that a jump to that stack pointer leaves. */
void wrapped_calls_close_below(struct thread_state *thread, uintptr_t stack_pointer);

#endif
