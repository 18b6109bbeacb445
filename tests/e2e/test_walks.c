/* Call paths through unusual frames, and paths that cannot be followed to their end. */
#include "tests/support/harness.h"

#define BASED_FRAMES "first;on_first;second;on_middle;third;on_last"

static void assert_calls(const char *path, int calls)
{
    row(table("paths"), text("path=%s|api=leaf|calls=%d", path, calls));
}

static void assert_sampled(const char *path)
{
    assert_true(number(row(table("paths"), text("path=%s", path)), "cpu_self_ns") > 0);
}

TEST(frames_may_be_based_on_any_callee_saved_register)
{
    profile("$PROGRAMS/walks registers");
    assert_calls("main;run_scenario;registers;" BASED_FRAMES ";keeping", 20);
    assert_calls("main;run_scenario;registers;" BASED_FRAMES ";saving;keeping", 20);
    assert_sampled("main;run_scenario;registers;" BASED_FRAMES ";burn");
}

TEST(paths_lead_out_of_a_handler_on_either_stack)
{
    profile("$PROGRAMS/walks signals");
    assert_calls("main;run_scenario;signals;" BASED_FRAMES ";interrupted;handler;keeping", 2);
    assert_sampled("main;run_scenario;signals;" BASED_FRAMES ";interrupted;handler;burn");
    assert_int_equal(count_rows(table("paths"), "path=[unknown callers];burn"), 0);
}

TEST(a_path_that_is_cut_short_says_so)
{
    profile("$PROGRAMS/walks cut");
    assert_calls("[unknown callers];undescribed;keeping", 1);
    assert_sampled("[unknown callers];undescribed;burn");
}

TEST(a_coroutines_path_is_whole)
{
    profile("$PROGRAMS/walks coroutine");
    assert_calls("saving;keeping", 1);
}

TEST(libraries_are_found_when_no_descriptor_is_free)
{
    profile("$PROGRAMS/walks no-descriptors");
    assert_sampled("main;run_scenario;no_descriptors;compare_slowly;burn");
    assert_int_equal(count_rows(table("functions"), "function=[generated code]"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(frames_may_be_based_on_any_callee_saved_register),
        E2E_TEST(paths_lead_out_of_a_handler_on_either_stack),
        E2E_TEST(a_path_that_is_cut_short_says_so),
        E2E_TEST(a_coroutines_path_is_whole),
        E2E_TEST(libraries_are_found_when_no_descriptor_is_free),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
