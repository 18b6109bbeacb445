#include "tools/loops/translation.h"

#include <string.h>

enum {
    MAX_OPERANDS = 4,
    NEON_BITS = 128,
    X0 = FIRST_INTEGER_REGISTER,
};

struct operands {
    const cs_arm64 *detail;
    struct operand items[MAX_OPERANDS];
    size_t count;
};

static uint8_t register_number(arm64_reg name)
{
    if (name >= ARM64_REG_B0 && name <= ARM64_REG_S31) {
        return (uint8_t)(FIRST_FLOAT_REGISTER + (name - ARM64_REG_B0) % 32);
    }
    if (name >= ARM64_REG_V0 && name <= ARM64_REG_V31) {
        return (uint8_t)(FIRST_FLOAT_REGISTER + name - ARM64_REG_V0);
    }
    if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30) {
        return (uint8_t)(X0 + name - ARM64_REG_W0);
    }
    if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28) {
        return (uint8_t)(X0 + name - ARM64_REG_X0);
    }
    if (name == ARM64_REG_X29 || name == ARM64_REG_X30) {
        return (uint8_t)(X0 + 29 + name - ARM64_REG_X29);
    }
    return name == ARM64_REG_SP || name == ARM64_REG_WSP ? X0 + 31 : NO_REGISTER;
}

static struct operand operand_of(const cs_arm64_op *operand)
{
    unsigned shift = operand->shift.type == ARM64_SFT_LSL ? operand->shift.value & 63 : 0;
    uint64_t scale = (uint64_t)1 << shift;

    switch (operand->type) {
    case ARM64_OP_REG:
        return shift ? (struct operand){.index = register_number(operand->reg), .scale = scale}
                     : register_operand(register_number(operand->reg));
    case ARM64_OP_IMM:
        return (struct operand){.constant = (uint64_t)operand->imm * scale};
    case ARM64_OP_MEM:
        return (struct operand){.base = register_number(operand->mem.base),
                                .index = register_number(operand->mem.index),
                                .scale = scale,
                                .constant = (uint64_t)(int64_t)operand->mem.disp};
    default:
        return (struct operand){0};
    }
}

static bool translate_flow(const char *mnemonic, const struct operands *operands,
                           struct instruction *instruction)
{
    if (mnemonic_is(mnemonic, "bl blr* ")) {
        instruction->flow = FLOW_CALL;
        instruction->effects[0] =
            (struct effect){OPERATION_OTHER, register_operand(X0), {register_operand(X0)}};
        instruction->effects[1] = (struct effect){OPERATION_OTHER,
                                                  register_operand(FIRST_FLOAT_REGISTER),
                                                  {register_operand(FIRST_FLOAT_REGISTER)}};
    } else if (mnemonic_is(mnemonic, "b ")) {
        instruction->flow = FLOW_JUMP;
    } else if (mnemonic_is(mnemonic, "b.* cbz cbnz tbz tbnz ")) {
        instruction->flow = FLOW_BRANCH;
        instruction->effects[0] = (struct effect){
            OPERATION_MOVE,
            .inputs = {mnemonic[0] == 'b' ? register_operand(FLAGS_REGISTER) : operands->items[0]}};
    } else if (mnemonic_is(mnemonic, "ret* br* ")) {
        instruction->flow = FLOW_END;
    } else {
        return false;
    }
    instruction->target = operands->count > 0 ? operands->items[operands->count - 1].constant : 0;
    return true;
}

/* By the letter that the first register's name begins with, or the one that ends the mnemonic. */
static uint8_t bytes_moved(const cs_insn *decoded)
{
    const char *letters = "bhswdxqv";
    static const uint8_t bytes[] = {1, 2, 4, 4, 8, 8, 16, 16};
    char last = decoded->mnemonic[strlen(decoded->mnemonic) - 1];
    const char *letter = strchr(letters, strchr("bhw", last) ? last : decoded->op_str[0]);

    return letter && *letter ? bytes[letter - letters] : sizeof(uint64_t);
}

/* One or two registers, an address, and perhaps what is then added to its base. */
static void translate_transfer(const cs_insn *decoded, const struct operands *operands,
                               struct instruction *instruction)
{
    size_t registers = mnemonic_is(decoded->mnemonic, "ldp* stp ldnp stnp ") ? 2 : 1;
    struct operand memory = operands->items[registers];
    struct operand base = register_operand(memory.base);
    struct operand step = operands->count > registers + 1
                              ? operands->items[registers + 1]
                              : (struct operand){.constant = memory.constant};
    /* A pair's first register may be the base of the address too. */
    size_t first = registers == 2 && operands->items[0].base == memory.base;

    memory.memory_bytes = bytes_moved(decoded);
    memory.is_on_stack = memory.base == register_number(ARM64_REG_SP) ||
                         memory.base == register_number(ARM64_REG_X29);
    for (size_t i = 0; i < registers; i++) {
        instruction->effects[i ^ first] =
            decoded->mnemonic[0] == 'l'
                ? (struct effect){OPERATION_MOVE, operands->items[i], {memory}}
                : (struct effect){OPERATION_MOVE, memory, {operands->items[i]}};
        memory.constant += memory.memory_bytes;
    }
    if (operands->detail->writeback || operands->count > registers + 1) {
        instruction->effects[registers] = (struct effect){OPERATION_ADD, base, {base, step}};
    }
}

static enum operation operation_of(const char *mnemonic)
{
    static const struct {
        const char *mnemonics;
        enum operation operation;
    } known[] = {
        {"mov movz fmov sxtw uxtw adr adrp ", OPERATION_MOVE},
        {"add adds cmn ", OPERATION_ADD},
        {"sub subs cmp ", OPERATION_SUBTRACT},
        {"mul madd smull umull smaddl umaddl ", OPERATION_MULTIPLY},
        {"fadd* fsub fabd fmin* fmax* ", OPERATION_FLOAT_ADD},
        {"fmul* fnmul frecp* frsqrt* ", OPERATION_FLOAT_MULTIPLY},
        {"fmadd fmsub fnmadd fnmsub fmla fmls ", OPERATION_FLOAT_MULTIPLY_ADD},
        {"fdiv ", OPERATION_FLOAT_DIVIDE},
        {"fsqrt ", OPERATION_FLOAT_ROOT},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (mnemonic_is(mnemonic, known[i].mnemonics)) {
            return known[i].operation;
        }
    }
    return OPERATION_OTHER;
}

static struct effect effect_of(const char *mnemonic, const struct operands *operands)
{
    const struct operand *items = operands->items;
    struct operand flags = register_operand(FLAGS_REGISTER);
    struct effect effect = {operation_of(mnemonic), items[0], {items[1], items[2], items[3]}};

    if (mnemonic_is(mnemonic, "cmp cmn tst fcmp* ")) {
        effect = (struct effect){effect.operation, flags, {items[0], items[1]}};
    } else if (mnemonic_is(mnemonic, "ccm* fccmp* ")) {
        effect = (struct effect){OPERATION_OTHER, flags, {items[0], items[1], flags}};
    } else if (mnemonic_is(mnemonic, "cs* cinc cinv cneg fcsel ")) {
        effect.inputs[2] = flags;
    } else if (mnemonic_is(mnemonic, "fmla fmls movk bfi bfxil bit bif bsl ins ")) {
        effect.inputs[2] = items[0];
    } else if (mnemonic_is(mnemonic, "lsl sbfiz ubfiz ") && items[2].base == NO_REGISTER) {
        effect = (struct effect){OPERATION_MULTIPLY,
                                 items[0],
                                 {items[1], {.constant = (uint64_t)1 << (items[2].constant & 63)}}};
    }
    return effect;
}

void translate_aarch64(const cs_insn *decoded, struct instruction *instruction)
{
    const char *mnemonic = decoded->mnemonic;
    struct operands operands = {.detail = &decoded->detail->arm64};

    for (; operands.count < operands.detail->op_count && operands.count < MAX_OPERANDS;
         operands.count++) {
        operands.items[operands.count] = operand_of(&operands.detail->operands[operands.count]);
    }
    if (translate_flow(mnemonic, &operands, instruction) ||
        mnemonic_is(mnemonic, "nop hint prf* ")) {
        return;
    }
    if (mnemonic_is(mnemonic, "ldr* ldur* ldp* ldnp str* stur* stp stnp ")) {
        translate_transfer(decoded, &operands, instruction);
        return;
    }
    instruction->is_serial = mnemonic_is(mnemonic, "ld* st* cas* swp* sdiv udiv dmb dsb svc ");
    instruction->effects[0] = effect_of(mnemonic, &operands);
    if (mnemonic_is(mnemonic, "adds subs ands ")) {
        instruction->effects[1] =
            (struct effect){OPERATION_MOVE, register_operand(FLAGS_REGISTER), {operands.items[0]}};
    }
    if (instruction->effects[0].operation >= OPERATION_FLOAT_ADD) {
        instruction->is_vector = decoded->op_str[0] == 'v';
        instruction->float_bytes = strchr(decoded->op_str, 'd') ? sizeof(double) : sizeof(float);
        instruction->allowed_bits = NEON_BITS;
    }
}
