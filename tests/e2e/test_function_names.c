/* Functions get whole names, and their own. */
#include "tests/support/harness.h"

static void assert_function(const char *region, const char *function)
{
    assert_string_equal(string(row(table("sites"), text("api=%s", region)), "function"), function);
}

TEST(namesakes_stay_apart_without_debug_information)
{
    profile("$PROGRAMS/namesakes");
    assert_function("integer", "step(int)");
    assert_function("grid", "step(Grid const&)");
    assert_function("changing", "Grid::at()");
    assert_function("constant", "Grid::at() const");
    assert_function("own helper", "helper (namesakes.cpp)");
    assert_function("other helper", "helper (<stdin>)");
    assert_function("template", "step<double>");
    assert_function("alone", "step_back");
    assert_function("only constructor", "Grid::Grid");
}

TEST(a_folded_function_does_not_get_the_others_line)
{
    require_program("namesakes-folded", "the gold linker");
    profile("$PROGRAMS/namesakes-folded");
    row(table("sites"), "api=folded|calls=2|line=");
    assert_false(is_null(row(table("sites"), "api=alone"), "line"));
}

TEST(gos_names_are_whole)
{
    profile("$PROGRAMS/like-go");
    assert_function("alpha", "main.alpha");
    assert_function("cold", "main.cold");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(namesakes_stay_apart_without_debug_information),
        E2E_TEST(a_folded_function_does_not_get_the_others_line),
        E2E_TEST(gos_names_are_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
