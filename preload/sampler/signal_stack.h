/*
 * An alternate signal stack for each thread, so that a sample needs no room on any stack of the
 * program's. The program sees only its own. The frame of a signal that is the program's is moved to
 * where the kernel would have put it, which leaves ours free however the handler ends. Safe in
 * signal handlers.
 */
#ifndef PRELOAD_SAMPLER_SIGNAL_STACK_H
#define PRELOAD_SAMPLER_SIGNAL_STACK_H

#include "preload/support/machine.h"
#include "preload/thread/thread_state.h"

/* The kernel passes all three, whether or not the handler takes them. */
typedef void signal_handler(int number, siginfo_t *information, void *context);

/* A signal as a handler of ours has got it. */
struct delivery {
    int number;
    siginfo_t *information;
    ucontext_t *context;
    /* That handler's. */
    const struct machine_frame *frame;
};

/* For the calling thread. A signal handler passes its context, which it would else put back. */
void signal_stack_install(struct thread_state *thread, ucontext_t *context);
void signal_stack_remove(const struct thread_state *thread);

/* sigaltstack and sigaction, as the program sees them. */
int signal_stack_exchange(const stack_t *stack, stack_t *previous);
int signal_stack_exchange_action(int number, const struct sigaction *action,
                                 struct sigaction *previous);
/* The same for what `signal` has returned. */
sighandler_t signal_stack_as_shown(int number, sighandler_t handler);

/*
 * Runs one of the program's handlers, with its sa_flags and sa_mask, in place of ours. All signals
 * must be blocked. It does not return, unless it was not the kernel that called ours.
 */
void signal_stack_deliver(const struct delivery *delivery, signal_handler *handler, int flags,
                          signal_mask blocked);

#endif
