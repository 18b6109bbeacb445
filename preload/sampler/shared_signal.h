/*
 * Shares SAMPLER_SIGNAL with the program, which sees its own action and mask, and gets its own
 * signals when it would have. Safe in signal handlers, and keeps errno unless a call fails.
 *
 * A blanket mask, which blocks about everything, leaves the signal open for samples, unless the
 * program has shown that it cares. Wherever the signal is really blocked, the thread's timers
 * pause, since a pending sample would end the program's next sigsuspend or ppoll.
 */
#ifndef PRELOAD_SAMPLER_SHARED_SIGNAL_H
#define PRELOAD_SAMPLER_SHARED_SIGNAL_H

#include "preload/sampler/signal_stack.h"

void shared_signal_install(void (*handler)(int, siginfo_t *, void *));
bool shared_signal_is_installed(void);
/* Our handler is installed, and the program has none. */
bool shared_signal_is_ours_alone(void);
bool shared_signal_is_ours(const siginfo_t *information);
/* For our handler, with a signal that is the program's. */
void shared_signal_pass_on(const struct delivery *delivery);
/* The same with one of ours, into which the kernel may have merged one of the program's. */
void shared_signal_make_up_for_merging(siginfo_t *information, ucontext_t *context);
/* For our handler. True if the thread's timers were paused; they go on if its mask allows. */
bool shared_signal_resume_if_open(const ucontext_t *context);
/* pthread_kill for the signal. */
int shared_signal_send(pthread_t thread);
/* The program has taken its own signal by waiting for it. */
void shared_signal_note_taken(void);

/* sigaction for the signal, and pthread_sigmask, as the program sees them. */
void shared_signal_exchange_action(const struct sigaction *action, struct sigaction *previous);
int shared_signal_change_mask(int how, const sigset_t *set, sigset_t *previous);
/* For a thread that has just begun to be measured. */
void shared_signal_adopt_mask(void);

bool shared_signal_is_blanket(const sigset_t *set);

#endif
