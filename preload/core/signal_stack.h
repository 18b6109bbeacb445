/*
 * An alternate signal stack for each thread, so that a sample needs no room on any stack of the
 * program's. The program sees only its own, and its handlers are moved to the stack on which they
 * would have run. Safe in signal handlers.
 */
#ifndef PRELOAD_CORE_SIGNAL_STACK_H
#define PRELOAD_CORE_SIGNAL_STACK_H

#include "preload/core/thread_state.h"

/* The kernel passes all three, whether or not the handler takes them. */
typedef void signal_handler(int number, siginfo_t *information, void *context);

/* For the calling thread. A signal handler passes its context, which it would else put back. */
void signal_stack_install(struct thread_state *thread, ucontext_t *context);
void signal_stack_remove(const struct thread_state *thread);
/* For our handler. Puts ours back in place if one of the program's has jumped out. */
void signal_stack_reclaim(struct thread_state *thread, ucontext_t *context);

/* sigaltstack and sigaction, as the program sees them. */
int signal_stack_exchange(const stack_t *stack, stack_t *previous);
int signal_stack_exchange_action(int number, const struct sigaction *action,
                                 struct sigaction *previous);
/* The same for what `signal` has returned. */
sighandler_t signal_stack_as_shown(int number, sighandler_t handler);

/* Calls one of the program's handlers from ours. */
void signal_stack_call(signal_handler *handler, bool wants_alternate, int number,
                       siginfo_t *information, ucontext_t *context);

#endif
