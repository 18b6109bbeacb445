#include "preload/recorder/hooked_calls.h"

#include "preload/state/notes.h"

#include <string.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 64,
    /* Tail calls take no stack, so nothing else bounds the depth. */
    MAX_CAPACITY = 1 << 20,
};

COLD bool hooked_calls_is_in_measured_process(struct thread_state *thread)
{
    thread->calls.may_be_in_child = getpid() != recording->pid;
    return !thread->calls.may_be_in_child;
}

bool hooked_calls_make_room(struct call_stack *stack, size_t item_bytes)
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
