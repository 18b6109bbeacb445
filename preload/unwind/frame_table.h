/*
 * Reads a module's .eh_frame for what a walk needs: the caller's stack pointer (the CFA), its frame
 * pointer and the return address. aarch64 only. Safe in signal handlers.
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

struct frame_row {
    struct frame_term cfa;
    struct frame_place frame_pointer;
    struct frame_place return_address;
};

#define FRAME_ROW_AT_ENTRY                                                                         \
    ((struct frame_row){{FRAME_SP, 0}, {{FRAME_FP, 0}, false}, {{FRAME_LINK, 0}, false}})

/* False if the table has no row for `pc`, or one that is not understood. */
bool frame_table_find(const struct module *module, uintptr_t pc, struct frame_row *row);

#endif
