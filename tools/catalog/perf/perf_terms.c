#include "tools/catalog/perf/perf_terms.h"

#include "tools/catalog/formula/lexer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct term_piece {
    const char *text;
    struct term_piece *next;
};

static struct term piece(struct pool *pool, const char *text)
{
    struct term_piece *only = pool_allocate(pool, 1, sizeof *only);

    only->text = text;
    return (struct term){.first = only, .last = only, .binding = TERM_OPERAND};
}

static struct term join(struct term left, struct term right)
{
    left.last->next = right.first;
    return (struct term){
        .first = left.first,
        .last = right.last,
        .binding = TERM_OPERAND,
        .problem = left.problem ? left.problem : right.problem,
    };
}

static struct term call(struct pool *pool, const char *opening, const struct term *arguments,
                        size_t count)
{
    struct term term = piece(pool, opening);

    for (size_t i = 0; i < count; i++) {
        term = join(term, arguments[i]);
        term = join(term, piece(pool, i + 1 < count ? ", " : ")"));
    }
    return term;
}

static struct term bound(struct pool *pool, struct term term, enum term_binding binding)
{
    return term.binding < binding ? call(pool, "(", &term, 1) : term;
}

struct term term_number(struct pool *pool, double value)
{
    if (!isfinite(value)) {
        return piece(pool, "(0 / 0)");
    }
    /* Seventeen digits always come back as the same number, but fifteen read better. */
    const char *text = pool_format(pool, "%.15g", value);
    if (strtod(text, NULL) != value) {
        text = pool_format(pool, "%.17g", value);
    }
    struct term term = piece(pool, text);
    term.is_constant = true;
    term.value = value;
    return term;
}

struct term term_name(struct pool *pool, const char *name)
{
    return piece(pool, lexer_spell_name(pool, name));
}

struct term term_problem(struct pool *pool, const char *problem)
{
    struct term term = piece(pool, "");

    term.problem = problem;
    return term;
}

struct term term_negate(struct pool *pool, struct term operand)
{
    if (operand.is_constant) {
        return term_number(pool, 0 - operand.value);
    }
    return join(piece(pool, "-"), bound(pool, operand, TERM_OPERAND));
}

struct term term_extreme(struct pool *pool, bool is_min, struct term left, struct term right)
{
    const struct term arguments[] = {left, right};

    if (left.is_constant && right.is_constant) {
        bool left_wins = is_min == (left.value < right.value);
        return left_wins ? left : right;
    }
    return call(pool, is_min ? "min(" : "max(", arguments, COUNT_OF(arguments));
}

struct term term_choice(struct pool *pool, struct term condition, struct term then,
                        struct term otherwise)
{
    const struct term arguments[] = {condition, then, otherwise};

    if (condition.is_constant) {
        return condition.value != 0 ? then : otherwise;
    }
    return call(pool, "if(", arguments, COUNT_OF(arguments));
}

static struct term truth(struct pool *pool, struct term term)
{
    return term_choice(pool, term, term_number(pool, 1), term_number(pool, 0));
}

static struct term logic(struct pool *pool, char symbol, struct term left, struct term right)
{
    /* A constant goes first, where it can make the other side unnecessary. */
    struct term first = right.is_constant ? right : left;
    struct term second = truth(pool, right.is_constant ? left : right);

    if (symbol == '|') {
        return term_choice(pool, first, term_number(pool, 1), second);
    }
    if (symbol == '&') {
        return term_choice(pool, first, second, term_number(pool, 0));
    }
    return truth(pool, term_infix(pool, '-', truth(pool, first), second));
}

static double fold(char symbol, double left, double right)
{
    switch (symbol) {
    case '<':
        return left < right ? 1 : 0;
    case '>':
        return left > right ? 1 : 0;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return right == 0 ? NAN : left / right;
    default:
        return fmod(trunc(left), trunc(right));
    }
}

static enum term_binding binding_of(char symbol)
{
    if (symbol == '<' || symbol == '>') {
        return TERM_COMPARISON;
    }
    return symbol == '+' || symbol == '-' ? TERM_SUM : TERM_PRODUCT;
}

struct term term_infix(struct pool *pool, char symbol, struct term left, struct term right)
{
    if (symbol == '|' || symbol == '^' || symbol == '&') {
        return logic(pool, symbol, left, right);
    }
    if (left.is_constant && right.is_constant) {
        return term_number(pool, fold(symbol, left.value, right.value));
    }
    if (symbol == '%') {
        return term_problem(pool, "it takes a remainder (%) of counts");
    }
    enum term_binding binding = binding_of(symbol);
    struct term term = bound(pool, left, binding);

    term = join(term, piece(pool, pool_format(pool, " %c ", symbol)));
    term = join(term, bound(pool, right, binding + 1));
    term.binding = binding;
    return term;
}

char *term_text(struct pool *pool, struct term term)
{
    size_t length = 0;

    for (const struct term_piece *next = term.first; next; next = next->next) {
        length += strlen(next->text);
    }
    char *text = pool_allocate(pool, length + 1, 1);
    char *end = text;
    for (const struct term_piece *next = term.first; next; next = next->next) {
        end = stpcpy(end, next->text);
    }
    return text;
}
