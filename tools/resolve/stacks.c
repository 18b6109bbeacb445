#include "tools/resolve/stacks.h"

#include "tools/resolve/tail_calls.h"
#include "tools/support/text.h"
#include "tools/symbols/names.h"

#include <stdlib.h>

static void push_scope(struct stack *stack, struct scope *scope)
{
    *LIST_PUSH(stack->entries) = (struct stack_entry){scope, scope->owner};
}

static void push_place(struct stack *stack, struct place *place)
{
    for (size_t i = 0; i < place->scope_count; i++) {
        push_scope(stack, &place->scopes[i]);
    }
}

static struct scope *without_line(struct places *places, const struct scope *scope)
{
    struct scope *copy = pool_allocate(&places->pool, 1, sizeof *copy);

    *copy = *scope;
    copy->frame.line = MISSING;
    copy->frame.offset = MISSING;
    copy->number = MISSING;
    return copy;
}

static bool is_api_wrapper(const struct scope *scope)
{
    return scope->owner == OWNER_SHIM &&
           (text_starts_with(scope->symbol, "cu") || text_starts_with(scope->symbol, "__cuda") ||
            text_starts_with(scope->symbol, "GOACC_") || text_starts_with(scope->symbol, "acc_"));
}

static bool is_wrapped_function(const struct place *place)
{
    return !place->module && place->scopes[0].symbol;
}

/* What stands between a caller and the next frame on the stack. */
struct gap {
    struct stack stack;
    /* Its entry is that frame, under a better name. */
    bool replaces_callee;
};

/* The memcpy that suits the CPU, or _IO_fgets, is known to the user by the name that was called. */
static struct scope *named_by_import(struct places *places, const struct place *callee,
                                     const char *import)
{
    struct scope *scope = without_line(places, &callee->scopes[0]);

    scope->frame.function = text_as_utf8(places->texts, name_of_function(&places->pool, import));
    scope->frame.unbounded = false;
    return scope;
}

static struct gap *fill_gap(struct places *places, const struct place *caller,
                            const struct place *callee)
{
    struct tail_calls found = tail_calls_between(places, caller, callee);
    struct gap *filled = pool_allocate(&places->pool, 1, sizeof *filled);
    struct stack *gap = &filled->stack;

    /* Elsewhere, another name for the callee is more likely an alias than a function. */
    if (found.import && (is_api_wrapper(&callee->scopes[0]) || is_wrapped_function(callee))) {
        const char *name = name_of_function(&places->pool, found.import);
        push_scope(gap, places_named_scope(places, name, owner_of_import(name)));
    } else if (found.import && callee->module && callee->module->owner == OWNER_SYSTEM) {
        push_scope(gap, named_by_import(places, callee, found.import));
        filled->replaces_callee = true;
    } else if (found.ambiguous) {
        push_scope(gap, without_line(places, &found.jumps[0]->scopes[0]));
    } else {
        for (size_t i = 0; i < found.count; i++) {
            push_place(gap, found.jumps[i]);
        }
    }
    if (gap->entries.items) {
        pool_adopt(&places->pool, gap->entries.items);
    }
    return filled;
}

/* Returns whether the callee is pushed too. */
static bool push_gap(struct stack_builder *builder, const struct place *caller,
                     const struct place *callee)
{
    const struct gap *gap = memo_find(&builder->gaps, MEMO_KEY(caller, callee));

    if (!gap) {
        gap = memo_keep(&builder->gaps, MEMO_KEY(caller, callee),
                        fill_gap(builder->places, caller, callee));
    }
    for (size_t i = 0; i < gap->stack.entries.count; i++) {
        push_scope(&builder->stack, gap->stack.entries.items[i].scope);
    }
    return gap->replaces_callee;
}

/* A static cudart's entry sits among the user's functions, and is told by what it calls. */
static void mark_static_cudart(struct stack *stack)
{
    for (size_t i = 0; i + 1 < stack->entries.count; i++) {
        struct stack_entry *entry = &stack->entries.items[i];
        if (entry->owner == OWNER_USER && entry[1].owner == OWNER_CUDA_INTERNAL &&
            !entry->scope->frame.file &&
            owner_name_looks_like_cudart(entry->scope->frame.function)) {
            entry->owner = OWNER_CUDA;
        }
    }
}

struct stack *stack_of_path(struct stack_builder *builder, record_ref path)
{
    builder->chain.count = 0;
    builder->stack.entries.count = 0;
    builder->stack.is_cut_short = false;
    while (path != 0) {
        const struct record_frame *frame = recording_record(builder->places->recording, path);
        if (!frame->parent && !frame->module && frame->address == RECORDING_GAP_ADDRESS) {
            builder->stack.is_cut_short = true;
            break;
        }
        struct place *place = places_of_frame(builder->places, frame);
        *LIST_PUSH(builder->chain) = place;
        path = frame->parent;
    }
    for (size_t i = builder->chain.count; i-- > 0;) {
        struct place **place = &builder->chain.items[i];
        if (i + 1 == builder->chain.count || !push_gap(builder, place[1], place[0])) {
            push_place(&builder->stack, *place);
        }
    }
    mark_static_cudart(&builder->stack);
    return &builder->stack;
}

static const struct place *wrapped_place(struct stack_builder *builder, const char *symbol)
{
    struct index_key key = {index_hash_text(symbol), 0};
    struct place *place = memo_find(&builder->wrapped, key);

    if (place) {
        return place;
    }
    place = pool_allocate(&builder->places->pool, 1, sizeof *place);
    place->scopes = places_named_scope(builder->places, symbol, OWNER_USER);
    place->scopes->symbol = symbol;
    place->scope_count = 1;
    return memo_keep(&builder->wrapped, key, place);
}

struct stack *stack_of_wrapped_call(struct stack_builder *builder, record_ref path,
                                    const char *symbol)
{
    struct stack *stack = stack_of_path(builder, path);

    if (builder->chain.count > 0) {
        push_gap(builder, builder->chain.items[0], wrapped_place(builder, symbol));
    }
    return stack;
}

void stack_builder_free(struct stack_builder *builder)
{
    memo_free(&builder->gaps);
    memo_free(&builder->wrapped);
    free(builder->chain.items);
    free(builder->stack.entries.items);
}

size_t stack_user_depth(const struct stack *stack)
{
    size_t depth = stack->entries.count;

    while (depth > 0 && stack->entries.items[depth - 1].owner != OWNER_USER) {
        depth--;
    }
    return depth;
}

void stack_mark_unnamed_cudart(struct stack *stack)
{
    size_t depth = stack_user_depth(stack);

    if (depth < 2 || depth == stack->entries.count) {
        return;
    }
    struct stack_entry *entry = &stack->entries.items[depth - 1];
    if (!entry->scope->symbol && !entry->scope->frame.file &&
        entry[1].owner == OWNER_CUDA_INTERNAL && entry[1].scope->module != entry->scope->module) {
        entry->owner = OWNER_CUDA;
    }
}

void stack_drop_outer_libraries(struct stack *stack)
{
    struct stack_entry *entries = stack->entries.items;
    size_t depth = stack_user_depth(stack);
    size_t kept = 0;

    for (size_t i = 0; i < stack->entries.count; i++) {
        const struct profile_frame *frame = &entries[i].scope->frame;
        if (i < depth && entries[i].owner != OWNER_USER) {
            continue;
        }
        kept -= kept > 0 && frame->outlined &&
                text_equals(entries[kept - 1].scope->frame.function, frame->function);
        entries[kept++] = entries[i];
    }
    stack->entries.count = kept;
}
