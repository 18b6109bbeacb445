/* The code that a wrapped call passes through, and the two functions that this code calls. */
#ifndef PRELOAD_WRAP_TRAMPOLINES_H
#define PRELOAD_WRAP_TRAMPOLINES_H

#define HOOK_COUNT 32768
#define HOOK_ENTRY_BYTES 11

#define VECTORS_SSE 0
#define VECTORS_AVX 1
#define VECTORS_AVX512 2

#ifndef __ASSEMBLER__

#include "preload/support/machine.h"

/* One for each hook, and one for each return address. */
extern const char trampoline_entries[];
extern const char trampoline_detours[];

/* The widest registers that can hold an argument here. */
extern uint32_t trampoline_vectors;
/* What to ask xgetbv: 1 for the registers in use, or 0, where it only knows those that exist. */
extern uint32_t trampoline_state_query;

struct route {
    uintptr_t target;
    /* What calls the target; with 0, the target is jumped to. */
    uintptr_t detour;
};

/* In both, `frame` holds the caller's own return address. */
struct route hook_entered(uint32_t number, const struct machine_frame *frame,
                          uintptr_t first_argument);
void hook_returned(const struct machine_frame *frame);

#endif
#endif
