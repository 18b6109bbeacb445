/* A parsed formula, as its parser hands it to its evaluator. */
#ifndef TOOLS_CATALOG_FORMULA_STEPS_H
#define TOOLS_CATALOG_FORMULA_STEPS_H

#include "tools/support/memory.h"

#include <stdbool.h>

enum step_kind {
    STEP_NUMBER,
    STEP_NAME,
    STEP_NEGATE,
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_MIN,
    STEP_MAX,
    STEP_LESS,
    STEP_GREATER,
    STEP_JUMP,
    STEP_JUMP_IF_ZERO,
};

struct name_use {
    const char *name;
    /* The bytes that spell it in the text. */
    size_t offset;
    size_t length;
    /* Only the caller's test kept its hyphens from being minus signs. */
    bool is_ambiguous;
};

struct step {
    enum step_kind kind;
    union {
        double number;
        struct name_use use;
        size_t jump_target;
    };
};

/* In postfix order, so that evaluating a long sum needs no recursion. */
struct formula {
    LIST(struct step) steps;
    LIST(struct name_use) first_uses;
    struct pool pool;
};

#endif
