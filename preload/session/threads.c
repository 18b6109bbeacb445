#include "preload/session/threads.h"

#include "preload/events/events.h"
#include "preload/recorder/blocking.h"
#include "preload/recorder/recorder.h"
#include "preload/recorder/regions.h"
#include "preload/sampler/sampler.h"
#include "preload/sampler/shared_signal.h"
#include "preload/sampler/unseen_threads.h"
#include "preload/state/notes.h"
#include "preload/state/settings.h"
#include "preload/support/clock.h"
#include "preload/support/lock.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Past either, a new thread adds to an ended one's records, so that the recording stays small.
     */
    MAX_THREAD_RECORDS = 1024,
    MAX_BYTES_FOR_THREADS_APART = 4 << 20,
    /* libc keeps a thread's descriptor at the top of its stack, in less than this. */
    THREAD_DESCRIPTOR_BYTES = 4096,
};

static struct lock lock = LOCK_INITIALISER;
static _Atomic unsigned record_count;
static unsigned running_count;
static unsigned peak_count;
static pthread_key_t end_of_thread;
/* For threads_sum_events: what ended threads counted, less what any had before it was measured. */
static uint64_t ended_events[RECORDING_MAX_EVENTS];

/* Later destructors may make calls, so a state is kept for its thread until that is gone. */
static THREAD_LOCAL struct thread_state *ended_state;
static THREAD_LOCAL struct thread_state *forking_state;
/* Another attempt at each of its calls would be slow, and take another state. */
static THREAD_LOCAL bool was_refused;

/* A thread's first allocation makes libc reserve 64 MiB for it, which `ulimit -v` may not allow. */
static struct stack_bounds find_stack(size_t known_bytes)
{
    struct stack_bounds stack = {0};
    pthread_attr_t attributes;
    void *low = NULL;
    size_t bytes = 0;

    if (known_bytes > 0) {
        uintptr_t top = pthread_self();
        return (struct stack_bounds){top + THREAD_DESCRIPTOR_BYTES - known_bytes, top};
    }
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        if (pthread_attr_getstack(&attributes, &low, &bytes) == 0) {
            stack = (struct stack_bounds){(uintptr_t)low, (uintptr_t)low + bytes};
        }
        pthread_attr_destroy(&attributes);
    }
    return stack;
}

static void store_name(struct thread_state *thread)
{
    char path[64];
    char name[RECORDING_THREAD_NAME_BYTES];

    /* Opening a file would take the lowest descriptor from under the program's other threads. */
    if (thread == current_thread) {
        prctl(PR_GET_NAME, thread->record->name);
        return;
    }
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread->counters.thread.id);
    if (system_read_file(path, name, sizeof name) > 0) {
        name[strcspn(name, "\n")] = '\0';
        memcpy(thread->record->name, name, strlen(name) + 1);
    }
}

static bool assign_record(struct thread_state *thread)
{
    /* The main thread may end before the others, and keeps its record to itself. */
    bool may_share = thread->record && !(thread_record_tail(thread)->flags & THREAD_IS_MAIN);

    if (!may_share || (record_count < MAX_THREAD_RECORDS &&
                       recording_bytes_besides_history() < MAX_BYTES_FOR_THREADS_APART)) {
        struct record_thread *record = recording_append(sizeof *record + recording_event_bytes() +
                                                        sizeof(struct record_thread_tail));
        if (record) {
            record->tid = thread->counters.thread.id;
            recording_publish(record, RECORD_THREAD);
            record_count++;
            thread->record = record;
            thread_forget_records(thread);
        }
    }
    return thread->record != NULL;
}

/* With a sign of -1, takes the thread's counts away instead. */
static void add_events(struct thread_state *thread, int64_t sign, uint64_t *sums)
{
    uint64_t events[RECORDING_MAX_EVENTS];

    if (settings_interval_ms() == 0) {
        return;
    }
    counter_set_read_groups(&thread->counters, events);
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        sums[slot] += (uint64_t)sign * (events[slot] - thread->own_events[slot]);
    }
}

static void start_life(struct thread_state *thread)
{
    struct record_thread_tail *tail = thread_record_tail(thread);

    tail->flags |= thread->id == recording->pid ? THREAD_IS_MAIN : 0;
    tail->flags |= blocking_runtime.is_left_out ? 0 : THREAD_HAS_BLOCKING;
    thread->sleep_clock = (struct sleep_clock){0};
    thread->early_history =
        (struct host_history){.entries = thread->early_entries, .capacity = EARLY_HISTORY_CAPACITY};
    thread->times = thread_times_read(thread->id, thread->counters.thread.cpu_clock);
    thread->origin_ticks = clock_ticks() - tail->life_ticks;
}

/* The counters must be open, and current_thread set. */
static bool begin_measuring(struct thread_state *thread, ucontext_t *context)
{
    bool held = recording_hold();
    bool is_new = thread != ended_state;
    bool assigned = !is_new || assign_record(thread);

    thread->id = thread->counters.thread.id;
    if (assigned) {
        thread->record->threads += is_new;
        running_count++;
        peak_count = running_count > peak_count ? running_count : peak_count;
        store_name(thread);
        sampler_prepare_thread(thread, context);
        start_life(thread);
        add_events(thread, -1, ended_events);
        thread_read_totals(thread, &thread->origin);
        memcpy(thread->events_at_last_call, thread->origin.events, recording_event_bytes());
        sampler_start_thread(thread, &thread->origin);
        thread->origin.cpu_ns -= thread->record->cpu_ns;
        for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
            thread->origin.events[slot] -= thread->record->events[slot];
        }
    }
    recording_let_go(held);
    return assigned;
}

static void store_totals(struct thread_state *thread)
{
    struct thread_totals totals;
    bool held = recording_hold();

    thread_read_totals(thread, &totals);
    thread_store_totals(thread, &totals);
    thread_times_add(thread_record_tail(thread), &thread->times, thread->id,
                     thread->counters.thread.cpu_clock);
    store_name(thread);
    recording_let_go(held);
}

static void retire(struct thread_state *thread)
{
    add_events(thread, 1, ended_events);
    counter_set_close(&thread->counters);
    /* It was cancelled inside our bookkeeping, which the next thread must not carry on with. */
    if (thread->busy) {
        thread_forget_records(thread);
    }
    thread->in_use = false;
    running_count--;
}

static void end_thread(void *state)
{
    struct thread_state *thread = state;

    /* In the child of a fork that has no recording of its own, the state is the parent's. */
    if (thread != current_thread || recording->pid != getpid()) {
        return;
    }
    /* An asynchronous cancellation may still arrive. */
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);
    regions_leave_to_others(thread);
    recorder_end_all(thread);
    sampler_stop_thread(thread);
    lock_acquire(&lock);
    store_totals(thread);
    current_thread = NULL;
    ended_state = thread;
    retire(thread);
    lock_release(&lock);
    system_change_signal_mask(SIG_SETMASK, mask);
}

static bool is_gone(const struct thread_state *thread)
{
    return syscall(SYS_tgkill, recording->pid, thread->counters.thread.id, 0) != 0 &&
           errno == ESRCH;
}

static bool is_running(struct thread_state *thread)
{
    if (thread->in_use && thread->may_vanish && is_gone(thread)) {
        sampler_stop_thread(thread);
        retire(thread);
    }
    return thread->in_use;
}

static struct thread_state *take_state(void)
{
    struct thread_state *thread = thread_states;

    while (thread && (is_running(thread) || !is_gone(thread))) {
        thread = thread->next;
    }
    if (!thread) {
        thread = system_allocate(sizeof *thread);
        if (thread) {
            thread->next = thread_states;
            thread_states = thread;
        }
    }
    return thread;
}

static void forget_calls(struct thread_state *thread)
{
    recorder_disown_all(thread);
    thread->busy = NULL;
    thread->unrecorded_regions = 0;
    thread->calls.lent = (struct stack_bounds){0};
    thread->walk.excess_steps = 0;
    memo_clear(&thread->memo);
}

/* A child that is not measured may still return into our bookkeeping, and has none of the rings. */
static void forget_rings_in_child(void)
{
    if (forking_state && !current_thread) {
        counter_set_forget_mappings(&forking_state->counters);
        forking_state->sampling.ring = (struct sample_ring){0};
    }
}

static void note_forking_state(void)
{
    forking_state = current_thread;
}

bool threads_start(void)
{
    return pthread_key_create(&end_of_thread, end_thread) == 0 &&
           pthread_atfork(note_forking_state, NULL, forget_rings_in_child) == 0;
}

static void adopt(struct stack_bounds stack, ucontext_t *context)
{
    lock_acquire(&lock);
    struct thread_state *thread = ended_state ? ended_state : take_state();
    if (thread) {
        thread->may_vanish = thread == ended_state || context;
        thread->stack = stack;
        forget_calls(thread);
        rotation_start(&thread->rotation, &thread->counters, events_plan());
        current_thread = thread;
        thread->in_use = begin_measuring(thread, context);
    }
    if (thread && !thread->in_use) {
        sampler_stop_thread(thread);
        counter_set_close(&thread->counters);
        current_thread = NULL;
    }
    lock_release(&lock);
    if (!current_thread) {
        was_refused = true;
        NOTE_ONCE("some threads are not measured: out of memory; raise `ulimit -v`");
    }
}

struct thread_state *threads_adopt(size_t stack_bytes)
{
    thread_is_seen = true;
    if (was_refused) {
        return NULL;
    }
    struct stack_bounds stack = ended_state ? ended_state->stack : find_stack(stack_bytes);

    if (events_plan()->uses_event_sets) {
        papi_library_greet_thread();
    }
    /* The program's own malloc may have made a measured call. */
    if (current_thread) {
        return current_thread;
    }
    adopt(stack, NULL);
    if (current_thread) {
        pthread_setspecific(end_of_thread, current_thread);
        shared_signal_adopt_mask();
    }
    return current_thread;
}

/*
 * Finding the stack, and PAPI, would allocate. A key is no use either: the thread may be another
 * libc's, from dlmopen, whose keys have the same numbers.
 */
void threads_adopt_in_handler(ucontext_t *context)
{
    int saved_errno = errno;

    if (!thread_was_seen(pthread_self()) && !events_plan()->uses_event_sets) {
        thread_is_seen = true;
        adopt((struct stack_bounds){0}, context);
    }
    errno = saved_errno;
}

void threads_restart_in_child(void)
{
    struct thread_state *thread = current_thread;

    lock_reset(&lock);
    sample_ring_restart_in_child();
    unseen_threads_start();
    record_count = 0;
    running_count = peak_count = 0;
    thread_states = thread;
    ended_state = NULL;
    was_refused = false;
    if (thread) {
        thread->next = NULL;
        thread->record = NULL;
        thread->trace = (struct trace_stream){0};
        recorder_disown_all(thread);
        thread_forget_records(thread);
        memo_clear(&thread->memo);
        counter_set_abandon(&thread->counters);
        rotation_start(&thread->rotation, &thread->counters, events_plan());
        begin_measuring(thread, NULL);
    }
}

void threads_finish(void)
{
    lock_acquire(&lock);
    for (struct thread_state *thread = thread_states; thread; thread = thread->next) {
        if (is_running(thread) && thread != current_thread) {
            sampler_park_thread(thread);
        }
    }
    for (struct thread_state *thread = thread_states; thread; thread = thread->next) {
        if (thread->in_use) {
            store_totals(thread);
        }
    }
    lock_release(&lock);
}

void threads_sum_events(uint64_t *sums)
{
    lock_acquire(&lock);
    memcpy(sums, ended_events, recording_event_bytes());
    for (struct thread_state *thread = thread_states; thread; thread = thread->next) {
        if (thread->in_use) {
            add_events(thread, 1, sums);
        }
    }
    lock_release(&lock);
}

unsigned threads_peak_count(void)
{
    return peak_count;
}

bool threads_any_left(void)
{
    bool any = false;

    lock_acquire(&lock);
    for (struct thread_state *thread = thread_states; thread && !any; thread = thread->next) {
        /* The first thread never looks gone: the kernel keeps it until the process ends. */
        any = thread->in_use && !thread->may_vanish;
    }
    lock_release(&lock);
    return any;
}
