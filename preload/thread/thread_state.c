#include "preload/thread/thread_state.h"

#include "preload/state/notes.h"
#include "preload/support/clock.h"
#include "preload/support/valgrind.h"

THREAD_LOCAL struct thread_state *current_thread;
THREAD_LOCAL atomic_bool thread_is_seen;
struct thread_state *_Atomic thread_states;
_Atomic uint64_t thread_measured_cpu_ns;

void thread_forget_records(struct thread_state *thread)
{
    index_clear(&thread->records);
    index_clear(&thread->texts);
}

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
    thread_record_tail(thread)->life_ticks = clock_ticks() - thread->origin_ticks;
    for (uint32_t slot = 0; slot < recording->event_slots; slot++) {
        thread->record->events[slot] = totals->events[slot] - thread->origin.events[slot];
    }
}

bool thread_has_state(pid_t id)
{
    const struct thread_state *thread = thread_states;

    while (thread && thread->id != id) {
        thread = thread->next;
    }
    return thread != NULL;
}

bool thread_was_seen(pthread_t thread)
{
    return *(atomic_bool *)thread_variable_of(thread, &thread_is_seen);
}

COLD void thread_note_lent_stack(struct thread_state *thread, const stack_t *stack)
{
    int saved_errno = errno;
    struct stack_bounds *lent = &thread->calls.lent;

    if (stack && system_is_readable((uintptr_t)&stack->ss_sp) &&
        system_is_readable((uintptr_t)&stack->ss_size) &&
        call_stacks_is_within(thread->stack, (uintptr_t)stack->ss_sp)) {
        uintptr_t low = (uintptr_t)stack->ss_sp;
        uintptr_t high = low + stack->ss_size;
        lent->low = lent->low != 0 && lent->low < low ? lent->low : low;
        lent->high = lent->high > high ? lent->high : high;
    }
    errno = saved_errno;
}
