/* Formulas drawn from a fixed seed, so that a failure comes back on every run. */
#include "tests/support/testing.h"

#include "tools/catalog/formula/formula.h"
#include "tools/support/text.h"

#include <math.h>

enum {
    ROUNDS = 20000,
    TREE_DEPTH = 5,
    MAX_GARBAGE_PIECES = 12,
};

enum binding {
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_OPERAND,
};

/* NaN stands for n/a. */
struct tree {
    const char *text;
    double value;
    enum binding binding;
};

struct generator {
    unsigned short seed[3];
    struct pool pool;
};

static const struct {
    const char *spelling;
    const char *name;
    double value;
} inputs[] = {
    {"a", "a", 6},
    {"{b c}", "b c", -4},
    {"zero", "zero", 0},
    {"if", "if", 1e300},
    {"BOUND%", "BOUND%", 12.5},
    {"page-faults", "page-faults", 50},
    {"task\\-clock", "task-clock", 3},
    {"missing", "missing", NAN},
};

static bool look_up(const char *name, void *context, double *value)
{
    (void)context;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (text_equals(name, inputs[i].name)) {
            *value = inputs[i].value;
            return !isnan(*value);
        }
    }
    return false;
}

static bool is_known(const char *name, void *context)
{
    double value = 0;

    return look_up(name, context, &value);
}

static size_t draw(struct generator *generator, size_t count)
{
    return (size_t)nrand48(generator->seed) % count;
}

static double apply(char symbol, double left, double right)
{
    if (!isfinite(left) || !isfinite(right)) {
        return NAN;
    }
    switch (symbol) {
    case '<':
        return left < right;
    case '>':
        return left > right;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return right == 0 ? NAN : left / right;
    case 'm':
        return left < right ? left : right;
    default:
        return left > right ? left : right;
    }
}

static struct tree draw_tree(struct generator *generator, unsigned depth);

/* Parentheses only where they are needed, since precedence is under test. */
static struct tree draw_bound(struct generator *generator, unsigned depth, enum binding binding)
{
    struct tree tree = draw_tree(generator, depth);

    if (tree.binding < binding) {
        tree.text = pool_format(&generator->pool, "(%s)", tree.text);
    }
    return tree;
}

static struct tree draw_leaf(struct generator *generator)
{
    size_t input = draw(generator, 2 * COUNT_OF(inputs));
    double number = (double)draw(generator, 12) / 4;

    if (input < COUNT_OF(inputs)) {
        return (struct tree){inputs[input].spelling, inputs[input].value, BINDS_OPERAND};
    }
    return (struct tree){pool_format(&generator->pool, "%g", number), number, BINDS_OPERAND};
}

static struct tree draw_infix(struct generator *generator, unsigned depth)
{
    static const char *const symbols[] = {"<>", "+-", "*/"};
    enum binding binding = draw(generator, COUNT_OF(symbols));
    char symbol = symbols[binding][draw(generator, 2)];
    const char *space = draw(generator, 2) ? " " : "";
    struct tree left = draw_bound(generator, depth, binding);
    struct tree right = draw_bound(generator, depth, binding + 1);
    const char *text =
        pool_format(&generator->pool, "%s%s%c%s%s", left.text, space, symbol, space, right.text);

    return (struct tree){text, apply(symbol, left.value, right.value), binding};
}

static struct tree draw_call(struct generator *generator, unsigned depth)
{
    struct tree first = draw_tree(generator, depth);
    struct tree second = draw_tree(generator, depth);
    struct tree call = {.binding = BINDS_OPERAND};

    if (draw(generator, 2)) {
        bool is_min = draw(generator, 2);
        call.text = pool_format(&generator->pool, "%s(%s,%s)", is_min ? "min" : "max", first.text,
                                second.text);
        call.value = apply(is_min ? 'm' : 'M', first.value, second.value);
        return call;
    }
    struct tree third = draw_tree(generator, depth);
    double taken = first.value != 0 ? second.value : third.value;
    call.text =
        pool_format(&generator->pool, "if(%s, %s, %s)", first.text, second.text, third.text);
    call.value = isfinite(first.value) ? taken : NAN;
    return call;
}

static struct tree draw_negation(struct generator *generator, unsigned depth)
{
    struct tree operand = draw_bound(generator, depth, BINDS_OPERAND);
    const char *text = pool_format(&generator->pool, "-%s", operand.text);

    return (struct tree){text, -operand.value, BINDS_OPERAND};
}

static struct tree draw_tree(struct generator *generator, unsigned depth)
{
    switch (depth == 0 ? 0 : draw(generator, 6)) {
    case 0:
        return draw_leaf(generator);
    case 1:
        return draw_negation(generator, depth - 1);
    case 2:
        return draw_call(generator, depth - 1);
    default:
        return draw_infix(generator, depth - 1);
    }
}

static void assert_gives(const struct formula *formula, struct tree tree)
{
    double value = NAN;

    if (!formula) {
        stop_test("%s does not parse", tree.text);
    }
    bool known = formula_evaluate(formula, look_up, NULL, &value);
    if (known != (bool)isfinite(tree.value) || (known && value != tree.value)) {
        stop_test("%s is %g, not %g", tree.text, value, tree.value);
    }
}

TEST(printed_trees_give_their_value_with_and_without_braces)
{
    struct generator generator = {.seed = {1, 2, 3}};

    for (size_t round = 0; round < ROUNDS; round++) {
        struct formula_error error;
        struct tree tree = draw_tree(&generator, TREE_DEPTH);
        struct formula *formula = formula_parse_among(tree.text, is_known, NULL, &error);
        assert_gives(formula, tree);

        tree.text = formula_with_braces(formula, tree.text, &generator.pool);
        formula_free(formula);
        formula = formula_parse(tree.text, &error);
        assert_gives(formula, tree);
        formula_free(formula);
        pool_free(&generator.pool);
    }
}

static const char *draw_garbage(struct generator *generator)
{
    static const char *const pieces[] = {
        "a", "page", "faults", "if(", "min(", "(", ")", "{", "}", ",", "\\",   "%",
        "-", "+",    "*",      "/",   "<",    ">", "1", ".", "e", " ", "\xff", "page-faults",
    };
    const char *text = pool_copy(&generator->pool, "");

    for (size_t left = draw(generator, MAX_GARBAGE_PIECES); left > 0; left--) {
        const char *piece = pieces[draw(generator, COUNT_OF(pieces))];
        text = pool_format(&generator->pool, "%s%s", text, piece);
    }
    return text;
}

TEST(garbage_gives_a_position_inside_the_text)
{
    struct generator generator = {.seed = {4, 5, 6}};

    for (size_t round = 0; round < ROUNDS; round++) {
        struct formula_error error = {0};
        const char *text = draw_garbage(&generator);
        struct formula *formula = formula_parse_among(text, is_known, NULL, &error);
        double value = 0;

        if (!formula) {
            assert_non_null(error.message);
            assert_in_range(error.position, 1, strlen(text) + 1);
        } else if (formula_evaluate(formula, look_up, NULL, &value)) {
            assert_true(isfinite(value));
        }
        formula_free(formula);
        pool_free(&generator.pool);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_trees_give_their_value_with_and_without_braces),
        cmocka_unit_test(garbage_gives_a_position_inside_the_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
