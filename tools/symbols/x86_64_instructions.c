#include "tools/symbols/instruction_set.h"

#include <string.h>

enum {
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
    OPCODE_BOUND_PREFIX = 0xf2,
    CALL_BYTES = 5,
    /* A conditional jump, or a jump through a slot. */
    LONG_JUMP_BYTES = 6,
    SHORT_JUMP_BYTES = 2,
};

static const uint8_t jump_through_slot[] = {0xff, 0x25};
static const uint8_t call_through_slot[] = {0xff, 0x15};
static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa};

/* Displacements come last in the instruction, and count from its end. */
static uint64_t displaced(const uint8_t *code, uint64_t address, size_t length)
{
    int32_t displacement;

    memcpy(&displacement, code + length - sizeof displacement, sizeof displacement);
    return address + length + (uint64_t)(int64_t)displacement;
}

static struct branch jump_at(const uint8_t *code, uint64_t available, uint64_t address)
{
    if (available >= SHORT_JUMP_BYTES && code[0] == OPCODE_SHORT_JUMP) {
        uint64_t target = address + SHORT_JUMP_BYTES + (uint64_t)(int64_t)(int8_t)code[1];
        return (struct branch){SHORT_JUMP_BYTES, target, false};
    }
    if (available >= CALL_BYTES && code[0] == OPCODE_JUMP) {
        return (struct branch){CALL_BYTES, displaced(code, address, CALL_BYTES), false};
    }
    if (available < LONG_JUMP_BYTES) {
        return (struct branch){0};
    }
    bool through_slot = memcmp(code, jump_through_slot, sizeof jump_through_slot) == 0;
    bool is_conditional = code[0] == 0x0f && (code[1] & 0xf0) == 0x80;
    if (!through_slot && !is_conditional) {
        return (struct branch){0};
    }
    return (struct branch){LONG_JUMP_BYTES, displaced(code, address, LONG_JUMP_BYTES),
                           through_slot};
}

static struct branch call_before(const struct binary *binary, uint64_t return_address)
{
    uint64_t address = return_address - CALL_BYTES;
    const uint8_t *code = binary_bytes(binary, address, CALL_BYTES);

    if (code && code[0] == OPCODE_CALL) {
        return (struct branch){CALL_BYTES, displaced(code, address, CALL_BYTES), false};
    }
    /* Without a stub, as under -fno-plt. */
    address = return_address - LONG_JUMP_BYTES;
    code = binary_bytes(binary, address, LONG_JUMP_BYTES);
    if (code && memcmp(code, call_through_slot, sizeof call_through_slot) == 0) {
        return (struct branch){LONG_JUMP_BYTES, displaced(code, address, LONG_JUMP_BYTES), true};
    }
    return (struct branch){0};
}

static uint64_t slot_of_stub(const struct binary *binary, uint64_t address)
{
    const uint8_t *code = binary_bytes(binary, address, sizeof end_branch);

    address += code && memcmp(code, end_branch, sizeof end_branch) == 0 ? sizeof end_branch : 0;
    code = binary_bytes(binary, address, 1);
    address += code && code[0] == OPCODE_BOUND_PREFIX;
    code = binary_bytes(binary, address, LONG_JUMP_BYTES);
    struct branch jump = code ? jump_at(code, LONG_JUMP_BYTES, address) : (struct branch){0};
    return jump.through_slot ? jump.target : 0;
}

const struct instruction_set instruction_set_x86_64 = {
    .alignment = 1,
    .frame_pointer = 6,
    .stack_pointer = 7,
    .jump_at = jump_at,
    .call_before = call_before,
    .slot_of_stub = slot_of_stub,
};
