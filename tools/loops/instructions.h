/* A function's machine code, decoded by Capstone into terms that are the same on every processor.
 */
#ifndef TOOLS_LOOPS_INSTRUCTIONS_H
#define TOOLS_LOOPS_INSTRUCTIONS_H

#include "tools/support/memory.h"
#include "tools/support/ranges.h"

#include <stdbool.h>
#include <stdint.h>

/* Registers of different widths that overlap have one number. */
enum {
    NO_REGISTER = 0,
    FIRST_INTEGER_REGISTER = 1,
    FIRST_FLOAT_REGISTER = FIRST_INTEGER_REGISTER + 32,
    FLAGS_REGISTER = FIRST_FLOAT_REGISTER + 32,
    REGISTER_COUNT,
    MAX_INPUTS = 3,
    MAX_EFFECTS = 3,
};

/* The number base + index * scale + constant, or the memory at that address. Zeroed is 0. */
struct operand {
    uint8_t base;
    uint8_t index;
    /* 0 if it is not in memory. */
    uint8_t memory_bytes;
    /* Where a compiler keeps what it has no register for. */
    bool is_on_stack;
    uint64_t scale;
    uint64_t constant;
};

enum operation {
    OPERATION_NONE,
    /* Any other function of the inputs. */
    OPERATION_OTHER,
    OPERATION_MOVE,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    /* The first two inputs' product, plus the third. */
    OPERATION_MULTIPLY,
    /* Also subtraction, minimum and maximum, since a reduction may be made of any of them. */
    OPERATION_FLOAT_ADD,
    OPERATION_FLOAT_MULTIPLY,
    OPERATION_FLOAT_MULTIPLY_ADD,
    OPERATION_FLOAT_DIVIDE,
    OPERATION_FLOAT_ROOT,
};

struct effect {
    enum operation operation;
    struct operand output;
    struct operand inputs[MAX_INPUTS];
};

enum flow {
    FLOW_ONWARD,
    FLOW_JUMP,
    /* Its effect is to work out the condition. */
    FLOW_BRANCH,
    FLOW_CALL,
    /* A return, a trap, or a jump to a computed address. */
    FLOW_END,
};

struct instruction {
    struct range range;
    enum flow flow;
    /* 0 if it is computed. */
    uint64_t target;
    /* The target is the slot that holds the destination. */
    bool through_slot;
    /* Floating-point arithmetic: the bytes of one number, and whether it works on several. */
    uint8_t float_bytes;
    bool is_vector;
    /* The widest vectors that the compiler must have been allowed, to have chosen it. */
    uint16_t allowed_bits;
    /* It has no vector form, as an atomic or x87 instruction, and its effects may be incomplete. */
    bool is_serial;
    struct effect effects[MAX_EFFECTS];
};

struct instructions {
    LIST(struct instruction) all;
};

/* `machine` is as in ELF. Empty if Capstone does not know every instruction. Free `all.items`. */
struct instructions instructions_decode(unsigned machine, const uint8_t *code, struct range range);

#endif
