#include "tools/loops/translation.h"

#include <string.h>

enum {
    MAX_OPERANDS = 4,
    SSE_BITS = 128,
    AVX_BITS = 256,
    RAX = FIRST_INTEGER_REGISTER,
    RDI = FIRST_INTEGER_REGISTER + 5,
    R8 = FIRST_INTEGER_REGISTER + 8,
    FIRST_MASK = FIRST_INTEGER_REGISTER + 16,
};

/* In Intel's order: the destination comes first. */
struct operands {
    struct operand items[MAX_OPERANDS];
    size_t count;
    /* An AVX instruction does not read its destination, but has one more source. */
    bool is_avx;
};

static uint8_t register_number(x86_reg name)
{
    static const x86_reg first_eight[][4] = {
        {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL},
        {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL},
        {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL},
        {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL},
        {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
        {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
        {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
        {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
    };

    if (name >= X86_REG_XMM0 && name <= X86_REG_ZMM31) {
        return (uint8_t)(FIRST_FLOAT_REGISTER + (name - X86_REG_XMM0) % 32);
    }
    if (name >= X86_REG_R8 && name <= X86_REG_R15) {
        return (uint8_t)(R8 + name - X86_REG_R8);
    }
    if (name >= X86_REG_R8B && name <= X86_REG_R15W) {
        return (uint8_t)(R8 + (name - X86_REG_R8B) % 8);
    }
    if (name >= X86_REG_K0 && name <= X86_REG_K7) {
        return (uint8_t)(FIRST_MASK + name - X86_REG_K0);
    }
    for (size_t i = 0; i < COUNT_OF(first_eight); i++) {
        for (size_t width = 0; width < COUNT_OF(first_eight[i]); width++) {
            if (first_eight[i][width] == name) {
                return (uint8_t)(RAX + i);
            }
        }
    }
    return NO_REGISTER;
}

static struct operand operand_of(const cs_insn *decoded, const cs_x86_op *operand)
{
    if (operand->type == X86_OP_REG) {
        return register_operand(register_number(operand->reg));
    }
    if (operand->type == X86_OP_IMM) {
        return (struct operand){
            .constant = (uint64_t)(operand->size == 4 ? (int32_t)operand->imm : operand->imm)};
    }
    uint64_t start = operand->mem.base == X86_REG_RIP ? decoded->address + decoded->size : 0;
    return (struct operand){
        .base = register_number(operand->mem.base),
        .index = register_number(operand->mem.index),
        .memory_bytes = decoded->id == X86_INS_LEA ? 0 : operand->size,
        .is_on_stack = operand->mem.index == X86_REG_INVALID &&
                       (operand->mem.base == X86_REG_RSP ||
                        (operand->mem.base == X86_REG_RBP && operand->mem.disp < 0)),
        .scale = (uint64_t)operand->mem.scale,
        .constant = start + (uint64_t)operand->mem.disp,
    };
}

static bool translate_flow(const cs_insn *decoded, const char *mnemonic,
                           const struct operands *operands, struct instruction *instruction)
{
    const struct operand *target = &operands->items[0];
    bool is_fixed = target->base == NO_REGISTER && target->index == NO_REGISTER;

    if (mnemonic_is(mnemonic, "call ")) {
        instruction->flow = FLOW_CALL;
        instruction->effects[0] =
            (struct effect){OPERATION_OTHER, register_operand(RAX), {register_operand(RDI)}};
        instruction->effects[1] = (struct effect){OPERATION_OTHER,
                                                  register_operand(FIRST_FLOAT_REGISTER),
                                                  {register_operand(FIRST_FLOAT_REGISTER)}};
    } else if (decoded->id == X86_INS_JMP) {
        instruction->flow = is_fixed && !target->memory_bytes ? FLOW_JUMP : FLOW_END;
    } else if (mnemonic[0] == 'j') {
        instruction->flow = FLOW_BRANCH;
        instruction->effects[0] =
            (struct effect){OPERATION_MOVE, .inputs = {register_operand(FLAGS_REGISTER)}};
    } else if (mnemonic_is(mnemonic, "ret* ud2 hlt int3 ")) {
        instruction->flow = FLOW_END;
    } else {
        return false;
    }
    instruction->target = is_fixed ? target->constant : 0;
    instruction->through_slot = target->memory_bytes > 0;
    return true;
}

/* The last two operands are the sources, also where the first of them is the destination. */
static struct effect binary_effect(enum operation operation, const struct operands *operands)
{
    size_t first = operands->count > 2 ? operands->count - 2 : 0;

    return (struct effect){
        operation, operands->items[0], {operands->items[first], operands->items[first + 1]}};
}

/* The digits of vfmadd231sd number the two factors, and then what is added. */
static struct effect fused_effect(const char *mnemonic, const struct operands *operands)
{
    const char *digits = strpbrk(mnemonic, "123");
    struct effect effect = {OPERATION_FLOAT_MULTIPLY_ADD, .output = operands->items[0]};

    for (size_t i = 0; i < MAX_INPUTS; i++) {
        /* AMD's older form has no digits, and four operands. */
        effect.inputs[i] = operands->items[digits ? (size_t)(digits[i] - '1') % MAX_INPUTS : i + 1];
    }
    return effect;
}

static bool translate_arithmetic(const char *mnemonic, const struct operands *operands,
                                 struct instruction *instruction)
{
    size_t length = strlen(mnemonic);
    const char *type = mnemonic + (length > 2 ? length - 2 : 0);
    struct effect *effect = &instruction->effects[0];

    if (!mnemonic_is(type, "ss sd ps pd ") || operands->count < 2) {
        return false;
    }
    if (mnemonic_is(mnemonic, "add* sub* min* max* hadd* hsub* ")) {
        *effect = binary_effect(OPERATION_FLOAT_ADD, operands);
    } else if (mnemonic_is(mnemonic, "mul* ")) {
        *effect = binary_effect(OPERATION_FLOAT_MULTIPLY, operands);
    } else if (mnemonic_is(mnemonic, "div* ")) {
        *effect = binary_effect(OPERATION_FLOAT_DIVIDE, operands);
    } else if (mnemonic_is(mnemonic, "fmadd* fmsub* fnmadd* fnmsub* ")) {
        *effect = fused_effect(mnemonic, operands);
    } else if (mnemonic_is(mnemonic, "sqrt* rsqrt* rcp* ")) {
        /* The estimates are as fast as a product. */
        *effect =
            (struct effect){mnemonic[0] == 's' ? OPERATION_FLOAT_ROOT : OPERATION_FLOAT_MULTIPLY,
                            operands->items[0],
                            {operands->items[operands->count - 1]}};
    } else {
        return false;
    }
    instruction->is_vector = type[0] == 'p';
    instruction->float_bytes = type[1] == 's' ? sizeof(float) : sizeof(double);
    instruction->allowed_bits = operands->is_avx ? AVX_BITS : SSE_BITS;
    return true;
}

static bool are_same_register(struct operand one, struct operand other)
{
    return one.base != NO_REGISTER && one.base == other.base && !one.memory_bytes &&
           !other.memory_bytes;
}

/* What counters and addresses are made of. Its operation is OPERATION_OTHER for anything else. */
static struct effect integer_effect(const char *mnemonic, const struct operands *operands)
{
    struct effect effect = binary_effect(OPERATION_OTHER, operands);

    if (mnemonic_is(mnemonic, "add inc ")) {
        effect.operation = OPERATION_ADD;
    } else if (mnemonic_is(mnemonic, "sub dec ")) {
        effect.operation = OPERATION_SUBTRACT;
    } else if (mnemonic_is(mnemonic, "imul ")) {
        effect.operation = OPERATION_MULTIPLY;
    } else if (mnemonic_is(mnemonic, "neg ")) {
        effect = (struct effect){OPERATION_SUBTRACT, effect.output, {{0}, effect.output}};
    } else if (mnemonic_is(mnemonic, "shl sal ") && effect.inputs[1].base == NO_REGISTER) {
        effect.operation = OPERATION_MULTIPLY;
        effect.inputs[1].constant = (uint64_t)1 << (effect.inputs[1].constant & 63);
    }
    if (mnemonic_is(mnemonic, "inc dec ")) {
        effect.inputs[1].constant = 1;
    }
    return effect;
}

static struct effect other_effect(const char *mnemonic, const struct operands *operands)
{
    struct operand first = operands->items[0];
    struct operand last = operands->items[operands->count - 1];
    struct operand flags = register_operand(FLAGS_REGISTER);
    struct effect effect = integer_effect(mnemonic, operands);
    bool has_twins = are_same_register(effect.inputs[0], effect.inputs[1]);

    if (effect.operation != OPERATION_OTHER) {
        return effect;
    }
    if (mnemonic_is(mnemonic, "mov* lea kmov* ") &&
        (first.memory_bytes > 0 || !mnemonic_is(mnemonic, "movh* movl* "))) {
        return (struct effect){OPERATION_MOVE, first, {last}};
    }
    if (has_twins && mnemonic_is(mnemonic, "xor* pxor* ")) {
        return (struct effect){OPERATION_MOVE, .output = first};
    }
    if (mnemonic_is(mnemonic, "cmp ")) {
        return (struct effect){OPERATION_SUBTRACT, flags, {first, last}};
    }
    if (mnemonic_is(mnemonic, "test bt comis* ucomis* ptest kortest* ")) {
        return (struct effect){has_twins ? OPERATION_MOVE : OPERATION_OTHER, flags, {first, last}};
    }
    if (mnemonic_is(mnemonic, "cvt* broadcast* pbroadcast* pmov* ")) {
        effect = (struct effect){OPERATION_OTHER, first, {last}};
    } else if (mnemonic_is(mnemonic, "round* rndscale* pshuf* ") && operands->count > 2) {
        effect = (struct effect){OPERATION_OTHER, first, {effect.inputs[0]}};
    } else if (mnemonic_is(mnemonic, "set* ")) {
        effect = (struct effect){OPERATION_OTHER, first, {flags}};
    } else if (mnemonic_is(mnemonic, "cmov* adc sbb ")) {
        effect.inputs[2] = flags;
    } else if (operands->count > 2) {
        effect.inputs[2] = operands->items[operands->is_avx ? 1 : 0];
    }
    return effect;
}

void translate_x86_64(const cs_insn *decoded, struct instruction *instruction)
{
    const cs_x86 *detail = &decoded->detail->x86;
    /* Prefixes such as "lock" and "notrack" come first. */
    const char *space = strrchr(decoded->mnemonic, ' ');
    const char *mnemonic = space ? space + 1 : decoded->mnemonic;
    struct operands operands = {.is_avx = mnemonic[0] == 'v'};

    mnemonic += operands.is_avx;
    for (; operands.count < detail->op_count && operands.count < MAX_OPERANDS; operands.count++) {
        operands.items[operands.count] = operand_of(decoded, &detail->operands[operands.count]);
    }
    if (translate_flow(decoded, mnemonic, &operands, instruction) ||
        translate_arithmetic(mnemonic, &operands, instruction) ||
        mnemonic_is(mnemonic, "nop cdqe cwde endbr64 zeroupper prefetch* ")) {
        return;
    }
    instruction->is_serial = space || operands.count == 0 ||
                             mnemonic_is(mnemonic, "f* div idiv mul push pop xchg ") ||
                             (operands.count == 1 && mnemonic_is(mnemonic, "imul "));
    if (operands.count == 0) {
        return;
    }
    instruction->effects[0] = other_effect(mnemonic, &operands);
    if (mnemonic_is(mnemonic, "add sub inc dec and or xor neg shl shr sar ")) {
        instruction->effects[1] =
            (struct effect){OPERATION_MOVE, register_operand(FLAGS_REGISTER), {operands.items[0]}};
    }
}
