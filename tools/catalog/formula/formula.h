/*
 * Infix formulas: numbers, names, + - * /, unary minus, parentheses, < and > (1 or 0, looser than
 * + and -), min(...), max(...) and if(condition, then, else).
 * A name begins with a letter or an underscore, may go on with digits, dots and colons, and may end
 * in %. Any other name stands in braces, {page-faults}, or uses backslashes: page\-faults.
 */
#ifndef TOOLS_CATALOG_FORMULA_FORMULA_H
#define TOOLS_CATALOG_FORMULA_FORMULA_H

#include "tools/catalog/formula/lexer.h"

enum {
    FORMULA_MAX_DEPTH = 200
};

struct formula;

struct formula_error {
    /* In bytes; the first is 1. */
    size_t position;
    const char *message;
};

/* NULL on error. */
struct formula *formula_parse(const char *text, struct formula_error *error);

/* Here a bare name may hold hyphens where that gives a known name. The longest one wins. */
struct formula *formula_parse_among(const char *text, formula_name_test *is_known, void *context,
                                    struct formula_error *error);
/* The formula's own text, changed so that formula_parse finds the same names in it. */
char *formula_with_braces(const struct formula *formula, const char *text, struct pool *pool);

/* Takes NULL too. */
void formula_free(struct formula *formula);

/* The distinct names, in the order of their first use. They last as long as the formula. */
size_t formula_name_count(const struct formula *formula);
const char *formula_name(const struct formula *formula, size_t position);
/* The byte of that name's first use; the first is 1. */
size_t formula_name_position(const struct formula *formula, size_t position);

/* False if the name has no value. */
typedef bool formula_lookup(const char *name, void *context, double *value);

/*
 * False is n/a: an input is missing, or a step divides by zero or overflows. The branch that an if
 * does not take is not evaluated.
 */
bool formula_evaluate(const struct formula *formula, formula_lookup *lookup, void *context,
                      double *value);

#endif
