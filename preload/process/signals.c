/* Lets the program use the sampler's signal as if it were its own. */
#include "preload/recorder/blocking.h"
#include "preload/sampler/sampler.h"
#include "preload/sampler/shared_signal.h"
#include "preload/sampler/signal_stack.h"
#include "preload/support/libc.h"
#include "preload/unwind/libunwind_probe.h"

static bool is_samplers(int number)
{
    return number == SAMPLER_SIGNAL && shared_signal_is_installed();
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    if (!is_samplers(number)) {
        return signal_stack_exchange_action(number, action, previous);
    }
    shared_signal_exchange_action(action, previous);
    return 0;
}

static sighandler_t exchange_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction previous;

    /* As libc's signal does. */
    if (flags & SA_RESTART) {
        sigaddset(&action.sa_mask, SAMPLER_SIGNAL);
    }
    shared_signal_exchange_action(&action, &previous);
    return previous.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return is_samplers(number) && handler != SIG_ERR
               ? exchange_handler(handler, SA_RESTART)
               : signal_stack_as_shown(number, libc()->signal(number, handler));
}

/* What signal means in a program compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return is_samplers(number) && handler != SIG_ERR
               ? exchange_handler(handler, (int)(SA_RESETHAND | SA_NODEFER))
               : signal_stack_as_shown(number, libc()->__sysv_signal(number, handler));
}

/* Headers hide it from programs that ask for a recent POSIX. */
sighandler_t bsd_signal(int number, sighandler_t handler);

EXPORTED sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

EXPORTED sighandler_t ssignal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

EXPORTED sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return __sysv_signal(number, handler);
}

EXPORTED int sigignore(int number)
{
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

EXPORTED sighandler_t sigset(int number, sighandler_t handler)
{
    bool holds = handler == SIG_HOLD;
    struct sigaction previous;
    sigset_t only;
    sigset_t before;

    sigemptyset(&only);
    if (sigaddset(&only, number) != 0 ||
        sigaction(number, holds ? NULL : &(struct sigaction){.sa_handler = handler}, &previous) !=
            0 ||
        sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &only, &before) != 0) {
        return SIG_ERR;
    }
    return sigismember(&before, number) ? SIG_HOLD : previous.sa_handler;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *previous)
{
    /* We have blocked every signal, and libunwind's idea of all of them would let some through. */
    int error = libunwind_probe_is_running ? 0 : shared_signal_change_mask(how, set, previous);

    if (error != 0) {
        errno = error;
        return -1;
    }
    return 0;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous)
{
    return shared_signal_change_mask(how, set, previous);
}

EXPORTED int pthread_kill(pthread_t thread, int number)
{
    return is_samplers(number) ? shared_signal_send(thread) : libc()->pthread_kill(thread, number);
}

EXPORTED int sigaltstack(const stack_t *stack, stack_t *previous)
{
    return signal_stack_exchange(stack, previous);
}

EXPORTED int sigtimedwait(const sigset_t *set, siginfo_t *information,
                          const struct timespec *timeout)
{
    siginfo_t unwanted;
    siginfo_t *taken = information ? information : &unwanted;
    struct blocking_call call;
    int number;

    blocking_begin(&call);
    do {
        number = libc()->sigtimedwait(set, taken, timeout);
    } while (number == SAMPLER_SIGNAL && sampler_absorbs(taken));
    blocking_end(&call, "sigtimedwait");
    if (number == SAMPLER_SIGNAL) {
        shared_signal_note_taken();
    }
    return number;
}

EXPORTED int sigwaitinfo(const sigset_t *set, siginfo_t *information)
{
    return sigtimedwait(set, information, NULL);
}

EXPORTED int sigwait(const sigset_t *set, int *number)
{
    int taken;

    do {
        taken = sigtimedwait(set, NULL, NULL);
    } while (taken < 0 && errno == EINTR);
    if (taken < 0) {
        return errno;
    }
    *number = taken;
    return 0;
}

/* What is read from it cannot be sorted, so it gets the signal only if it asks for it by name. */
EXPORTED int signalfd(int descriptor, const sigset_t *set, int flags)
{
    sigset_t copy = *set;

    if (shared_signal_is_blanket(set)) {
        sigdelset(&copy, SAMPLER_SIGNAL);
    }
    return libc()->signalfd(descriptor, &copy, flags);
}
