/* All that a new frame source needs. The tests link it into a copy of the library. */
#include "preload/unwind/frame_source.h"
#include "preload/state/runtime.h"
#include "tests/programs/toy/interpreter.h"

#include <string.h>

static void read_frames(struct symbolic_stack *stack, uintptr_t interrupted_pc)
{
    /* The toy's frames are whole at every instruction. */
    (void)interrupted_pc;
    for (const struct toy_frame *own = toy_interpreter.innermost_frame(); own; own = own->caller) {
        struct symbolic_frame frame = {
            .code = own->function,
            .version = own->function->serial,
            .position = own->line,
            .is_entry = own->entry != NULL,
            .stack_address = toy_interpreter.tells_addresses ? (uintptr_t)own->entry : 0,
        };
        if (!symbolic_stack_add(stack, frame)) {
            return;
        }
    }
}

static enum native_role role_of(uintptr_t pc)
{
    const struct toy_interpreter *toy = &toy_interpreter;

    if (pc >= (uintptr_t)toy->evaluator_start && pc < (uintptr_t)toy->evaluator_end) {
        return toy->tells_addresses ? NATIVE_HIDDEN : NATIVE_EVALUATOR;
    }
    return pc >= (uintptr_t)toy->start && pc < (uintptr_t)toy->end ? NATIVE_HIDDEN : NATIVE_SHOWN;
}

static void describe(const struct symbolic_frame *frame, struct symbolic_description *description)
{
    const struct toy_function *function = frame->code;

    memcpy(description->function, function->name, sizeof function->name);
    memccpy(description->file, function->file->path, '\0', sizeof description->file);
    description->function_line = function->first_line;
    description->line = frame->position;
}

static const struct frame_source *find_frame_source(uintptr_t code)
{
    static const struct frame_source source = {"[script]", read_frames, role_of, describe};

    (void)code;
    return &toy_interpreter ? &source : NULL;
}

static DEFINE_RUNTIME(script_runtime, .name = "script", .find_frame_source = find_frame_source);
