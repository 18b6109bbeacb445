/* The code that a wrapped call passes through, and the two functions that this code calls. */
#ifndef PRELOAD_RUNTIMES_WRAP_TRAMPOLINES_H
#define PRELOAD_RUNTIMES_WRAP_TRAMPOLINES_H

#define HOOK_COUNT 32768

#if defined(__x86_64__)
#define HOOK_ENTRY_BYTES 11
/* Whether call_rewriting.h knows this processor's instructions. */
#define CALLS_CAN_BE_REWRITTEN 1
#define VECTORS_SSE 0
#define VECTORS_AVX 1
#define VECTORS_AVX512 2
#define VECTORS_AVX512_UNTHROTTLED 3
#else
#define HOOK_ENTRY_BYTES 8
#define CALLS_CAN_BE_REWRITTEN 0
#define DETOUR_ADDRESS_BITS 48
#endif

#ifndef __ASSEMBLER__

#include "preload/support/machine.h"

/* One for each hook, and one for each return address. */
extern const char trampoline_entries[];
extern const char trampoline_detours[];

void trampolines_start(void);
/* Why no call can take a detour on this machine, or NULL. */
const char *trampolines_refusal(void);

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
