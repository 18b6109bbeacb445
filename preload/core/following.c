#include "preload/core/following.h"

#include "preload/core/notes.h"
#include "preload/core/outputs.h"

#include <string.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 64,
    /* Tail calls take no stack, so nothing else bounds the depth. */
    MAX_CAPACITY = 1 << 20,
};

struct slow_work {
    struct thread_state *thread;
    void (*action)(void *argument);
    void *argument;
};

static void work_uncounted(void *argument)
{
    const struct slow_work *work = argument;
    uint64_t events[RECORDING_MAX_EVENTS];
    uint64_t start_ticks = clock_ticks();

    thread_read_events(work->thread, events);
    outputs_earn_report();
    work->action(work->argument);
    thread_discount_since(work->thread, events);
    excuse_function_since(work->thread, start_ticks);
}

COLD void following_work_aside(struct thread_state *thread, void (*action)(void *), void *argument)
{
    int saved_errno = errno;
    signal_mask mask = system_change_signal_mask(SIG_BLOCK, ~(signal_mask)0);

    /* No sample needs its stack while the thread is busy. */
    machine_call_on_stack(work_uncounted, &(struct slow_work){thread, action, argument},
                          thread->sampler_stack + sizeof thread->sampler_stack);
    system_change_signal_mask(SIG_SETMASK, mask);
    errno = saved_errno;
}

COLD bool following_is_in_measured_process(struct thread_state *thread)
{
    thread->calls.may_be_in_child = getpid() != recording->pid;
    return !thread->calls.may_be_in_child;
}

COLD void following_explain_busy(void)
{
    NOTE_ONCE("some calls are not counted: a signal handler made them while profshim was "
              "recording another");
}

COLD void following_note_stack(struct thread_state *thread, const stack_t *stack)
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

bool following_make_room(struct call_stack *stack, size_t item_bytes)
{
    if (stack->count < stack->capacity) {
        return true;
    }
    uint32_t capacity = stack->capacity ? 2 * stack->capacity : FIRST_CAPACITY;
    void *items = capacity <= MAX_CAPACITY ? system_allocate(capacity * item_bytes) : NULL;
    if (!items) {
        NOTE_ONCE("calls nested deeper than %u are not counted", stack->capacity);
        return false;
    }
    /* Touches every page now, while the faults are still put down to us. */
    memset(items, 0, capacity * item_bytes);
    if (stack->items) {
        memcpy(items, stack->items, stack->count * item_bytes);
    }
    system_free(stack->items, stack->capacity * item_bytes);
    stack->items = items;
    stack->capacity = capacity;
    return true;
}
