/*
 * Reads a module's .eh_frame for what a walk needs: the caller's stack pointer (the CFA), its other
 * callee-saved registers and the return address. aarch64 only. Safe in signal handlers.
 */
#ifndef PRELOAD_UNWIND_FRAME_TABLE_H
#define PRELOAD_UNWIND_FRAME_TABLE_H

#include "preload/unwind/frame_terms.h"
#include "preload/unwind/modules.h"

struct frame_place {
    struct frame_term term;
    /* The term is where the value is stored, and not the value. */
    bool is_address;
};

enum {
    /* x19 to x28, and the frame pointer. */
    FRAME_FIRST_SAVED = 19,
    FRAME_SAVED_COUNT = 11,
};

struct frame_row {
    struct frame_term cfa;
    struct frame_place saved[FRAME_SAVED_COUNT];
    /* The constant 0 in a thread's first function. */
    struct frame_place return_address;
};

/* What holds at a function's first instruction. */
struct frame_row frame_row_at_entry(void);

/* False if the table has no row for `pc`, or one that is not understood. */
bool frame_table_find(const struct module *module, uintptr_t pc, struct frame_row *row);

#endif
