#include "preload/unwind/frame_terms.h"

#if defined(__aarch64__)

#include "preload/support/machine.h"
#include "preload/unwind/dwarf_codes.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* The length of an SVE vector in words, on which the size of a frame may depend. */
    DWARF_VECTOR_WORDS = 46,
    MAX_OPERANDS = 8,
};

static const struct frame_term unknown = {FRAME_UNKNOWN, 0};

struct frame_reader frame_read_block(struct frame_reader *reader, uint64_t bytes)
{
    const uint8_t *start = reader->next;

    reader->has_failed |= bytes > (uint64_t)(reader->end - start);
    reader->next += reader->has_failed ? 0 : bytes;
    return (struct frame_reader){start, reader->next, reader->has_failed};
}

uint64_t frame_read_fixed(struct frame_reader *reader, unsigned bytes)
{
    struct frame_reader block = frame_read_block(reader, bytes);
    uint64_t number = 0;

    while (block.end > block.next) {
        number = number << 8 | *--block.end;
    }
    return number;
}

/* Seven bits to a byte, the lowest first. The top bit says that more follow. */
static uint64_t read_variable(struct frame_reader *reader, bool is_signed)
{
    uint64_t number = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = frame_read_fixed(reader, 1);
        number |= (byte & 0x7f) << shift;
        if (!(byte & 0x80)) {
            return is_signed && byte & 0x40 ? number | ~(uint64_t)0x7f << shift : number;
        }
    }
    reader->has_failed = true;
    return 0;
}

uint64_t frame_read_unsigned(struct frame_reader *reader)
{
    return read_variable(reader, false);
}

uint64_t frame_read_signed(struct frame_reader *reader)
{
    return read_variable(reader, true);
}

static struct frame_term constant(uint64_t value)
{
    return (struct frame_term){FRAME_ZERO, value};
}

static struct frame_term vector_words_plus(uint64_t offset)
{
    long answer = syscall(SYS_prctl, PR_SVE_GET_VL, 0L, 0L, 0L, 0L);

    return answer < 0
               ? unknown
               : constant((uint64_t)(answer & PR_SVE_VL_LEN_MASK) / sizeof(uint64_t) + offset);
}

struct frame_term frame_term_of_register(uint64_t number, uint64_t offset)
{
    if (number < MACHINE_PC) {
        return (struct frame_term){FRAME_REGISTER + (unsigned)number, offset};
    }
    return number == DWARF_VECTOR_WORDS ? vector_words_plus(offset) : unknown;
}

/* The value that the operation pushes. It is unknown if the operation is of another kind. */
static struct frame_term read_operand(struct frame_reader *reader, uint64_t code)
{
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        return constant(code - DW_OP_lit0);
    }
    if (code == DW_OP_bregx || (code >= DW_OP_breg0 && code <= DW_OP_breg31)) {
        uint64_t number = code == DW_OP_bregx ? frame_read_unsigned(reader) : code - DW_OP_breg0;
        return frame_term_of_register(number, frame_read_signed(reader));
    }
    switch (code) {
    case DW_OP_const1u:
        return constant(frame_read_fixed(reader, 1));
    case DW_OP_const1s:
        return constant((uint64_t)(int8_t)frame_read_fixed(reader, 1));
    case DW_OP_const2u:
        return constant(frame_read_fixed(reader, 2));
    case DW_OP_constu:
        return constant(frame_read_unsigned(reader));
    case DW_OP_consts:
        return constant(frame_read_signed(reader));
    default:
        return unknown;
    }
}

static struct frame_term combine(uint64_t code, struct frame_term left, struct frame_term right)
{
    if (code == DW_OP_plus && left.base == FRAME_ZERO) {
        return (struct frame_term){right.base, left.offset + right.offset};
    }
    if (right.base != FRAME_ZERO) {
        return unknown;
    }
    switch (code) {
    case DW_OP_plus:
        return (struct frame_term){left.base, left.offset + right.offset};
    case DW_OP_minus:
        return (struct frame_term){left.base, left.offset - right.offset};
    case DW_OP_mul:
        return left.base == FRAME_ZERO ? constant(left.offset * right.offset) : unknown;
    default:
        return unknown;
    }
}

struct frame_term frame_read_expression(struct frame_reader *reader)
{
    struct frame_reader codes = frame_read_block(reader, frame_read_unsigned(reader));
    struct frame_term stack[MAX_OPERANDS] = {{FRAME_CFA, 0}};
    unsigned top = 0;

    while (frame_reader_has_more(&codes) && stack[top].base != FRAME_UNKNOWN) {
        uint64_t code = frame_read_fixed(&codes, 1);
        struct frame_term operand = read_operand(&codes, code);
        if (code == DW_OP_plus_uconst) {
            stack[top].offset += frame_read_unsigned(&codes);
        } else if (operand.base != FRAME_UNKNOWN && top + 1 < MAX_OPERANDS) {
            stack[++top] = operand;
        } else if (top > 0) {
            top--;
            stack[top] = combine(code, stack[top], stack[top + 1]);
        } else {
            return unknown;
        }
    }
    return codes.has_failed ? unknown : stack[top];
}

#endif
