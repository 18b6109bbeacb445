#include "tools/resolve/tail_calls.h"

#include "tools/support/text.h"
#include "tools/symbols/instruction_set.h"

struct search {
    struct places *places;
    struct code_module *module;
    const struct place *callee;
    uint64_t chain[MAX_TAIL_CALLS];
    struct tail_calls result;
    /* A jump to any other module will do. */
    bool takes_any_import;
};

const char *tail_calls_target_of_stub(const struct place *place)
{
    bool is_readable = place->module && place->module->binary;

    return is_readable ? import_of_stub(place->module->binary, place->address) : NULL;
}

static bool is_callees_start(const struct search *search, uint64_t address)
{
    return search->callee->module == search->module && search->callee->function_start == address;
}

static bool reaches_callee(const struct search *search, struct branch jump)
{
    const char *import = import_of_branch(search->module->binary, jump);

    if (import) {
        return search->takes_any_import || text_equals(import, search->callee->scopes[0].symbol);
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

/* On x86-64 every byte is tried. A false jump that hits a function's very start is most rare. */
static void follow(struct search *search, uint64_t start, size_t depth)
{
    const struct instruction_set *instructions = instruction_set_of(search->module->binary);
    struct binary_function function;

    if (!binary_find_function(search->module->binary, start, &function) ||
        function.start != start) {
        return;
    }
    uint64_t size = function.end - start;
    const uint8_t *code = binary_bytes(search->module->binary, start, size);
    for (uint64_t offset = 0; code && offset < size; offset += instructions->alignment) {
        struct branch jump = instructions->jump_at(code + offset, size - offset, start + offset);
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

struct tail_calls tail_calls_between(struct places *places, const struct place *caller,
                                     const struct place *callee)
{
    struct search search = {.places = places, .module = caller->module, .callee = callee};

    if (!caller->module || caller->module->owner != OWNER_USER || !caller->module->binary ||
        text_contains(callee->scopes[0].symbol, ".cold")) {
        return search.result;
    }
    struct binary *binary = caller->module->binary;
    struct branch call = instruction_set_of(binary)->call_before(binary, caller->address + 1);
    if (call.length == 0) {
        return search.result;
    }
    const char *import = import_of_branch(binary, call);
    if (import) {
        search.result.import = text_equals(import, callee->scopes[0].symbol) ? NULL : import;
    } else if (!call.through_slot && !is_callees_start(&search, call.target)) {
        follow(&search, call.target, 0);
        /* A library's function may have another name inside, or have jumped on in its turn. */
        if (search.result.count == 0 && callee->module && callee->module != caller->module) {
            search.takes_any_import = true;
            follow(&search, call.target, 0);
        }
    }
    return search.result;
}
