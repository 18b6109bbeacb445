/*
 * A function that ends in a call often jumps instead, and leaves no frame. Its caller's call
 * instruction still names it, and its code shows the jump.
 */
#ifndef TOOLS_RESOLVE_TAIL_CALLS_H
#define TOOLS_RESOLVE_TAIL_CALLS_H

#include "tools/resolve/places.h"

enum {
    MAX_TAIL_CALLS = 3
};

struct tail_calls {
    /* The jumps, outermost first. */
    struct place *jumps[MAX_TAIL_CALLS];
    size_t count;
    /* Several lines could have made the jump; only the first function is certain. */
    bool ambiguous;
    /* Instead of jumps: the caller called this symbol of another module, which is not the callee.
     */
    const char *import;
};

/* What lies between two neighbouring frames of a stack. */
struct tail_calls tail_calls_between(struct places *places, const struct place *caller,
                                     const struct place *callee);

/* The symbol that a linker's stub at the place jumps to, or NULL. */
const char *tail_calls_target_of_stub(const struct place *place);

#endif
