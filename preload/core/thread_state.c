#include "preload/core/thread_state.h"

#include "preload/core/notes.h"
#include "preload/core/overhead.h"
#include "preload/support/clock.h"
#include "preload/support/valgrind.h"

THREAD_LOCAL struct thread_state *current_thread;
_Atomic uint64_t thread_measured_cpu_ns;

COLD void thread_report_broken(const struct counter_set *counters)
{
    if (__atomic_fetch_or(&recording->broken_slots, counters->broken_slots, __ATOMIC_RELAXED) ==
        0) {
        note_add("some events are n/a: %s", counters->failure);
    }
}

COLD bool thread_has_jumped_out(struct thread_state *thread, uintptr_t position)
{
    int saved_errno = errno;
    const uintptr_t *frame = thread->busy;
    uintptr_t address = (uintptr_t)frame;
    bool is_on_own_stack = call_stacks_is_within(thread->stack, address);
    /* A handler runs below the frame that it interrupts, and leaves that frame as it is. */
    bool has_left = call_stacks_was_left(&thread->calls, thread->stack, address - 1, position) ||
                    !(is_on_own_stack || system_is_readable((uintptr_t)&frame[1])) ||
                    frame[1] != thread->busy_return_address;

    if (has_left) {
        thread_set_busy(thread, false);
    }
    errno = saved_errno;
    return has_left;
}

void thread_call_on_own_stack(struct thread_state *thread, void (*action)(void *), void *argument)
{
    /* Valgrind would take the move for one huge frame, and call its use an error. */
    if (valgrind_is_running()) {
        action(argument);
    } else {
        machine_call_on_stack(action, argument,
                              thread->sampler_stack + sizeof thread->sampler_stack);
    }
}

void thread_read_events(struct thread_state *thread, uint64_t *events)
{
    thread_read_events_as(thread,
                          thread == current_thread ? READER_OWN_THREAD : READER_OTHER_THREAD,
                          clock_ticks(), events);
}

void thread_discount_since(struct thread_state *thread, const uint64_t *events)
{
    uint64_t now[RECORDING_MAX_EVENTS];

    thread_read_events(thread, now);
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        thread->own_events[slot] += now[slot] - events[slot];
    }
    if (thread->counters.plan->hardware_slots != 0) {
        overhead_discount_readings(thread, events);
    }
}

void thread_read_totals(struct thread_state *thread, struct thread_totals *totals)
{
    totals->cpu_ns = system_clock_ns(thread->counters.thread.cpu_clock);
    /* A thread that vanished unannounced has no clock left to read, and no counts. */
    if (totals->cpu_ns != 0 || thread == current_thread) {
        thread_read_events(thread, totals->events);
    }
}

void thread_store_totals(struct thread_state *thread, const struct thread_totals *totals)
{
    if (totals->cpu_ns == 0) {
        return;
    }
    thread_measured_cpu_ns += totals->cpu_ns - thread->origin.cpu_ns - thread->record->cpu_ns;
    thread->record->cpu_ns = totals->cpu_ns - thread->origin.cpu_ns;
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        thread->record->events[slot] = totals->events[slot] - thread->origin.events[slot];
    }
}
