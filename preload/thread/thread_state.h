/* Everything that one thread measures with. Only that thread, and its sampler, write to it. */
#ifndef PRELOAD_THREAD_THREAD_STATE_H
#define PRELOAD_THREAD_THREAD_STATE_H

#include "preload/gpu/host_history.h"
#include "preload/output/trace_file.h"
#include "preload/state/recording.h"
#include "preload/state/runtime.h"
#include "preload/support/system.h"
#include "preload/thread/call_stacks.h"
#include "preload/thread/rotation.h"
#include "preload/thread/sample_ring.h"
#include "preload/thread/thread_times.h"
#include "preload/unwind/memo.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum {
    MAX_OPEN_REGIONS = 126,
    /* With main, and an API call of each runtime. */
    MAX_OPEN_CALLS = MAX_OPEN_REGIONS + 16,
    SAMPLER_STACK_BYTES = 64 << 10,
    FAULTING_PCS = 32,
    EARLY_HISTORY_CAPACITY = 64,
};

struct open_api_call {
    const struct runtime *runtime;
    /* Where on the stack a wrapper opened it, or NULL. */
    const void *frame;
    /* The thread's claimed ticks when it began. */
    uint64_t claimed_before;
    /* The thread's api_level when it began. */
    uint32_t outer_level;
    bool is_scope;
};

struct open_call {
    /* NULL when the recording had no room for it. */
    struct record_call *record;
    /* The innermost region that is open, this call included. */
    record_ref region;
    uint16_t kind;
    /* Capture was on when it began. */
    bool captured;
    union {
        /* For a region: what ends it. */
        uint64_t token;
        struct open_api_call api;
    };
    uint64_t start_ticks;
    uint64_t start_events[RECORDING_MAX_EVENTS];
};

struct thread_totals {
    uint64_t cpu_ns;
    uint64_t events[RECORDING_MAX_EVENTS];
};

struct sampling {
    struct sample_ring ring;
    uint64_t first_period_ns;
    /* The totals up to which events have been shared out. Page faults have their own pace. */
    struct thread_totals charged;
    struct thread_totals at_last_signal;
    /* What the CPU timer's samples have claimed of the thread's CPU time, and of its system time.
     */
    uint64_t timed_ns;
    uint64_t system_ns;
    uint64_t timer_periods_due;
    /* Its CPU time when a signal last turned out to have been blocked. */
    uint64_t unblocked_at_ns;
    /* The latest instructions to fault. A tick that finds one of them was in the kernel. */
    uintptr_t faulting_pcs[FAULTING_PCS];
    unsigned faulting_pc_count;
    long faults_at_last_claim;
};

/* For recorder/blocking.c. Zeroed has not been read yet. */
struct sleep_clock {
    /* The latest reading. */
    uint64_t ticks;
    uint64_t cpu_ns;
    long sleeps;
    uint32_t switches;
    double ns_per_tick;
    uint64_t stale_at_ticks;
    /* Sleep that the readings have shown, and that no call has yet. */
    uint64_t asleep_ns;
    /* The brief calls since one was last measured, and how many go before the next. */
    uint64_t brief_calls;
    uint64_t brief_ns;
    uint64_t calls_to_skip;
    /* The length of those since the latest reading. */
    uint64_t skipped_ns;
};

struct thread_state {
    /*
     * While the thread is in our bookkeeping, which neither a sample nor a call may enter: the
     * frame of the function that does it, and that frame's return address. Otherwise NULL.
     */
    const uintptr_t *volatile busy;
    uintptr_t busy_return_address;
    /* What has fallen due meanwhile, as bits of timer_purpose. */
    volatile sig_atomic_t sample_due;
    /* The one member that other threads set. */
    atomic_bool regions_ended_elsewhere;

    uint32_t open_count;
    /* The number of open calls up to and including the innermost API call; 0 if there is none. */
    uint32_t api_level;
    /* The call being opened is no reason for a report. Its caller holds the recording. */
    bool is_in_incidental_call;
    /* Regions that were begun but are not among the open calls. */
    uint32_t unrecorded_regions;
    /* NULL until the thread uses a GPU. Write to it only while busy, or in the sampler. */
    struct host_history *history;
    /* Its latest samples and sleeps until then, since a GPU may be waiting for its first call. */
    struct host_history early_history;
    struct call_stacks calls;

    /* Finds this thread's frame, call and sample records. */
    struct index records;
    struct stack_bounds stack;

    /* Events that our own slow work caused, which are left out of every count. */
    _Atomic uint64_t own_events[RECORDING_MAX_EVENTS];
    /* The hardware events when a call last began or ended. No later count is made lower. */
    uint64_t events_at_last_call[RECORDING_MAX_EVENTS];
    /* The check of the latest reading whose cost was taken from them. */
    enum reading_check last_discounted_check;
    /* Its calls are ours, made to measure their cost. Their record is never published. */
    bool is_rehearsing;
    struct record_call *rehearsed_call;
    struct record_thread *record;
    /* What to take from a reading to get the record's totals. */
    struct thread_totals origin;
    uint64_t origin_ticks;
    /* Up to which the record has them. */
    struct thread_times times;
    struct sleep_clock sleep_clock;
    struct sampling sampling;
    /* The lowest address of our alternate signal stack, or NULL. */
    char *signal_stack;
    struct cpu_timer sample_timer;
    struct rotation rotation;

    struct trace_stream trace;

    /* As in its counters, but other threads may read it without the lock. */
    _Atomic pid_t id;
    bool in_use;
    /* It made a call after its end, and libc may have no round of destructors left for it. */
    bool may_vanish;
    struct thread_state *next;

    struct open_call open[MAX_OPEN_CALLS];
    struct host_history_entry early_entries[EARLY_HISTORY_CAPACITY];
    struct counter_set counters;
    /* Finds the texts of its symbolic frames, by their hashes. */
    struct index texts;
    struct walk walk;
    struct memo memo;
    char sampler_stack[SAMPLER_STACK_BYTES];
};

/* NULL in a thread that is not being measured. */
extern THREAD_LOCAL struct thread_state *current_thread;

/* There has been an attempt to measure this thread. */
extern THREAD_LOCAL atomic_bool thread_is_seen;
/* Linked by `next`. None is ever removed. */
extern struct thread_state *_Atomic thread_states;

/* What all threads have stored in their records, for telling whether others are running. */
extern _Atomic uint64_t thread_measured_cpu_ns;

/* Where another thread has a THREAD_LOCAL variable: at the same distance from its descriptor. */
static inline void *thread_variable_of(pthread_t thread, const volatile void *own_variable)
{
    return (void *)((uintptr_t)own_variable - pthread_self() + thread);
}

/* These two take no lock. */
bool thread_has_state(pid_t id);
bool thread_was_seen(pthread_t thread);

/* For a stack that the program sets up for handlers or a coroutine. It may be a bad pointer. */
void thread_note_lent_stack(struct thread_state *thread, const stack_t *stack);

/* Its later calls and samples get records of their own. */
void thread_forget_records(struct thread_state *thread);

void thread_report_broken(const struct counter_set *counters);

/*
 * One value for each of the recording's event slots. Keeps errno. It is inline because each return
 * that follows a system call is mispredicted.
 */
static inline __attribute__((always_inline)) void thread_read_events_as(struct thread_state *thread,
                                                                        enum counter_reader reader,
                                                                        uint64_t now_ticks,
                                                                        uint64_t *events)
{
    int saved_errno = errno;

    counter_set_read(&thread->counters, reader, now_ticks, events);
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        events[slot] -= thread->own_events[slot];
    }
    if (thread->counters.broken_slots & ~recording->broken_slots) {
        thread_report_broken(&thread->counters);
    }
    errno = saved_errno;
}

void thread_read_events(struct thread_state *thread, uint64_t *events);

/* For slow work, with signals blocked: the stack that is running may have little left. */
void thread_call_on_own_stack(struct thread_state *thread, void (*action)(void *), void *argument);

static inline struct host_history *thread_history(struct thread_state *thread)
{
    return thread->history ? thread->history : &thread->early_history;
}

static inline struct record_thread_tail *thread_record_tail(const struct thread_state *thread)
{
    return (struct record_thread_tail *)(thread->record->events + recording->event_slots);
}

/* These two may also be called on another thread's state. */
void thread_read_totals(struct thread_state *thread, struct thread_totals *totals);
void thread_store_totals(struct thread_state *thread, const struct thread_totals *totals);

static inline __attribute__((always_inline)) void thread_set_busy(struct thread_state *thread,
                                                                  bool busy)
{
    const uintptr_t *frame = busy ? __builtin_frame_address(0) : NULL;

    if (busy) {
        thread->busy_return_address = frame[1];
    }
    atomic_signal_fence(memory_order_seq_cst);
    thread->busy = frame;
    atomic_signal_fence(memory_order_seq_cst);
}

/*
 * For a thread that is marked busy and runs at this place on the stack. Clears the mark, and
 * returns true, if a signal handler has jumped out of the bookkeeping. Keeps errno.
 */
bool thread_has_jumped_out(struct thread_state *thread, uintptr_t position);

static inline __attribute__((always_inline)) bool thread_is_busy(struct thread_state *thread)
{
    return UNLIKELY(thread->busy) &&
           !thread_has_jumped_out(thread, (uintptr_t)__builtin_frame_address(0));
}

#endif
