/* A recorded path as a stack of named functions, with inlined and tail-called ones put back. */
#ifndef TOOLS_RESOLVE_STACKS_H
#define TOOLS_RESOLVE_STACKS_H

#include "tools/resolve/places.h"

struct stack_entry {
    struct scope *scope;
    /* Starts as the scope's; its neighbours may show it to be another's. */
    enum owner owner;
};

struct stack {
    /* Outermost first. */
    LIST(struct stack_entry) entries;
    /* The first entry has callers that were not found. */
    bool is_cut_short;
};

/* Set `places`, and zero the rest. */
struct stack_builder {
    struct places *places;
    /* The stacks that were found between pairs of places. */
    struct memo gaps;
    /* Places that stand for wrapped functions, found by their names' hashes. */
    struct memo wrapped;
    LIST(struct place *) chain;
    struct stack stack;
};

/* Valid until the next call. */
struct stack *stack_of_path(struct stack_builder *builder, record_ref path);
/* The same, with the functions that reached the wrapped one by a tail call. */
struct stack *stack_of_wrapped_call(struct stack_builder *builder, record_ref path,
                                    const char *symbol);
void stack_builder_free(struct stack_builder *builder);

/*
 * For a call that was seen from inside cudart. Stripped, a static cudart looks like the user's
 * code; but its entry is what calls the driver, and takes a single frame.
 */
void stack_mark_unnamed_cudart(struct stack *stack);

/*
 * Leaves only the user's functions above the innermost of them, and of a directive only its body.
 * A parallel region's first thread then has the same stack as the others.
 */
void stack_drop_outer_libraries(struct stack *stack);

/* How many entries there are up to and including the user's innermost. */
size_t stack_user_depth(const struct stack *stack);

#endif
