#include "preload/unwind/frame_source.h"

#include <errno.h>

const struct frame_source *_Atomic frame_source;

struct symbolic_stack frame_source_read(struct symbolic_frame *frames, uintptr_t interrupted_pc)
{
    const struct frame_source *source = frame_source;
    struct symbolic_stack stack = {.frames = frames};

    if (source) {
        int saved_errno = errno;
        source->read(&stack, interrupted_pc);
        errno = saved_errno;
    }
    return stack;
}
