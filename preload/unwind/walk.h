/* Walks a stack by frame rules. Safe in signal handlers, and on a stack that holds anything. */
#ifndef PRELOAD_UNWIND_WALK_H
#define PRELOAD_UNWIND_WALK_H

#include "preload/support/machine.h"
#include "preload/unwind/frame_source.h"

#include <stdbool.h>

enum {
    /* Of a deeper stack, the innermost frames are kept, then a gap, then the outermost. */
    WALK_MAX_FRAMES = 256,
    WALK_OUTERMOST_FRAMES = 64,
    /* Bounds the time of a walk. Past this, the outermost frames stay unknown. */
    WALK_MAX_STEPS = 32768,
    /* A frame takes one, or two if it keeps a frame pointer. */
    WALK_MAX_WITNESSES = 2048,
};

struct stack_bounds {
    uintptr_t low;
    uintptr_t high;
};

struct walk_frame {
    /* The interrupted instruction, or the last byte of a call; or a symbolic frame's hash. */
    uintptr_t pc;
    uint16_t module;
    /* 1 more than its position among the walk's symbolic frames. 0 for a native frame. */
    uint16_t symbolic;
    /* It stands for frames that were left out or, as the outermost, could not be found. */
    bool is_gap;
};

/* A stack word on which a walk's result depended. */
struct walk_witness {
    const uintptr_t *slot;
    uintptr_t value;
};

/*
 * A walk is a function of where it starts, its witnesses and its symbolic frames alone. While those
 * hold their values, the same start gives the same frames, also through alloca and realigned
 * frames.
 */
struct walk {
    /* Innermost first. */
    struct walk_frame frames[WALK_MAX_FRAMES];
    uint32_t frame_count;
    struct walk_witness witnesses[WALK_MAX_WITNESSES];
    uint32_t witness_count;
    /* False when the witnesses do not tell the whole story. */
    bool repeatable;
    /* It ran out of steps. */
    bool gave_up;
    /* Carried from call to call: the steps taken beyond their allowance. */
    uint32_t excess_steps;
    struct symbolic_stack symbolic;
    struct symbolic_frame symbolic_frames[SYMBOLIC_MAX_FRAMES];
};

/*
 * The first frame is the caller of the function that owns `frame`. Calls may come at every level of
 * a recursion, so after many very deep walks most of them give up early.
 */
void walk_from_frame(struct walk *walk, const struct machine_frame *frame,
                     struct stack_bounds stack, uint64_t epoch);
void walk_from_registers(struct walk *walk, struct machine_registers registers,
                         struct stack_bounds stack, uint64_t epoch);

#endif
