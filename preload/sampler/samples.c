#include "preload/sampler/samples.h"

#include "preload/state/capture.h"
#include "preload/state/notes.h"
#include "preload/support/amounts.h"
#include "preload/support/clock.h"
#include "preload/thread/call_tree.h"
#include "preload/unwind/modules.h"
#include "preload/unwind/rules.h"

#include <string.h>
#include <sys/resource.h>

enum {
    /* A signal that comes later than this after its sample was blocked, and finds another stack. */
    PROMPT_NS = 50 * 1000,
    STRAIGHT_AFTER_NS = 500 * 1000,
    NS_PER_US = 1000,
};

static uintptr_t interrupted_pc(const ucontext_t *context)
{
    return context ? machine_interrupted_registers(context).pc : 0;
}

static struct record_sample *sample_at(struct thread_state *thread, record_ref path)
{
    record_ref sample = capture_is_on() ? call_tree_add_sample(thread, path) : 0;

    return sample ? recording_at(sample) : NULL;
}

/* Without a context, it is the shim's own. */
static struct record_sample *sample_of_context(struct thread_state *thread,
                                               const ucontext_t *context)
{
    struct walk *walk = &thread->walk;

    if (!context || !capture_is_on()) {
        return sample_at(thread, 0);
    }
    walk_from_registers(walk, machine_interrupted_registers(context), thread->stack,
                        modules_epoch());
    if (walk->gave_up) {
        NOTE_ONCE("stacks deeper than %d frames lose their outer functions, whose total CPU times "
                  "are thus too low",
                  WALK_MAX_STEPS);
    }
    record_ref path = call_tree_add_walk(thread, true);
    return path ? sample_at(thread, path) : NULL;
}

/* The stack has changed since, so the callers are unknown. */
static struct record_sample *sample_of_instruction(struct thread_state *thread, uintptr_t pc)
{
    struct frame_rule rule;

    if (!capture_is_on() || !rules_find(pc, modules_epoch(), true, &rule)) {
        return NULL;
    }
    const struct walk_frame frames[] = {{.pc = pc, .module = rule.module}, {.is_gap = true}};
    record_ref path = call_tree_add_path(thread, frames, 2);
    return path ? sample_at(thread, path) : NULL;
}

static bool counts_faults(const struct thread_state *thread, uint32_t slot)
{
    return usage_is_faults(thread->counters.plan->usage_of_slot[slot]);
}

static bool counts_time(const struct thread_state *thread, uint32_t slot)
{
    return thread->counters.plan->usage_of_slot[slot] == USAGE_CPU_NS;
}

/* `share` is its part of the events since the last sample of time. */
static void charge_time(struct thread_state *thread, struct record_sample *sample, uint64_t ns,
                        double share, const struct thread_totals *now)
{
    if (!sample) {
        return;
    }
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        /* Our own cost is taken from the counts, which can leave less than 0. */
        int64_t count = (int64_t)(now->events[slot] - thread->sampling.charged.events[slot]);
        if (counts_time(thread, slot)) {
            sample->events[slot] += ns;
        } else if (!counts_faults(thread, slot)) {
            sample->events[slot] += (uint64_t)(int64_t)(share * (double)count);
        } else if (!thread->sampling.ring.page) {
            sample->events[slot] = SAMPLE_EVENT_UNPLACED;
        }
    }
    sample->cpu_ns += ns;
    sample->samples++;
    host_history_add(thread_history(thread),
                     (struct host_activity){.kind = HOST_SAMPLE,
                                            .subject = recording_ref_of(sample),
                                            .start_ticks = clock_ticks(),
                                            .weight_ns = ns});
}

static double share_of(const struct thread_state *thread, uint64_t ns,
                       const struct thread_totals *now)
{
    uint64_t elapsed_ns = now->cpu_ns - thread->sampling.charged.cpu_ns;

    return ns < elapsed_ns ? (double)ns / (double)elapsed_ns : 1;
}

static void start_afresh(struct thread_state *thread, const struct thread_totals *now)
{
    thread->sampling.charged.cpu_ns = now->cpu_ns;
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        if (!counts_faults(thread, slot)) {
            thread->sampling.charged.events[slot] = now->events[slot];
        }
    }
    thread->sample_timer.was_paused = thread->sample_timer.is_paused;
}

/* The ring counts our own faults too, so it gets no more than the program is known to have had. */
static void charge_faults(struct thread_state *thread, struct record_sample *sample, uint32_t slot,
                          uint64_t faults, const struct thread_totals *now)
{
    uint64_t *charged = &thread->sampling.charged.events[slot];
    /* The first sample also stands for faults that are yet to come, but few are major ones. */
    bool is_major = thread->counters.plan->usage_of_slot[slot] == USAGE_MAJOR_FAULTS;
    uint64_t lead = is_major ? 0 : SHORTEST_FAULT_PERIOD - 1;

    faults = lesser(faults, excess(now->events[slot] + lead, *charged));
    *charged += faults;
    if (sample && sample->events[slot] != SAMPLE_EVENT_UNPLACED) {
        sample->events[slot] += faults;
    }
}

static bool has_faulted(const struct sampling *sampling, uintptr_t pc)
{
    bool is_known = false;

    for (int i = 0; i < FAULTING_PCS; i++) {
        is_known |= sampling->faulting_pcs[i] == pc;
    }
    return is_known;
}

static bool may_be_at_fault(const struct sampling *sampling, const ucontext_t *context)
{
    return machine_is_at_fault(context) || has_faulted(sampling, interrupted_pc(context));
}

static void take_fault(struct thread_state *thread, const ucontext_t *context,
                       const struct ring_sample *fault, const struct thread_totals *now)
{
    struct sampling *sampling = &thread->sampling;
    struct record_sample *sample = NULL;

    if (!has_faulted(sampling, fault->pc)) {
        sampling->faulting_pcs[sampling->faulting_pc_count++ % FAULTING_PCS] = fault->pc;
    }
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        if (!counts_faults(thread, slot)) {
            continue;
        }
        if (!sample) {
            sample = fault->pc == interrupted_pc(context)
                         ? sample_of_context(thread, context)
                         : sample_of_instruction(thread, fault->pc);
        }
        charge_faults(thread, sample, slot, fault->weight, now);
    }
}

/* Returns whether the signal had been blocked for a while. */
static bool take_from_ring(const struct interruption *interruption, const struct thread_totals *now)
{
    struct thread_state *thread = interruption->thread;
    struct sample_ring *ring = &thread->sampling.ring;
    const ucontext_t *context = interruption->context;
    uint64_t prompt_from_ns = system_clock_ns(CLOCK_MONOTONIC) - PROMPT_NS;
    bool is_own = !context && !interruption->is_last;
    bool has_time = false;
    bool was_blocked = false;
    struct ring_sample taken;

    /* Later ones are of our own work. */
    for (uint64_t end = ring->page->data_head;
         ring->page->data_tail < end && sample_ring_take(ring, &taken);) {
        bool is_prompt = is_own || taken.pc == interrupted_pc(context) ||
                         (context && taken.time_ns >= prompt_from_ns);
        if (taken.is_fault && !is_own) {
            take_fault(thread, context, &taken, now);
        } else if (!taken.is_fault && taken.weight > 0) {
            bool is_only = is_prompt && !has_time && !thread->sample_timer.was_paused;
            charge_time(thread,
                        is_prompt ? sample_of_context(thread, context)
                                  : sample_of_instruction(thread, taken.pc),
                        taken.weight, is_only ? 1 : share_of(thread, taken.weight, now), now);
            has_time = true;
        }
        was_blocked |= !is_prompt;
    }
    if (has_time) {
        start_afresh(thread, now);
    }
    return was_blocked;
}

/*
 * A signal that was blocked also arrives after a system call, and an instruction that has faulted
 * also runs without. So the kernel's own tallies must bear the sample out.
 */
static uint64_t claim_system_time(struct sampling *sampling, bool is_at_call, uint64_t ns,
                                  uint64_t allowance_ns)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    uint64_t system_ns = (uint64_t)usage.ru_stime.tv_sec * NS_PER_SECOND +
                         (uint64_t)usage.ru_stime.tv_usec * NS_PER_US;
    long faults = usage.ru_minflt + usage.ru_majflt;
    bool is_borne_out = system_ns > 0 && (is_at_call || faults != sampling->faults_at_last_claim);

    ns = is_borne_out ? lesser(ns, excess(system_ns + allowance_ns, sampling->system_ns)) : 0;
    sampling->system_ns += ns;
    sampling->faults_at_last_claim = faults;
    return ns;
}

/* With fewer, the ring would have sampled them if they had been in user mode. */
static void charge_faults_in_call(struct thread_state *thread, struct record_sample *sample,
                                  const struct thread_totals *now)
{
    const struct sampling *sampling = &thread->sampling;

    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        uint64_t faults = now->events[slot] - sampling->at_last_signal.events[slot];
        if (counts_faults(thread, slot) && faults > 2 * sampling->ring.faults.period) {
            charge_faults(thread, sample, slot, faults, now);
        }
    }
}

static void take_from_timer(const struct interruption *interruption,
                            const struct thread_totals *now)
{
    struct thread_state *thread = interruption->thread;
    struct sampling *sampling = &thread->sampling;
    const ucontext_t *context = interruption->context;
    uint64_t usual_ns = interruption->period_ns + cpu_timer_tick_ns();
    uint64_t ns = interruption->timer_periods * interruption->period_ns;
    bool is_long = ns > usual_ns;
    /* In our own work, samples_are_due has seen to that. */
    bool is_at_call = !context || machine_is_at_system_call(context);
    bool is_in_kernel = is_at_call || may_be_at_fault(sampling, context);

    if (is_in_kernel) {
        ns = sampling->ring.page || is_long ? claim_system_time(sampling, is_at_call, ns, usual_ns)
                                            : ns;
    } else if (sampling->ring.page || is_long) {
        return;
    }
    /* A thread that wakes in step with the tick is hit by more ticks than it has time for. */
    ns = lesser(ns, excess(now->cpu_ns + usual_ns, sampling->timed_ns));
    sampling->timed_ns += ns;
    if (ns == 0) {
        return;
    }
    struct record_sample *sample = sample_of_context(thread, context);
    if (sample && is_in_kernel) {
        call_tree_sample_tail(sample)->system_ns += ns;
    }
    if (!sampling->ring.page) {
        /* Samples come at ticks, so one may follow the last by more than its period. */
        charge_time(thread, sample, ns, share_of(thread, ns + cpu_timer_tick_ns(), now), now);
        start_afresh(thread, now);
        return;
    }
    charge_time(thread, sample, ns, 0, now);
    if (context && is_at_call && is_long) {
        charge_faults_in_call(thread, sample, now);
    }
}

bool samples_are_due(const struct interruption *interruption)
{
    const struct sampling *sampling = &interruption->thread->sampling;
    const ucontext_t *context = interruption->context;

    return sample_ring_has_samples(&sampling->ring) ||
           (interruption->timer_periods > 0 &&
            (!sampling->ring.page || machine_is_at_system_call(context) ||
             may_be_at_fault(sampling, context)));
}

void samples_take(const struct interruption *interruption, const struct thread_totals *now)
{
    struct thread_state *thread = interruption->thread;
    struct sampling *sampling = &thread->sampling;

    if (sample_ring_has_samples(&sampling->ring) && take_from_ring(interruption, now)) {
        sampling->unblocked_at_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    }
    /* The timer's signal has then waited too, and comes straight after. */
    if (interruption->timer_periods > 0 &&
        now->cpu_ns >= sampling->unblocked_at_ns + STRAIGHT_AFTER_NS) {
        take_from_timer(interruption, now);
    }
    memcpy(sampling->at_last_signal.events, now->events, recording_event_bytes());
}

void samples_take_own(struct thread_state *thread)
{
    struct ring_sample taken;

    while (sample_ring_take(&thread->sampling.ring, &taken)) {
        if (!taken.is_fault && taken.weight > 0) {
            charge_time(thread, sample_at(thread, 0), taken.weight, 0, &thread->sampling.charged);
        }
    }
}
