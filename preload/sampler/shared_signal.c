#include "preload/sampler/shared_signal.h"

#include "preload/support/go_runtime.h"
#include "preload/support/libc.h"

#include <string.h>
#include <sys/syscall.h>

#define SHARED SIGNAL_BIT(SAMPLER_SIGNAL)
/* Hardly anyone means to block both, so they tell a blanket from a choice. */
#define BLANKET (SIGNAL_BIT(SIGVTALRM) | SIGNAL_BIT(SIGWINCH))

enum {
    SENDER_PATIENCE_NS = 100 * 1000 * 1000
};

/* How far another thread's pthread_kill of this one has come, until the signal arrives. */
enum sending {
    NOT_SENT,
    BEING_SENT,
    SENT,
};

static THREAD_LOCAL _Atomic enum sending sending;
static bool is_gos_action;
static void (*our_handler)(int, siginfo_t *, void *);
static struct sigaction programs_action;
/* The program has made a blanket without the signal, so a gap in one may be of its own making. */
static atomic_bool left_open_by_choice;

static signal_mask bits_of(const sigset_t *set)
{
    signal_mask bits;

    memcpy(&bits, set, sizeof bits);
    return bits;
}

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool is_blanket(signal_mask mask)
{
    return (mask & BLANKET) == BLANKET;
}

bool shared_signal_is_blanket(const sigset_t *set)
{
    return is_blanket(bits_of(set));
}

static signal_mask as_shown(signal_mask real)
{
    return is_blanket(real) && !left_open_by_choice ? real | SHARED : real;
}

static signal_mask as_applied(signal_mask wanted)
{
    bool is_spared = is_blanket(wanted) && !left_open_by_choice && !is_handler(&programs_action);

    return is_spared ? wanted & ~SHARED : wanted;
}

/* Not the child of a vfork, which shares our memory but neither our timers nor our handler. */
static bool is_measured_process(void)
{
    return recording && recording->pid == getpid();
}

static bool timers_are_paused(void)
{
    return current_thread && current_thread->sample_timer.is_paused;
}

static void pause_timers(bool paused)
{
    struct thread_state *thread = current_thread;
    void (*change)(struct cpu_timer *) = paused ? cpu_timer_pause : cpu_timer_resume;

    if (thread && timers_are_paused() != paused && is_measured_process()) {
        change(&thread->sample_timer);
        change(&thread->rotation.timer);
        sample_ring_pause(&thread->sampling.ring, paused);
    }
}

bool shared_signal_resume_if_open(const ucontext_t *context)
{
    int saved_errno = errno;
    bool were_paused = timers_are_paused();

    if (were_paused && !(bits_of(&context->uc_sigmask) & SHARED)) {
        pause_timers(false);
    }
    errno = saved_errno;
    return were_paused;
}

static signal_mask real_mask(void)
{
    return system_change_signal_mask(SIG_BLOCK, 0);
}

static signal_mask changed(int how, signal_mask before, signal_mask bits)
{
    if (how == SIG_SETMASK) {
        return bits;
    }
    return how == SIG_BLOCK ? before | bits : before & ~bits;
}

/* The change has a bearing on the signal, so the whole mask is worked out. */
static int replace_mask(int how, signal_mask bits, sigset_t *previous)
{
    signal_mask before = real_mask();
    signal_mask wanted = changed(how, as_shown(before), bits);
    sigset_t set;

    if (is_blanket(wanted) && !(wanted & SHARED)) {
        left_open_by_choice = true;
    }
    /* If it was blocked unannounced, that may be a handler's mask, and we would miss its end. */
    if (!(wanted & before & SHARED) || timers_are_paused()) {
        wanted = as_applied(wanted);
        pause_timers(wanted & SHARED);
    }
    sigemptyset(&set);
    memcpy(&set, &wanted, sizeof wanted);
    return libc()->pthread_sigmask(SIG_SETMASK, &set, previous);
}

int shared_signal_change_mask(int how, const sigset_t *set, sigset_t *previous)
{
    bool is_change = set && (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK);
    bool gap_was_ours = !left_open_by_choice;
    int error;

    if (!our_handler) {
        return libc()->pthread_sigmask(how, set, previous);
    }
    if (is_change && bits_of(set) & (SHARED | BLANKET)) {
        error = replace_mask(how, bits_of(set), previous);
    } else {
        if (is_change && how == SIG_SETMASK) {
            pause_timers(false);
        }
        error = libc()->pthread_sigmask(how, set, previous);
    }
    if (error == 0 && previous && gap_was_ours && shared_signal_is_blanket(previous)) {
        sigaddset(previous, SAMPLER_SIGNAL);
    }
    return error;
}

static bool follow_mask(void)
{
    bool is_blocked = as_applied(as_shown(real_mask())) & SHARED;

    pause_timers(is_blocked);
    system_change_signal_mask(is_blocked ? SIG_BLOCK : SIG_UNBLOCK, SHARED);
    return is_blocked;
}

/* Go starts its threads with every signal blocked, and opens them by a bare system call. */
void shared_signal_adopt_mask(void)
{
    if (our_handler && follow_mask() && is_blanket(real_mask())) {
        cpu_timer_probe(&current_thread->sample_timer);
    }
}

static void put_handler_in_place(void)
{
    struct sigaction ours = {.sa_sigaction = our_handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    ours.sa_flags |=
        is_handler(&programs_action) ? programs_action.sa_flags & SA_RESTART : SA_RESTART;
    /* Unlike sigfillset, this also holds back thread cancellation. */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    libc()->sigaction(SAMPLER_SIGNAL, &ours, NULL);
}

static struct sigaction action_as_shown(void)
{
    struct sigaction real;

    libc()->sigaction(SAMPLER_SIGNAL, NULL, &real);
    return our_handler && real.sa_sigaction == our_handler ? programs_action : real;
}

void shared_signal_install(void (*handler)(int, siginfo_t *, void *))
{
    programs_action = action_as_shown();
    our_handler = handler;
    put_handler_in_place();
}

bool shared_signal_is_ours_alone(void)
{
    return our_handler && !is_handler(&programs_action) && is_measured_process();
}

bool shared_signal_is_ours(const siginfo_t *information)
{
    return cpu_timer_purpose(information) != TIMER_NOT_OURS || sample_ring_sent(information);
}

bool shared_signal_is_installed(void)
{
    return our_handler != NULL;
}

void shared_signal_exchange_action(const struct sigaction *action, struct sigaction *previous)
{
    struct sigaction before = action_as_shown();

    if (action && is_measured_process()) {
        programs_action = *action;
        is_gos_action = go_runtime_owns(action);
        put_handler_in_place();
        if (is_blanket(real_mask())) {
            follow_mask();
        }
    } else if (action) {
        libc()->sigaction(SAMPLER_SIGNAL, action, NULL);
    }
    if (previous) {
        *previous = before;
    }
}

static void send_again(siginfo_t *information)
{
    if (information->si_code == SI_TKILL) {
        syscall(SYS_rt_tgsigqueueinfo, getpid(), system_thread_id(), SAMPLER_SIGNAL, information);
    } else {
        /* Only its own id lets a thread keep the sender's name. The whole process still gets it. */
        syscall(SYS_rt_sigqueueinfo, system_thread_id(), SAMPLER_SIGNAL, information);
    }
}

/* The kernel merges a signal into one that is pending, and a sample would then swallow it. */
static void drop_pending_samples(void)
{
    const signal_mask shared = SHARED;
    siginfo_t programs = {0};
    siginfo_t taken;

    while (syscall(SYS_rt_sigtimedwait, &shared, &taken, &(struct timespec){0}, sizeof shared) >
           0) {
        if (!shared_signal_is_ours(&taken)) {
            programs = taken;
        }
    }
    if (programs.si_signo != 0) {
        send_again(&programs);
    }
}

/* Blocks it after all, and sends it again: to wait here, or to find a thread that wants it. */
static void put_back(siginfo_t *information, ucontext_t *context)
{
    int saved_errno = errno;

    pause_timers(true);
    drop_pending_samples();
    sigaddset(&context->uc_sigmask, SAMPLER_SIGNAL);
    send_again(information);
    errno = saved_errno;
}

void shared_signal_pass_on(const struct delivery *delivery)
{
    struct sigaction action = programs_action;
    signal_mask interrupted = bits_of(&delivery->context->uc_sigmask);

    if (as_shown(interrupted) != interrupted) {
        put_back(delivery->information, delivery->context);
        return;
    }
    shared_signal_note_taken();
    if (!is_handler(&action)) {
        return;
    }
    if (action.sa_flags & (int)SA_RESETHAND) {
        programs_action.sa_handler = SIG_DFL;
    }
    /* Go takes our stack for its own, and blocks everything in its handlers as we do. */
    if (is_gos_action) {
        action.sa_sigaction(SAMPLER_SIGNAL, delivery->information, delivery->context);
    } else {
        signal_stack_deliver(delivery, action.sa_sigaction, action.sa_flags,
                             bits_of(&action.sa_mask));
    }
}

void shared_signal_note_taken(void)
{
    sending = NOT_SENT;
}

int shared_signal_send(pthread_t thread)
{
    _Atomic enum sending *its = thread_variable_of(thread, &sending);
    enum sending expected = BEING_SENT;

    if (!is_handler(&programs_action)) {
        return libc()->pthread_kill(thread, SAMPLER_SIGNAL);
    }
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    *its = BEING_SENT;
    int error = libc()->pthread_kill(thread, SAMPLER_SIGNAL);
    atomic_compare_exchange_strong(its, &expected, error == 0 ? SENT : NOT_SENT);
    system_change_signal_mask(SIG_SETMASK, mask);
    return error;
}

void shared_signal_make_up_for_merging(siginfo_t *information, ucontext_t *context)
{
    /* Go sends its own by a bare system call, and takes any number of needless ones. */
    if (is_gos_action) {
        programs_action.sa_sigaction(SAMPLER_SIGNAL, information, context);
        return;
    }
    if (sending == NOT_SENT) {
        return;
    }
    int saved_errno = errno;
    uint64_t deadline_ns = system_clock_ns(CLOCK_MONOTONIC) + SENDER_PATIENCE_NS;
    while (sending == BEING_SENT && system_clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
        sched_yield();
    }
    /* If the program's signal is still pending after all, this one merges with it. */
    if (sending == SENT) {
        syscall(SYS_tgkill, getpid(), system_thread_id(), SAMPLER_SIGNAL);
    }
    errno = saved_errno;
}
