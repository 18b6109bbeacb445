/*
 * Builds a formula in our grammar from its parts, working out what is constant. Joining two terms
 * copies nothing and uses them up, so time and size stay linear.
 */
#ifndef TOOLS_CATALOG_PERF_PERF_TERMS_H
#define TOOLS_CATALOG_PERF_PERF_TERMS_H

#include "tools/support/memory.h"

#include <stdbool.h>

enum term_binding {
    TERM_COMPARISON,
    TERM_SUM,
    TERM_PRODUCT,
    TERM_OPERAND,
};

struct term {
    struct term_piece *first;
    struct term_piece *last;
    enum term_binding binding;
    bool is_constant;
    double value;
    /* Why it cannot be evaluated. This passes to whatever needs the term. */
    const char *problem;
};

/* What is not finite becomes n/a. */
struct term term_number(struct pool *pool, double value);
struct term term_name(struct pool *pool, const char *name);
struct term term_problem(struct pool *pool, const char *problem);

struct term term_negate(struct pool *pool, struct term operand);
/* The symbol is one of perf's: | ^ & < > + - * / %. */
struct term term_infix(struct pool *pool, char symbol, struct term left, struct term right);
struct term term_extreme(struct pool *pool, bool is_min, struct term left, struct term right);
struct term term_choice(struct pool *pool, struct term condition, struct term then,
                        struct term otherwise);

char *term_text(struct pool *pool, struct term term);

#endif
