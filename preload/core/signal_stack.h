/*
 * An alternate signal stack for each thread, so that a sample needs no room on the stack that it
 * interrupts. The program does not see it, and one of its own takes its place. Safe in handlers.
 */
#ifndef PRELOAD_CORE_SIGNAL_STACK_H
#define PRELOAD_CORE_SIGNAL_STACK_H

#include "preload/core/thread_state.h"

/* For the calling thread. A signal handler passes its context, which it would else put back. */
void signal_stack_install(struct thread_state *thread, ucontext_t *context);
void signal_stack_remove(const struct thread_state *thread);
/* sigaltstack, as the program sees it. */
int signal_stack_exchange(const stack_t *stack, stack_t *previous);
/* False once the program has set up an alternate stack on which a sample would do harm. */
bool signal_stack_may_take_samples(void);

#endif
