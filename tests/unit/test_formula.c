#include "tests/support/testing.h"

#include "tools/catalog/formula/formula.h"
#include "tools/support/text.h"

#include <math.h>

static bool look_up(const char *name, void *context, double *value)
{
    static const struct {
        const char *name;
        double value;
    } inputs[] = {
        {"a", 6},   {"b", 4},     {"zero", 0},          {"page-faults", 50},
        {"min", 9}, {"nan", NAN}, {"unit__x.sum:u", 7}, {"BOUND%", 30},
    };

    (void)context;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (text_equals(name, inputs[i].name)) {
            *value = inputs[i].value;
            return true;
        }
    }
    return false;
}

static bool evaluate(const char *text, double *value)
{
    struct formula_error error;
    struct formula *formula = formula_parse(text, &error);

    if (!formula) {
        stop_test("%.60s: %s at %zu", text, error.message, error.position);
    }
    bool known = formula_evaluate(formula, look_up, NULL, value);
    formula_free(formula);
    return known;
}

static void assert_value(const char *text, double expected)
{
    double value = NAN;

    if (!evaluate(text, &value) || value != expected) {
        stop_test("%.60s is %g, not %g", text, value, expected);
    }
}

static void assert_error(const char *text, size_t position, const char *message)
{
    struct formula_error error;

    assert_null(formula_parse(text, &error));
    assert_contains(error.message, message);
    assert_int_equal(error.position, position);
}

/* `before` so many times, "a", and `after` as often. */
static const char *repeated(struct pool *pool, const char *before, const char *after, size_t times)
{
    char *text = pool_allocate(pool, times * (strlen(before) + strlen(after)) + 2, 1);
    char *end = text;

    for (size_t i = 0; i < times; i++) {
        end = stpcpy(end, before);
    }
    end = stpcpy(end, "a");
    for (size_t i = 0; i < times; i++) {
        end = stpcpy(end, after);
    }
    return text;
}

TEST(operators_bind_as_in_arithmetic)
{
    assert_value("1 + 2 * 3", 7);
    assert_value("(1 + 2) * 3", 9);
    assert_value("10 - 4 - 3", 3);
    assert_value("24 / 4 / 2", 3);
    assert_value("24 / 4 * 2", 12);
    assert_value("-a + b", -2);
    assert_value("a*-b", -24);
    assert_value("a--b", 10);
    assert_value(" -( a\t-\nb ) ", -2);
}

TEST(numbers_take_fractions_and_exponents)
{
    assert_value("1.5e3", 1500);
    assert_value("25E-2+.5", 0.75);
    assert_value("1e+2-1", 99);
}

TEST(min_and_max_take_two_or_more)
{
    assert_value("min(a, b)", 4);
    assert_value("max (b, 1, a + 1, 2)", 7);
    assert_value("max(0, min(min, b - a))", 0);
}

TEST(names_hold_dots_and_colons_or_are_quoted)
{
    assert_value("2 * unit__x.sum:u", 14);
    assert_value("{page-faults}-{a}", 44);
}

TEST(names_are_listed_once_in_order)
{
    struct formula_error error;
    struct formula *formula = formula_parse("b + max({c=1,d}, a) / {b} + a", &error);

    assert_int_equal(formula_name_count(formula), 3);
    assert_string_equal(formula_name(formula, 0), "b");
    assert_string_equal(formula_name(formula, 1), "c=1,d");
    assert_string_equal(formula_name(formula, 2), "a");
    formula_free(formula);
}

TEST(names_take_a_percent_sign_and_backslashes)
{
    assert_value("100 - BOUND%", 70);
    assert_value("BOUND%-a", 24);
    assert_value("page\\-faults-\\a", 44);
    assert_error("BOUND%a", 7, "expected an operator");
    assert_error("a + b\\", 6, "after the backslash");
    assert_error("\\", 1, "after the backslash");
}

TEST(comparisons_are_looser_than_sums)
{
    assert_value("a > b", 1);
    assert_value("a < b", 0);
    assert_value("(a < a) + (a > a)", 0);
    assert_value("a - 3 < b + 0", 1);
    assert_value("3 > 2 > 1", 0);
}

TEST(if_needs_only_the_branch_it_takes)
{
    assert_value("if(a > b, 1, missing)", 1);
    assert_value("2 * if(zero, a / zero, b) + 1", 9);
    assert_value("if(if(-1, 0, 1), 10, if(b, 20, 30))", 20);
    assert_error("if(a, b)", 8, "two values");
    assert_error("if(a, b, 1, 2)", 11, "closing parenthesis");
}

TEST(names_know_their_first_use)
{
    struct formula_error error;
    struct formula *formula = formula_parse(" b + {c} * b / a", &error);

    assert_int_equal(formula_name_position(formula, 0), 2);
    assert_int_equal(formula_name_position(formula, 1), 6);
    assert_int_equal(formula_name_position(formula, 2), 16);
    formula_free(formula);
}

static bool is_listed(const char *name, void *context)
{
    for (const char **known = context; *known; known++) {
        if (text_equals(name, *known)) {
            return true;
        }
    }
    return false;
}

static void assert_braced(const char **known, const char *text, const char *expected)
{
    struct pool pool = {0};
    struct formula_error error;
    struct formula *formula = formula_parse_among(text, is_listed, known, &error);

    assert_non_null(formula);
    assert_string_equal(formula_with_braces(formula, text, &pool), expected);
    formula_free(formula);
    pool_free(&pool);
}

TEST(the_longest_known_name_keeps_its_hyphens)
{
    const char *known[] = {"page-faults", "task-clock", "a-b", "a-b-c-d%", "a-min", "x}-y", NULL};

    assert_braced(known, "page-faults/task-clock", "{page-faults}/{task-clock}");
    assert_braced(known, "cycles-instructions", "cycles-instructions");
    assert_braced(known, "page-faults-page-faults-1", "{page-faults}-{page-faults}-1");
    assert_braced(known, "a-b-c-d% + a-b-c", "{a-b-c-d%} + {a-b}-c");
    assert_braced(known, "a - b + a-bc + {a}-b + a--b", "a - b + a-bc + {a}-b + a--b");
    assert_braced(known, "a-min(a-min, 1)", "a-min({a-min}, 1)");
    assert_braced(known, "x\\}-y", "x\\}\\-y");
}

TEST(hyphens_are_tried_up_to_160_bytes)
{
    struct pool pool = {0};
    const char *longest = pool_format(&pool, "a-%0158d", 1);
    const char *too_long = pool_format(&pool, "a-%0159d", 1);
    const char *known[] = {longest, too_long, NULL};

    assert_braced(known, longest, pool_format(&pool, "{%s}", longest));
    assert_braced(known, too_long, too_long);
    pool_free(&pool);
}

TEST(what_cannot_be_worked_out_has_no_value)
{
    static const char *const texts[] = {
        "a / zero",    "0 / 0",      "1 / (1 / zero)", "0 * missing",       "min(1, a / zero)",
        "max(1, nan)", "1e308 * 10", "missing < 1",    "if(missing, 1, 1)", "if(1, missing, 1)",
    };
    double value = 0;

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(evaluate(texts[i], &value));
    }
}

TEST(errors_give_their_position)
{
    assert_error("", 1, "expected a number");
    assert_error("a + ", 5, "expected a number");
    assert_error("a + * b", 5, "expected a number");
    assert_error("a b", 3, "expected an operator");
    assert_error("a)", 2, "expected an operator");
    assert_error("(a + b", 7, "closing parenthesis");
    assert_error("1 + sqrt(a)", 5, "only functions");
    assert_error("min(a)", 6, "second argument");
    assert_error("min(a, b", 9, "closing parenthesis");
    assert_error("a + {b", 5, "not closed");
    assert_error("{}", 1, "empty");
    assert_error("2 * 1e", 5, "malformed");
    assert_error("1.2.3", 1, "malformed");
    assert_error("0x10", 1, "malformed");
    assert_error(".", 1, "malformed");
    assert_error("1e999", 1, "too large");
}

TEST(depth_is_limited_and_length_is_not)
{
    struct pool pool = {0};

    assert_value(repeated(&pool, "(", ")", 200), 6);
    assert_error(repeated(&pool, "(", ")", 201), 201, "limit is 200");
    assert_error(repeated(&pool, "-", "", 100000), 201, "too deeply");
    assert_error(repeated(&pool, "min(1,", ")", 201), 1204, "too deeply");
    assert_error(repeated(&pool, "if(", ",1,1)", 201), 603, "too deeply");
    assert_value(repeated(&pool, "1+(", ")", 200), 206);
    assert_value(repeated(&pool, "(1)+", "", 100000), 100006);
    pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_arithmetic),
        cmocka_unit_test(numbers_take_fractions_and_exponents),
        cmocka_unit_test(min_and_max_take_two_or_more),
        cmocka_unit_test(names_hold_dots_and_colons_or_are_quoted),
        cmocka_unit_test(names_are_listed_once_in_order),
        cmocka_unit_test(names_take_a_percent_sign_and_backslashes),
        cmocka_unit_test(comparisons_are_looser_than_sums),
        cmocka_unit_test(if_needs_only_the_branch_it_takes),
        cmocka_unit_test(names_know_their_first_use),
        cmocka_unit_test(the_longest_known_name_keeps_its_hyphens),
        cmocka_unit_test(hyphens_are_tried_up_to_160_bytes),
        cmocka_unit_test(what_cannot_be_worked_out_has_no_value),
        cmocka_unit_test(errors_give_their_position),
        cmocka_unit_test(depth_is_limited_and_length_is_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
