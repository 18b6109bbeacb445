/* Follows what calls do to memory, graphs and capture, once a call, whichever routes see it. */
#ifndef PRELOAD_RUNTIMES_CUDA_API_EFFECTS_H
#define PRELOAD_RUNTIMES_CUDA_API_EFFECTS_H

#include "preload/runtimes/cuda/api/calls.h"

/* Gives the thread's current context. It is called only if that is needed. */
typedef void *(*context_getter)(void);

/* After recorder_enter. If true, effects_after must follow. Both keep errno. */
bool effects_before(const struct thread_state *thread, const struct cuda_call *call,
                    context_getter get_context);
void effects_after(const struct cuda_call *call, struct cuda_arguments arguments, int result,
                   context_getter get_context);
/* In place of effects_after, for a call whose end will not be seen. */
void effects_abandon(void);

#endif
