/*
 * A thread's wrapped and instrumented calls that are under way. They are kept apart from its
 * regions, which may begin in one function and end in another, and they nest to any depth.
 */
#ifndef PRELOAD_THREAD_CALL_STACKS_H
#define PRELOAD_THREAD_CALL_STACKS_H

#include "include/recording_format.h"
#include "preload/support/index.h"
#include "preload/unwind/walk.h"

/* As the target of a jump, it leaves every call. */
#define CALL_STACKS_EVERYTHING UINTPTR_MAX

struct call_stack {
    void *items;
    uint32_t count;
    uint32_t capacity;
};

/* Zeroed is empty. */
struct call_stacks {
    struct call_stack wrapped;
    struct call_stack functions;
    /* The thread was about to make a process that shares this memory, as vfork does. */
    bool may_be_in_child;
    /* The part of its own stack that it has given to signal handlers and coroutines. */
    struct stack_bounds lent;

    /* The time in API calls and wrapped calls that have ended, with nested time counted once. */
    uint64_t claimed_ticks;

    /* From an instrumented function's address to its record, for one epoch of the modules. */
    struct index function_records;
    uint64_t function_epoch;
    /* The self time of all instrumented functions, and the readings up to which it is charged. */
    uint64_t function_ticks;
    uint64_t charged_until_ticks;
    uint64_t charged_until_events[RECORDING_MAX_EVENTS];
};

static inline bool call_stacks_is_within(struct stack_bounds stack, uintptr_t position)
{
    return position >= stack.low && position < stack.high;
}

/*
 * Whether code that runs at `now` proves that the call at `position` is over. A coroutine's or a
 * handler's stack proves nothing.
 */
static inline bool call_stacks_was_left(const struct call_stacks *calls, struct stack_bounds own,
                                        uintptr_t position, uintptr_t now)
{
    return position < now && position >= own.low && now < own.high &&
           !call_stacks_is_within(calls->lent, now);
}

/* Whether a jump to `target` leaves the call at `position`. `own` is the thread's own stack. */
static inline bool call_stacks_jump_leaves(struct stack_bounds own, uintptr_t position,
                                           uintptr_t target)
{
    bool lands_on_own = call_stacks_is_within(own, target);

    if (call_stacks_is_within(own, position) == lands_on_own) {
        return position < target;
    }
    return lands_on_own || target == CALL_STACKS_EVERYTHING;
}

#endif
