/*
 * What the tool knows of a processor's code. It goes by the file, so that one kind of machine can
 * report on another's recordings.
 */
#ifndef TOOLS_SYMBOLS_INSTRUCTION_SET_H
#define TOOLS_SYMBOLS_INSTRUCTION_SET_H

#include "tools/symbols/binary.h"

#include <stddef.h>

/* A jump or a call. */
struct branch {
    /* 0 if these bytes are not one. */
    size_t length;
    uint64_t target;
    /* The target is the slot that holds the destination. */
    bool through_slot;
};

struct instruction_set {
    /* Instructions begin at multiples of this. */
    size_t alignment;
    /* DWARF's numbers. */
    unsigned frame_pointer;
    unsigned stack_pointer;

    struct branch (*jump_at)(const uint8_t *code, uint64_t available, uint64_t address);
    struct branch (*call_before)(const struct binary *binary, uint64_t return_address);
    /* The slot that a linker's stub at the address jumps through, or 0. */
    uint64_t (*slot_of_stub)(const struct binary *binary, uint64_t address);
};

extern const struct instruction_set instruction_set_x86_64;
extern const struct instruction_set instruction_set_aarch64;

const struct instruction_set *instruction_set_of(const struct binary *binary);
/* The symbol that a linker's stub at the address jumps to, or NULL. */
const char *import_of_stub(struct binary *binary, uint64_t address);
/* The same for a branch to a stub, or through a slot. */
const char *import_of_branch(struct binary *binary, struct branch branch);

#endif
