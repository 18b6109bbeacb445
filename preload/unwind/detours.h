/*
 * A wrapped function returns to a detour, a few instructions that stand for one return address for
 * good. So nothing about a call has to be remembered to find its way back, on any stack or thread.
 * Safe in any thread and in signal handlers.
 */
#ifndef PRELOAD_UNWIND_DETOURS_H
#define PRELOAD_UNWIND_DETOURS_H

#define DETOUR_COUNT 32768
#define DETOUR_BYTES 16
/* From this offset on, a detour has put the real return address back on the stack. */
#if defined(__x86_64__)
#define DETOUR_PUSHED_OFFSET 9
#else
#define DETOUR_PUSHED_OFFSET DETOUR_BYTES
#endif

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stdint.h>

/* The detours' code and their unwind data read this. */
struct detour {
    uintptr_t return_address;
    /* How far above the caller's stack pointer the detour claims that its frame is. */
    uintptr_t frame_shift;
};

extern uintptr_t detours_code;
extern uintptr_t detours_code_bytes;
extern struct detour detours[DETOUR_COUNT];

/* `code` is the first of DETOUR_COUNT detours. */
void detours_start(const void *code, uintptr_t frame_shift);
/* The detour for a return address, or 0 when all are taken. */
uintptr_t detours_find(uintptr_t return_address);

static inline bool detours_hold(uintptr_t pc)
{
    return pc - detours_code < detours_code_bytes;
}

/* From a pc in a detour to the last byte of the call that it stands for. */
static inline uintptr_t detours_step(uintptr_t pc, uintptr_t *sp)
{
    uintptr_t offset = pc - detours_code;

    if (offset % DETOUR_BYTES >= DETOUR_PUSHED_OFFSET) {
        *sp += sizeof(uintptr_t);
    }
    return detours[offset / DETOUR_BYTES].return_address - 1;
}

#endif
#endif
