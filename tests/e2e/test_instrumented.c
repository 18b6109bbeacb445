/* Programs built with -finstrument-functions. They burn CPU time, which bounds times from below. */
#include "tests/support/harness.h"

#define FOR_EACH_BUILD(name)                                                                       \
    E2E_TEST_OF(name, "instrumented-O0"), E2E_TEST_OF(name, "instrumented-O2"),                    \
        E2E_TEST_OF(name, "instrumented-clang")

static json_t *functions_of(const char *program, const char *scenario)
{
    require_program(program, "clang");
    profile("$PROGRAMS/%s %s", program, scenario);
    return table("functions");
}

static json_t *function(json_t *functions, const char *name, int calls)
{
    return row(functions, text("function=%s|calls=%d", name, calls));
}

TEST(calls_and_times_are_exact)
{
    json_t *functions = functions_of(*state, "plain");
    json_t *heavy = function(functions, "heavy", 1);
    int64_t main_ns = number(function(functions, "main", 1), "total_ns");

    function(functions, "counted", 100);
    function(functions, "inlined", 200);
    assert_true(number(function(functions, "light", 2), "total_ns") > 30e6);
    assert_true(number(heavy, "total_ns") > 60e6);
    assert_in_range(number(heavy, "self_ns"), 30e6, number(heavy, "total_ns") - 15e6);
    /* Each row is rounded to a nanosecond. */
    assert_in_range(column_sum(functions, "self_ns"), main_ns - 10, main_ns + 10);
    assert_int_equal(count_rows(table("sites"), ""), 1);
}

TEST(recursion_is_timed_once)
{
    json_t *functions = functions_of(*state, "recursion");
    json_t *fibonacci = function(functions, "fibonacci", 1973);

    assert_int_equal(number(fibonacci, "total_ns"), number(fibonacci, "self_ns"));
    assert_in_range(number(function(functions, "descend", 5000), "total_ns"),
                    number(function(functions, "light", 1), "total_ns"),
                    number(function(functions, "recursion", 1), "total_ns"));
}

TEST(events_are_each_functions_own)
{
    json_t *functions = functions_of(*state, "faults");

    assert_int_equal(number(function(functions, "touch", 1), "page-faults"), 100);
    assert_int_equal(number(function(functions, "touch_and_delegate", 1), "page-faults"), 2);
}

/* It burns 100 ms after the last jump, some of it in the function that reads the clock. */
static void assert_time_after_jumps_goes_to(json_t *functions, const char *name)
{
    json_t *landing = function(functions, name, 1);

    function(functions, "leave", 100);
    assert_true(number(function(functions, "left", 100), "total_ns") <
                number(landing, "total_ns") - 80e6);
    assert_true(number(landing, "self_ns") > 50e6);
}

TEST(exceptions_end_calls)
{
    assert_time_after_jumps_goes_to(functions_of(*state, "exceptions"), "exceptions");
}

TEST(longjmp_ends_calls)
{
    assert_time_after_jumps_goes_to(functions_of(*state, "jumps"), "jumps");
}

TEST(a_plugin_may_be_the_only_instrumented_code)
{
    profile("$PROGRAMS/loader $PROGRAMS/instrumented.so");
    assert_time_after_jumps_goes_to(table("functions"), "jumps");
    assert_true(is_null(row(table("functions"), "function=main"), "calls"));
}

TEST(threads_add_up)
{
    json_t *functions = functions_of(*state, "threads");

    function(functions, "count_often", 3);
    function(functions, "inlined", 600);
}

TEST(inlined_members_of_the_standard_library_have_names)
{
    functions_of(*state, "strings");
    assert_contains(shell("$TOOL report --table functions --format csv p.json").out, "::length");
}

TEST(the_report_marks_them_as_exact)
{
    struct outcome run = profile("$PROGRAMS/instrumented-O2 faults");
    const char *heading = strstr(run.err, "Function (exact)");

    assert_non_null(heading);
    heading = text("%.*s", (int)strcspn(heading, "\n"), heading);
    assert_contains(heading, "Calls");
    assert_contains(heading, "page-faults");
    assert_lacks(heading, "~");
}

TEST(they_need_no_samples)
{
    profile("PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/instrumented-O2 faults");
    json_t *touch = function(table("functions"), "touch", 1);

    assert_int_equal(number(touch, "page-faults"), 100);
    assert_true(is_null(touch, "cpu_self_ns"));
}

TEST(a_killed_run_keeps_them)
{
    assert_int_equal(preload("$PROGRAMS/instrumented-O2 killed").status, 137);
    json_t *functions = table_of("functions", ".");

    assert_true(number(function(functions, "killed", 1), "total_ns") >=
                number(function(functions, "light", 1), "total_ns"));
}

TEST(they_combine_with_wrapped_calls)
{
    profile("PROFSHIM_WRAP='*' $PROGRAMS/instrumented-O2 faults");
    assert_true(number(function(table("functions"), "faults", 1), "api_calls") >= 2);
    assert_int_equal(count_rows(table("sites"), "api=__cyg_profile_func_enter"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_EACH_BUILD(calls_and_times_are_exact),
        FOR_EACH_BUILD(recursion_is_timed_once),
        FOR_EACH_BUILD(events_are_each_functions_own),
        FOR_EACH_BUILD(exceptions_end_calls),
        FOR_EACH_BUILD(longjmp_ends_calls),
        E2E_TEST(a_plugin_may_be_the_only_instrumented_code),
        FOR_EACH_BUILD(threads_add_up),
        E2E_TEST_OF(inlined_members_of_the_standard_library_have_names, "instrumented-O2"),
        E2E_TEST_OF(inlined_members_of_the_standard_library_have_names, "instrumented-no-pie"),
        E2E_TEST(the_report_marks_them_as_exact),
        E2E_TEST(they_need_no_samples),
        E2E_TEST(a_killed_run_keeps_them),
        E2E_TEST(they_combine_with_wrapped_calls),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
