#include "tools/resolve/tail_calls.h"

#include "tools/support/text.h"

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

struct jump {
    /* 0 if these bytes are not one. */
    size_t length;
    uint64_t target;
    bool through_slot;
};

struct search {
    struct places *places;
    struct code_module *module;
    const struct place *callee;
    uint64_t chain[MAX_TAIL_CALLS];
    struct tail_calls result;
};

/* Displacements come last in the instruction, and count from its end. */
static uint64_t displaced(const uint8_t *code, uint64_t address, size_t length)
{
    int32_t displacement;

    memcpy(&displacement, code + length - sizeof displacement, sizeof displacement);
    return address + length + (uint64_t)(int64_t)displacement;
}

static struct jump decode_jump(const uint8_t *code, uint64_t available, uint64_t address)
{
    if (available >= SHORT_JUMP_BYTES && code[0] == OPCODE_SHORT_JUMP) {
        uint64_t target = address + SHORT_JUMP_BYTES + (uint64_t)(int64_t)(int8_t)code[1];
        return (struct jump){SHORT_JUMP_BYTES, target, false};
    }
    if (available >= CALL_BYTES && code[0] == OPCODE_JUMP) {
        return (struct jump){CALL_BYTES, displaced(code, address, CALL_BYTES), false};
    }
    if (available < LONG_JUMP_BYTES) {
        return (struct jump){0};
    }
    bool through_slot = memcmp(code, jump_through_slot, sizeof jump_through_slot) == 0;
    bool is_conditional = code[0] == 0x0f && (code[1] & 0xf0) == 0x80;
    if (!through_slot && !is_conditional) {
        return (struct jump){0};
    }
    return (struct jump){LONG_JUMP_BYTES, displaced(code, address, LONG_JUMP_BYTES), through_slot};
}

/* The symbol that a linker's stub at the address jumps to, or NULL. */
static const char *import_of_stub(struct binary *binary, uint64_t address)
{
    const uint8_t *code = binary_bytes(binary, address, sizeof end_branch);

    if (!code || !binary_is_scaffolding(binary, address)) {
        return NULL;
    }
    address += memcmp(code, end_branch, sizeof end_branch) == 0 ? sizeof end_branch : 0;
    code = binary_bytes(binary, address, 1);
    address += code && code[0] == OPCODE_BOUND_PREFIX;
    code = binary_bytes(binary, address, LONG_JUMP_BYTES);
    struct jump jump = code ? decode_jump(code, LONG_JUMP_BYTES, address) : (struct jump){0};
    return jump.through_slot ? binary_import_at(binary, jump.target) : NULL;
}

const char *tail_calls_target_of_stub(const struct place *place)
{
    bool is_readable = place->module && place->module->binary;

    return is_readable ? import_of_stub(place->module->binary, place->address) : NULL;
}

static bool is_callees_start(const struct search *search, uint64_t address)
{
    return search->callee->module == search->module && search->callee->function_start == address;
}

static bool reaches_callee(const struct search *search, struct jump jump)
{
    struct binary *binary = search->module->binary;
    const char *import = jump.through_slot ? binary_import_at(binary, jump.target)
                                           : import_of_stub(binary, jump.target);

    if (import) {
        return text_equals(import, search->callee->scopes[0].symbol);
    }
    return !jump.through_slot && is_callees_start(search, jump.target);
}

/* A compiler may copy one statement into several branches. */
static bool is_same_line(const struct place *one, const struct place *other)
{
    const struct profile_frame *one_frame = &one->scopes[one->scope_count - 1].frame;
    const struct profile_frame *other_frame = &other->scopes[other->scope_count - 1].frame;

    return one == other || (one_frame->line != MISSING && one_frame->line == other_frame->line &&
                            one->function_start == other->function_start);
}

static void note_chain(struct search *search, size_t count)
{
    struct tail_calls *result = &search->result;
    bool is_first = result->count == 0;

    result->ambiguous |= !is_first && result->count != count;
    for (size_t i = 0; i < count && !result->ambiguous; i++) {
        struct place *jump = places_at(search->places, search->module, search->chain[i]);
        if (is_first) {
            result->jumps[result->count++] = jump;
        } else if (!is_same_line(result->jumps[i], jump)) {
            result->ambiguous = true;
        }
    }
}

/* Every byte is tried as a jump. One that hits a function's very start by chance is most rare. */
static void follow(struct search *search, uint64_t start, size_t depth)
{
    struct binary_function function;

    if (!binary_find_function(search->module->binary, start, &function) ||
        function.start != start) {
        return;
    }
    uint64_t size = function.end - start;
    const uint8_t *code = binary_bytes(search->module->binary, start, size);
    for (uint64_t offset = 0; code && offset < size; offset++) {
        struct jump jump = decode_jump(code + offset, size - offset, start + offset);
        if (jump.length == 0 || jump.target - start < size) {
            continue;
        }
        search->chain[depth] = start + offset + jump.length - 1;
        if (reaches_callee(search, jump)) {
            note_chain(search, depth + 1);
        } else if (!jump.through_slot && depth + 1 < MAX_TAIL_CALLS) {
            follow(search, jump.target, depth + 1);
        }
    }
}

/* The symbol that the caller called without a stub, as under -fno-plt; or NULL. */
static const char *import_called_directly(const struct place *caller)
{
    uint64_t call = caller->address + 1 - LONG_JUMP_BYTES;
    const uint8_t *code = binary_bytes(caller->module->binary, call, LONG_JUMP_BYTES);

    if (!code || memcmp(code, call_through_slot, sizeof call_through_slot) != 0) {
        return NULL;
    }
    return binary_import_at(caller->module->binary, displaced(code, call, LONG_JUMP_BYTES));
}

struct tail_calls tail_calls_between(struct places *places, const struct place *caller,
                                     const struct place *callee)
{
    struct search search = {.places = places, .module = caller->module, .callee = callee};
    uint64_t call = caller->address + 1 - CALL_BYTES;

    if (!caller->module || caller->module->owner != OWNER_USER || !caller->module->binary ||
        text_contains(callee->scopes[0].symbol, ".cold")) {
        return search.result;
    }
    const uint8_t *code = binary_bytes(caller->module->binary, call, CALL_BYTES);
    bool is_plain_call = code && code[0] == OPCODE_CALL;
    uint64_t target = is_plain_call ? displaced(code, call, CALL_BYTES) : 0;
    const char *import = is_plain_call ? import_of_stub(caller->module->binary, target)
                                       : import_called_directly(caller);
    if (import) {
        search.result.import = text_equals(import, callee->scopes[0].symbol) ? NULL : import;
    } else if (is_plain_call && !is_callees_start(&search, target)) {
        follow(&search, target, 0);
    }
    return search.result;
}
