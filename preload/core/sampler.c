#include "preload/core/sampler.h"

#include "preload/core/call_tree.h"
#include "preload/core/capture.h"
#include "preload/core/ending.h"
#include "preload/core/notes.h"
#include "preload/core/outputs.h"
#include "preload/core/shared_signal.h"
#include "preload/unwind/modules.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Irregular recursion makes new paths for ever. Past this size, samples keep a few frames. */
    ROOMY_RECORDING_BYTES = 64 << 20,
    SHORT_PATH_FRAMES = 4,
    /* Longer than a sample can be late for the kernel's tick. */
    LONG_PAUSE_NS = 20 * 1000 * 1000,
};

struct interruption {
    struct thread_state *thread;
    /* NULL when it was the shim that was running. */
    const ucontext_t *context;
    int due;
};

static uint64_t period_ns;
static atomic_bool stopped;

static record_ref interrupted_path(struct thread_state *thread, const ucontext_t *context)
{
    struct walk *walk = &thread->walk;

    walk_from_registers(walk, machine_interrupted_registers(context), thread->stack,
                        modules_epoch());
    if (walk->gave_up) {
        NOTE_ONCE("stacks deeper than %d frames lose their outer functions, whose total CPU times "
                  "are thus too low",
                  WALK_MAX_STEPS);
    }
    if (recording_bytes_besides_history() > ROOMY_RECORDING_BYTES &&
        walk->frame_count > SHORT_PATH_FRAMES) {
        NOTE_ONCE("too many distinct call paths: later samples keep their innermost %d frames, so "
                  "total CPU times are too low; lower PROFSHIM_SAMPLE_HZ",
                  SHORT_PATH_FRAMES);
        walk->frame_count = SHORT_PATH_FRAMES;
    }
    return call_tree_add_path(thread, walk->frames, walk->frame_count);
}

static void charge(struct record_sample *sample, const struct thread_totals *from,
                   const struct thread_totals *to)
{
    sample->cpu_ns += to->cpu_ns - from->cpu_ns;
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        sample->events[slot] += to->events[slot] - from->events[slot];
    }
    sample->samples++;
}

static record_ref find_sample(struct thread_state *thread, const ucontext_t *context)
{
    record_ref path = context ? interrupted_path(thread, context) : 0;

    return path || !context ? call_tree_add_sample(thread, path) : 0;
}

/* Page faults since the last sample are all the program's, so they wait for a sample of its own. */
static void carry_faults_over(const struct thread_state *thread, struct thread_totals *reached)
{
    for (slot_mask slots = thread->counters.plan->fault_slots; slots != 0; slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);
        reached->events[slot] = thread->last_sample.events[slot];
    }
}

/* What ran while the signal was blocked is unknown, and must not go to whatever runs next. */
static bool follows_long_pause(const struct thread_state *thread, uint64_t cpu_ns)
{
    if (!thread->sample_timer.was_paused ||
        cpu_ns < thread->last_sample.cpu_ns + period_ns + LONG_PAUSE_NS) {
        return false;
    }
    NOTE_ONCE("some CPU time is in no function: samples use SIGURG, which the program blocked");
    return true;
}

static void take_sample(struct thread_state *thread, const ucontext_t *context,
                        const struct thread_totals *now)
{
    struct thread_totals reached = *now;
    bool held = recording_hold();
    bool is_charged = capture_is_on() && !follows_long_pause(thread, now->cpu_ns);
    record_ref sample = is_charged ? find_sample(thread, context) : 0;

    if (sample && !context) {
        carry_faults_over(thread, &reached);
    }
    if (sample) {
        charge(recording_at(sample), &thread->last_sample, &reached);
    }
    thread->sample_timer.was_paused = thread->sample_timer.is_paused;
    thread->last_sample = reached;
    thread_store_totals(thread, now);
    recording_heartbeat();
    outputs_earn_report_by_cpu();
    recording_let_go(held);
}

static void answer_timers(void *argument)
{
    const struct interruption *interruption = argument;
    struct thread_state *thread = interruption->thread;
    struct thread_totals now;

    thread_read_totals(thread, &now);
    if (interruption->due & TIMER_SAMPLE) {
        take_sample(thread, interruption->context, &now);
    }
    if (interruption->due & TIMER_ROTATION) {
        rotation_advance(&thread->rotation, &thread->counters);
    }
    thread_discount_since(thread, now.events);
}

void sampler_catch_up(struct thread_state *thread)
{
    int due = __atomic_exchange_n(&thread->sample_due, 0, __ATOMIC_RELAXED);

    if (!stopped) {
        answer_timers(&(struct interruption){.thread = thread, .due = due});
    }
}

bool sampler_absorbs(const siginfo_t *information)
{
    return ending_give_way() || cpu_timer_purpose(information) != TIMER_NOT_OURS;
}

static void on_signal(int number, siginfo_t *information, void *context)
{
    struct thread_state *thread = current_thread;
    int due = (int)cpu_timer_purpose(information);

    (void)number;
    if (!sampler_absorbs(information)) {
        shared_signal_pass_on(information, context);
        return;
    }
    if (!thread || stopped) {
        return;
    }
    struct cpu_timer *timer = due == TIMER_SAMPLE ? &thread->sample_timer : &thread->rotation.timer;
    timer->has_fired = true;
    if (thread->busy) {
        thread->sample_due |= due;
        return;
    }
    int saved_errno = errno;
    /* The program's stack may have little left. */
    machine_call_on_stack(answer_timers, &(struct interruption){thread, context, due},
                          thread->sampler_stack + sizeof thread->sampler_stack);
    errno = saved_errno;
}

void sampler_start(unsigned hz, bool rotates)
{
    period_ns = hz > 0 ? NS_PER_SECOND / hz : 0;
    if (hz > 0 || rotates) {
        shared_signal_install(on_signal);
    }
}

/* A pause that lasts to the thread's end is followed by no sample. */
static void explain_last_pause(const struct thread_state *thread)
{
    if (thread && period_ns != 0) {
        follows_long_pause(thread, system_clock_ns(thread->counters.thread.cpu_clock));
    }
}

void sampler_stop(void)
{
    stopped = true;
    explain_last_pause(current_thread);
}

void sampler_park_thread(const struct thread_state *thread)
{
    shared_signal_install(on_signal);
    explain_last_pause(thread);
    /* It has the signal blocked, and would take ours for one of the program's. */
    if (!thread->sample_timer.is_paused) {
        syscall(SYS_tgkill, getpid(), thread->counters.thread.id, SAMPLER_SIGNAL);
    }
}

void sampler_start_thread(struct thread_state *thread)
{
    thread->sample_due = 0;
    thread->sample_timer.exists = false;
    if (period_ns != 0 && !cpu_timer_make(&thread->sample_timer, TIMER_SAMPLE)) {
        NOTE_ONCE("some threads are not sampled: no timer could be made; raise `ulimit -i`");
    }
    cpu_timer_set(&thread->sample_timer, period_ns);
    /* The child of a fork has its parent's mask. */
    if (thread->sample_timer.is_paused) {
        cpu_timer_pause(&thread->rotation.timer);
    }
}

void sampler_stop_thread(struct thread_state *thread)
{
    explain_last_pause(thread);
    cpu_timer_delete(&thread->sample_timer);
    cpu_timer_delete(&thread->rotation.timer);
}
