#include "preload/runtimes/wrap/hoisted_calls.h"

#include "preload/unwind/unwind_index.h"

#include <string.h>

enum {
    LOAD_BYTES = 7,
    /* The most that is looked at of one instruction. */
    LOOKAHEAD_BYTES = 4,
    /* rbx, rbp and r12 to r15: only these outlast a call. */
    LASTING_REGISTERS = 1 << 3 | 1 << 5 | 0xf << 12,
    NO_REGISTER = 16,

    PREFIX_WIDE = 0x48,
    PREFIX_WIDE_MASK = 0xf8,
    PREFIX_HIGH_REGISTER = 0x41,
    EXTENDS_FIRST = 4,
    EXTENDS_SECOND = 1,
    OPERAND_IS_REGISTER = 0xc0,
    OPERAND_CALL = 0xd0,

    OPCODE_ESCAPE = 0x0f,
    OPCODE_PUSH = 0x50,
    OPCODE_STORE = 0x89,
    OPCODE_LOAD = 0x8b,
    OPCODE_LOAD_ADDRESS = 0x8d,
    OPCODE_INDIRECT = 0xff,
    ESCAPED_CONDITIONAL_MOVE = 0x40,
    ESCAPED_TO_VECTOR = 0x6e,
    ESCAPED_COMPARE_AND_EXCHANGE = 0xb1,
};

enum use {
    USE_NONE,
    USE_CALL,
    USE_VALUE,
    USE_OVERWRITE,
};

struct operands {
    unsigned first;
    /* NO_REGISTER when it is in memory. */
    unsigned second;
};

/* sub, xor and cmp in both directions, and xchg. */
static const uint8_t comparing_opcodes[] = {0x29, 0x2b, 0x31, 0x33, 0x39, 0x3b, 0x87};
/* AVX's move from a register, from its third byte on. */
static const uint8_t to_vector[] = {0xf9, ESCAPED_TO_VECTOR};

static struct operands decode_operands(uint8_t prefix, uint8_t byte)
{
    unsigned second = (byte & 7U) | (prefix & EXTENDS_SECOND ? 8 : 0);

    return (struct operands){
        .first = (byte >> 3 & 7U) | (prefix & EXTENDS_FIRST ? 8 : 0),
        .second = byte >= OPERAND_IS_REGISTER ? second : NO_REGISTER,
    };
}

static enum use use_by_move(unsigned source, unsigned destination, unsigned number)
{
    if (source == number) {
        return USE_VALUE;
    }
    return destination == number ? USE_OVERWRITE : USE_NONE;
}

static enum use use_by_wide_instruction(const uint8_t *code, unsigned number)
{
    bool is_escaped = code[1] == OPCODE_ESCAPE;
    struct operands operands = decode_operands(code[0], code[is_escaped ? 3 : 2]);

    if (code[1] == OPCODE_STORE) {
        return use_by_move(operands.first, operands.second, number);
    }
    if (code[1] == OPCODE_LOAD || code[1] == OPCODE_LOAD_ADDRESS) {
        return use_by_move(operands.second, operands.first, number);
    }
    bool reads = is_escaped
                     ? (code[2] & 0xf0) == ESCAPED_CONDITIONAL_MOVE ||
                           code[2] == ESCAPED_TO_VECTOR || code[2] == ESCAPED_COMPARE_AND_EXCHANGE
                     : memchr(comparing_opcodes, code[1], sizeof comparing_opcodes) != NULL;
    return reads && (operands.first == number || operands.second == number) ? USE_VALUE : USE_NONE;
}

static enum use use_at(const uint8_t *code, unsigned number)
{
    unsigned low_bits = number & 7;
    bool prefix_fits = number < 8 || code[-1] == PREFIX_HIGH_REGISTER;

    if (prefix_fits && code[0] == OPCODE_INDIRECT && code[1] == (OPERAND_CALL | low_bits)) {
        return USE_CALL;
    }
    /* Without a prefix a push is one byte, which cannot be told from part of an instruction. */
    bool is_pushed = number >= 8 && prefix_fits && code[0] == (OPCODE_PUSH | low_bits);
    bool is_vectorised =
        memcmp(code, to_vector, sizeof to_vector) == 0 && (code[2] & 7) == low_bits;
    if (is_pushed || is_vectorised) {
        return USE_VALUE;
    }
    return (code[0] & PREFIX_WIDE_MASK) == PREFIX_WIDE ? use_by_wide_instruction(code, number)
                                                       : USE_NONE;
}

/* Where the next function with unwind data starts, or else the code ends. NULL without such data.
 */
static const uint8_t *end_of_function(const struct loaded_module *module, const uint8_t *code)
{
    const struct unwind_index *index = loaded_module_unwind_index(module);
    const uint8_t *end = loaded_module_end_of_segment(module, code);

    if (!unwind_index_is_usual(index)) {
        return NULL;
    }
    uint32_t low = 0;
    uint32_t high = index->entry_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const uint8_t *start = (const uint8_t *)index + index->entries[middle][0];
        if (start <= code) {
            low = middle + 1;
        } else {
            high = middle;
            end = start < end ? start : end;
        }
    }
    return end;
}

/* Every byte is tried as an instruction, until the register gets another value. */
bool hoisted_load_only_feeds_calls(const struct loaded_module *module, const uint8_t *load)
{
    unsigned number = decode_operands(load[0], load[2]).first;
    const uint8_t *end = end_of_function(module, load);
    bool is_called = false;

    if (!end || (load[0] & PREFIX_WIDE_MASK) != PREFIX_WIDE || !(LASTING_REGISTERS >> number & 1)) {
        return false;
    }
    for (const uint8_t *code = load + LOAD_BYTES; code + LOOKAHEAD_BYTES <= end; code++) {
        enum use use = use_at(code, number);
        if (use == USE_VALUE || use == USE_OVERWRITE) {
            return is_called && use == USE_OVERWRITE;
        }
        is_called |= use == USE_CALL;
    }
    return is_called;
}
