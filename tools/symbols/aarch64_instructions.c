#include "tools/symbols/instruction_set.h"

#include <string.h>

enum {
    INSTRUCTION_BYTES = 4,
    /* With a landing pad, and with a signed slot, a stub has two more than the usual four. */
    MAX_STUB_INSTRUCTIONS = 6,
    PAGE_SHIFT = 12,
};

#define LANDING_PAD 0xd503245fU
#define JUMP_TO_X17 0xd61f0220U

/* An instruction with a signed distance, counted in instructions. */
struct form {
    uint32_t mask;
    uint32_t bits;
    unsigned lowest_distance_bit;
    unsigned distance_bits;
};

static const struct form call = {0xfc000000, 0x94000000, 0, 26};
static const struct form jumps[] = {
    /* b, b.cond, cbz and cbnz, tbz and tbnz */
    {0xfc000000, 0x14000000, 0, 26},
    {0xff000000, 0x54000000, 5, 19},
    {0x7e000000, 0x34000000, 5, 19},
    {0x7e000000, 0x36000000, 5, 14},
};

static uint64_t field(uint32_t instruction, unsigned lowest, unsigned count)
{
    return instruction >> lowest & ((1U << count) - 1);
}

static uint64_t signed_field(uint32_t instruction, unsigned lowest, unsigned count)
{
    uint64_t sign = (uint64_t)1 << (count - 1);

    return (field(instruction, lowest, count) ^ sign) - sign;
}

/* 0 is no instruction. */
static uint32_t instruction_in(const uint8_t *code)
{
    uint32_t instruction = 0;

    if (code) {
        memcpy(&instruction, code, sizeof instruction);
    }
    return instruction;
}

static uint32_t instruction_at(const struct binary *binary, uint64_t address)
{
    return instruction_in(binary_bytes(binary, address, INSTRUCTION_BYTES));
}

static struct branch decode(uint32_t instruction, struct form form, uint64_t address)
{
    uint64_t distance = signed_field(instruction, form.lowest_distance_bit, form.distance_bits);

    if ((instruction & form.mask) != form.bits) {
        return (struct branch){0};
    }
    return (struct branch){INSTRUCTION_BYTES, address + distance * INSTRUCTION_BYTES, false};
}

static struct branch jump_at(const uint8_t *code, uint64_t available, uint64_t address)
{
    uint32_t instruction = instruction_in(available >= INSTRUCTION_BYTES ? code : NULL);
    struct branch jump = {0};

    for (size_t i = 0; i < sizeof jumps / sizeof *jumps && jump.length == 0; i++) {
        jump = decode(instruction, jumps[i], address);
    }
    return jump;
}

static struct branch call_before(const struct binary *binary, uint64_t return_address)
{
    uint64_t address = return_address - INSTRUCTION_BYTES;

    return decode(instruction_at(binary, address), call, address);
}

/* adrp x16, page; ldr x17, [x16, slot] */
static uint64_t slot_loaded_at(const struct binary *binary, uint64_t address)
{
    uint32_t page = instruction_at(binary, address);
    uint32_t load = instruction_at(binary, address + INSTRUCTION_BYTES);

    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) {
        return 0;
    }
    uint64_t pages = signed_field(page, 5, 19) << 2 | field(page, 29, 2);
    return (((address >> PAGE_SHIFT) + pages) << PAGE_SHIFT) +
           field(load, 10, 12) * sizeof(uint64_t);
}

/* A sample may have interrupted any of its instructions. */
static uint64_t slot_of_stub(const struct binary *binary, uint64_t address)
{
    address += instruction_at(binary, address) == LANDING_PAD ? INSTRUCTION_BYTES : 0;
    for (int step = 0; step < MAX_STUB_INSTRUCTIONS; step++) {
        uint64_t slot = slot_loaded_at(binary, address);
        address -= INSTRUCTION_BYTES;
        if (slot != 0 || instruction_at(binary, address) == JUMP_TO_X17) {
            return slot;
        }
    }
    return 0;
}

const struct instruction_set instruction_set_aarch64 = {
    .alignment = INSTRUCTION_BYTES,
    .frame_pointer = 29,
    .stack_pointer = 31,
    .jump_at = jump_at,
    .call_before = call_before,
    .slot_of_stub = slot_of_stub,
};
