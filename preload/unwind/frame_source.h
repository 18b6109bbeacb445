/*
 * A frame source knows calls that the machine's stack does not show, such as those of an
 * interpreter's script. Its frames are symbolic: they have a name, a file and a line in place of
 * an address. Each walk puts them among the native frames.
 */
#ifndef PRELOAD_UNWIND_FRAME_SOURCE_H
#define PRELOAD_UNWIND_FRAME_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    /* A deeper stack loses its outer frames. */
    SYMBOLIC_MAX_FRAMES = 1024,
    SYMBOLIC_NAME_BYTES = 256,
    SYMBOLIC_FILE_BYTES = 1024,
};

/* Frames with the same code, version and position must have the same description. */
struct symbolic_frame {
    /* The source's object for the function. */
    const void *code;
    /* Tells it from others that had the same address before they were freed. */
    uint32_t version;
    /* Where it stands, such as an offset in its bytecode. */
    uint32_t position;
    /* Native code called it. One native frame runs it, and its callees up to the next entry. */
    bool is_entry;
    /* For an entry: an address in that native frame, or 0 to take the next NATIVE_EVALUATOR. */
    uintptr_t stack_address;
};

struct symbolic_stack {
    /* Innermost first. NULL if only the key is wanted. */
    struct symbolic_frame *frames;
    uint32_t count;
    /* A hash of the frames, or 0 if there are none. */
    uint64_t key;
};

/* The texts are UTF-8. What is not known stays empty, or 0. */
struct symbolic_description {
    char function[SYMBOLIC_NAME_BYTES];
    char file[SYMBOLIC_FILE_BYTES];
    uint32_t function_line;
    uint32_t line;
};

enum native_role {
    NATIVE_SHOWN,
    /* The interpreter's own code. It is left out of any walk that has symbolic frames. */
    NATIVE_HIDDEN,
    /* The same, and it is running an entry. */
    NATIVE_EVALUATOR,
};

/*
 * These run on the thread that they are about, also in a signal handler that has interrupted it at
 * any instruction. So they must not lock, allocate or follow a pointer that may be stale.
 */
struct frame_source {
    /* Stands in place of its frames' module, in brackets like all that is not a file. */
    const char *name;
    /*
     * Gives the thread's frames to symbolic_stack_add, innermost first; or none, if they are not
     * safe to read. `interrupted_pc` is 0 for a measured call, every one of which comes here.
     */
    void (*read)(struct symbolic_stack *stack, uintptr_t interrupted_pc);
    /* It must depend on the address alone, since walks are remembered. */
    enum native_role (*role_of)(uintptr_t pc);
    /* For a frame that `read` has just given. */
    void (*describe)(const struct symbolic_frame *frame, struct symbolic_description *description);
};

/* A process has one at most, and keeps it. */
extern const struct frame_source *_Atomic frame_source;

/* Stands for the frame's function and position, as an address does for a native frame. */
static inline uint64_t symbolic_frame_hash(const struct symbolic_frame *frame)
{
    return (uintptr_t)frame->code * 0x9e3779b97f4a7c15U +
           ((uint64_t)frame->version << 32 | frame->position) * 0xc2b2ae3d27d4eb4fU;
}

/* False once the stack is full, which also ends a chain of frames that runs in a circle. */
static inline bool symbolic_stack_add(struct symbolic_stack *stack, struct symbolic_frame frame)
{
    if (stack->count == SYMBOLIC_MAX_FRAMES) {
        return false;
    }
    if (stack->frames) {
        stack->frames[stack->count] = frame;
    }
    stack->count++;
    uint64_t placement = frame.is_entry ? frame.stack_address + 1 : 0;
    uint64_t mixed = (stack->key + symbolic_frame_hash(&frame) + placement) * 0xff51afd7ed558ccdU;
    stack->key = mixed ^ mixed >> 32;
    return true;
}

/* The calling thread's frames now. It is empty without a source. Keeps errno. */
struct symbolic_stack frame_source_read(struct symbolic_frame *frames, uintptr_t interrupted_pc);

#endif
