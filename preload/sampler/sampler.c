#include "preload/sampler/sampler.h"

#include "preload/output/ending.h"
#include "preload/output/outputs.h"
#include "preload/sampler/samples.h"
#include "preload/sampler/shared_signal.h"
#include "preload/sampler/signal_stack.h"
#include "preload/sampler/unseen_threads.h"
#include "preload/state/module_records.h"
#include "preload/state/notes.h"
#include "preload/state/running_flag.h"
#include "preload/state/settings.h"
#include "preload/support/clock.h"
#include "preload/support/valgrind.h"
#include "preload/thread/overhead.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Longer than a sample can be late for the kernel's tick. */
    LONG_PAUSE_NS = 20 * 1000 * 1000,
    /* The ring's first period repeats while the thread is in the kernel, so it has a floor. */
    FIRST_PERIOD_MAX_DIVISOR = 32,
};

/* 2^32 over the golden ratio. Steps of it spread the threads' first samples evenly. */
#define PHASE_STEP 0x9e3779b9U

/* Of the time in user mode, and of one second. */
#define NOTABLE_SYSTEM_SHARE 0.1

#define WITHOUT_RING "samples can miss brief work, and page faults by function are n/a: "

struct answer {
    struct interruption interruption;
    bool takes_samples;
    bool rotates;
};

static uint64_t period_ns;
/* A rate that the user has set is kept. */
static bool may_slow;
static void (*adopt_thread)(ucontext_t *);
static atomic_bool stopped;
static _Atomic uint32_t phase;

static void explain_gaps(struct thread_state *thread, uint64_t cpu_ns)
{
    bool follows_long_pause = thread->sample_timer.was_paused &&
                              cpu_ns >= thread->sampling.charged.cpu_ns + period_ns + LONG_PAUSE_NS;

    if (thread->sampling.ring.was_lost) {
        NOTE_ONCE(WITHOUT_RING "the program closed a descriptor of profshim's");
    }
    if (follows_long_pause || thread->sampling.ring.has_overflowed) {
        NOTE_ONCE("some CPU time is in no function: samples use SIGURG, which the program blocked");
    }
}

static void answer_signal(void *argument)
{
    const struct answer *answer = argument;
    struct thread_state *thread = answer->interruption.thread;
    struct thread_totals now;

    thread_read_totals(thread, &now);
    if (answer->takes_samples) {
        bool held = recording_hold();
        explain_gaps(thread, now.cpu_ns);
        samples_take(&answer->interruption, &now);
        thread_store_totals(thread, &now);
        recording_heartbeat();
        module_records_check_now_and_then();
        outputs_require_report_by_cpu();
        unseen_threads_watch();
        samples_take_own(thread);
        sample_ring_adjust(&thread->sampling.ring, may_slow);
        recording_let_go(held);
    }
    if (answer->rotates) {
        rotation_advance(&thread->rotation, &thread->counters);
    }
    overhead_discount_since(thread, now.events);
}

/* With signals blocked. */
static void answer_aside(struct answer answer)
{
    struct thread_state *thread = answer.interruption.thread;
    int saved_errno = errno;

    answer.interruption.period_ns = period_ns;
    thread_call_on_own_stack(thread, answer_signal, &answer);
    errno = saved_errno;
}

COLD void sampler_catch_up(struct thread_state *thread)
{
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    struct answer answer = {
        .interruption = {.thread = thread, .timer_periods = thread->sampling.timer_periods_due},
        .takes_samples = thread->sample_due & TIMER_SAMPLE,
        .rotates = thread->sample_due & TIMER_ROTATION,
    };

    thread->sample_due = 0;
    thread->sampling.timer_periods_due = 0;
    if (!stopped) {
        answer_aside(answer);
    }
    system_change_signal_mask(SIG_SETMASK, mask);
}

bool sampler_absorbs(const siginfo_t *information)
{
    return ending_give_way() || shared_signal_is_ours(information);
}

/* Any signal may stand for the ring's too, since the kernel merges those that are pending. */
static void serve(struct thread_state *thread, const siginfo_t *information, ucontext_t *context)
{
    enum timer_purpose purpose = cpu_timer_purpose(information);
    struct answer answer = {
        .interruption = {.thread = thread, .context = context},
        .rotates = purpose == TIMER_ROTATION,
    };

    thread->rotation.timer.has_fired |= answer.rotates;
    if (purpose == TIMER_SAMPLE) {
        thread->sample_timer.has_fired = true;
        answer.interruption.timer_periods =
            shared_signal_resume_if_open(context) ? 0 : 1 + (uint64_t)information->si_overrun;
    }
    answer.takes_samples = samples_are_due(&answer.interruption);
    if (!answer.takes_samples && !answer.rotates) {
        return;
    }
    if (thread->busy &&
        !thread_has_jumped_out(thread, machine_interrupted_registers(context).sp - 1)) {
        thread->sample_due |=
            (answer.takes_samples ? TIMER_SAMPLE : 0) | (answer.rotates ? TIMER_ROTATION : 0);
        thread->sampling.timer_periods_due += answer.interruption.timer_periods;
    } else {
        answer_aside(answer);
    }
}

static void on_signal(int number, siginfo_t *information, void *context)
{
    if (!sampler_absorbs(information)) {
        shared_signal_pass_on(&(struct delivery){number, information, context, MACHINE_FRAME()});
        return;
    }
    if (current_thread && !stopped) {
        serve(current_thread, information, context);
    } else if (session_running && cpu_timer_purpose(information) == TIMER_INVITATION) {
        adopt_thread(context);
    }
    shared_signal_make_up_for_merging(information, context);
}

void sampler_start(unsigned hz, bool rotates, void (*adopt)(ucontext_t *))
{
    adopt_thread = adopt;
    period_ns = hz > 0 ? NS_PER_SECOND / hz : 0;
    may_slow = !settings_text(SETTING_SAMPLE_HZ);
    phase = index_hash((struct index_key){clock_ticks(), 0});
    cpu_timer_start();
    unseen_threads_start();
    if (hz > 0 || rotates) {
        shared_signal_install(on_signal);
    }
}

/* A pause that lasts to the thread's end is followed by no sample. */
static void explain_last_pause(struct thread_state *thread)
{
    if (thread && period_ns != 0) {
        explain_gaps(thread, system_clock_ns(thread->counters.thread.cpu_clock));
    }
}

/* The thread may be ending inside a signal handler that has kept its samples waiting. */
static void take_last_samples(struct thread_state *thread)
{
    if (thread && !thread->busy && !stopped && sample_ring_has_samples(&thread->sampling.ring)) {
        answer_aside((struct answer){.interruption = {.thread = thread, .is_last = true},
                                     .takes_samples = true});
    }
}

static void explain_system_time(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    double system_s = (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec / 1e6;
    if (system_s > NOTABLE_SYSTEM_SHARE * (1 + (double)usage.ru_utime.tv_sec)) {
        note_add("%.2f s in the kernel is in no function: on this version of Linux, sampling it "
                 "would cut sleeps short",
                 system_s);
    }
}

void sampler_stop(void)
{
    if (period_ns != 0 && !cpu_timer_sees_kernel()) {
        explain_system_time();
    }
    take_last_samples(current_thread);
    stopped = true;
    explain_last_pause(current_thread);
}

void sampler_park_thread(struct thread_state *thread)
{
    shared_signal_install(on_signal);
    explain_last_pause(thread);
    /* It has the signal blocked, and would take ours for one of the program's. */
    if (!thread->sample_timer.is_paused) {
        syscall(SYS_tgkill, getpid(), thread->counters.thread.id, SAMPLER_SIGNAL);
    }
}

static void open_ring(struct thread_state *thread, uint32_t own_phase)
{
    uint64_t first_period_ns = thread->sampling.first_period_ns;
    uint64_t floor_ns = period_ns / FIRST_PERIOD_MAX_DIVISOR;
    /* Valgrind runs a translation of the program, and delivers signals when it sees fit. */
    const char *failure =
        valgrind_is_running()
            ? "Valgrind runs the program"
            : sample_ring_open(&thread->sampling.ring, period_ns,
                               first_period_ns > floor_ns ? first_period_ns : floor_ns, own_phase);

    if (failure) {
        NOTE_ONCE(WITHOUT_RING "%s", failure);
    }
}

void sampler_prepare_thread(struct thread_state *thread, ucontext_t *context)
{
    thread->sample_due = 0;
    thread->sample_timer.exists = false;
    thread->sampling = (struct sampling){0};
    if (shared_signal_is_installed()) {
        signal_stack_install(thread, context);
    }
    if (period_ns == 0) {
        return;
    }
    uint32_t own_phase = atomic_fetch_add(&phase, PHASE_STEP);
    thread->sampling.first_period_ns = 1 + (period_ns * own_phase >> 32);
    open_ring(thread, own_phase);
    if (!cpu_timer_make(&thread->sample_timer, TIMER_SAMPLE)) {
        NOTE_ONCE("some CPU time is not sampled: no timer could be made; raise `ulimit -i`");
    }
}

void sampler_start_thread(struct thread_state *thread, const struct thread_totals *now)
{
    struct sampling *sampling = &thread->sampling;

    sampling->charged = *now;
    sampling->at_last_signal = *now;
    sampling->timed_ns = now->cpu_ns;
    if (cpu_timer_sees_kernel() || !sampling->ring.page) {
        cpu_timer_set(&thread->sample_timer, sampling->first_period_ns, period_ns);
    }
    /* The child of a fork has its parent's mask. */
    if (thread->sample_timer.is_paused) {
        cpu_timer_pause(&thread->rotation.timer);
    } else {
        sample_ring_pause(&sampling->ring, false);
    }
}

void sampler_stop_thread(struct thread_state *thread)
{
    if (thread == current_thread) {
        take_last_samples(thread);
        signal_stack_remove(thread);
    }
    explain_last_pause(thread);
    sample_ring_close(&thread->sampling.ring);
    cpu_timer_delete(&thread->sample_timer);
    cpu_timer_delete(&thread->rotation.timer);
}
