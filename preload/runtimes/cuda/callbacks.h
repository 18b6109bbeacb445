/* The main route to CUDA calls: CUPTI's callbacks, which also see a statically linked cudart. */
#ifndef PRELOAD_RUNTIMES_CUDA_CALLBACKS_H
#define PRELOAD_RUNTIMES_CUDA_CALLBACKS_H

#include "preload/thread/thread_state.h"

/* On failure, says why in a note. */
bool callbacks_start(void);
void callbacks_unsubscribe(void);
/* Ignores every later callback, and does not call CUPTI, as the child of a fork must not. */
void callbacks_stop(void);
/* Ends the call that the thread was in when callbacks stopped, which would swallow all later ones.
 */
void callbacks_end_orphan(struct thread_state *thread);
/* For a thread of our own, whose calls are not the program's. */
void callbacks_ignore_this_thread(void);
/* Whether we, or CUPTI for us, make the call that returns there. */
bool callbacks_call_is_ours(const void *caller);
/* From now on, releasing a primary context is cudart's doing, and frees nothing for the program. */
void callbacks_expect_teardown(void);

#endif
