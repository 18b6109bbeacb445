/* Programs built with -finstrument-functions. They burn CPU time, which bounds times from below. */
#include "tests/support/counters.h"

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

TEST(code_may_run_before_libc_has_started)
{
    profile("$PROGRAMS/instrumented-edges early");
    function(table("functions"), "library_choice", 1);
}

TEST(openmp_workers_have_a_row_of_their_own)
{
    json_t *functions = functions_of("instrumented-edges", "parallel");
    json_t *workers = row(functions, "function=parallel (OpenMP workers)");

    assert_true(number(workers, "cpu_self_ns") > 120e6);
    assert_true(is_null(workers, "calls"));
    assert_true(number(function(functions, "parallel", 1), "cpu_self_ns") < 120e6);
}

TEST(calls_after_a_threads_end_get_a_note)
{
    assert_contains(profile("$PROGRAMS/instrumented-edges key-destructor").err, "are not counted");
    assert_lacks(profile("$PROGRAMS/instrumented-O2 threads").err, "are not counted");
}

static void assert_lasts_through_light(json_t *functions, const char *name)
{
    assert_true(number(function(functions, name, 1), "total_ns") >=
                number(function(functions, "light", 1), "total_ns"));
}

TEST(a_stack_within_a_frame_ends_no_call)
{
    assert_lasts_through_light(functions_of(*state, "signal-stack"), "interrupted");
    assert_lasts_through_light(functions_of(*state, "coroutine"), "coroutine");
}

TEST(a_suspended_coroutine_leaves_counts_but_no_false_time)
{
    static const char *const scenarios[] = {"generator", "unseen-generator"};

    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        assert_contains(profile("$PROGRAMS/instrumented-O2 %s", scenarios[i]).err,
                        "a coroutine was suspended");
        row(table("functions"), "function=consume|calls=2|self_ns=|total_ns=");
        row(table("functions"), "function=light|calls=2|self_ns=|total_ns=");
        assert_lacks(shell("$TOOL report p.json").out, "Function (exact)");
    }
}

TEST(functions_of_one_name_are_not_timed_twice)
{
    json_t *functions = functions_of(*state, "namesakes");

    function(functions, "Shape::~Shape", 1);
    function(functions, "Shape::~Shape (deleting)", 1);
    row_at(functions, "wrap_instrumented.cpp", "inner-lambda", "calls=1");
    row_at(functions, "wrap_instrumented.cpp", "outer-lambda", "calls=1");
}

TEST(overloads_have_their_own_rows_without_debug_information)
{
    json_t *functions = functions_of("instrumented-no-g", "namesakes");

    assert_true(number(function(functions, "overloaded(int)", 1), "total_ns") > 0);
    assert_true(number(function(functions, "overloaded(double)", 1), "total_ns") > 0);
}

/* Nearly all of the run is spent in slow readings, and a third of them are for regions. */
TEST(no_reading_of_events_is_a_functions_time)
{
    require_counters(WITHOUT_PAPI);
    profile(FAKE_PMU("4") " FAKE_SLOW=1 PROFSHIM_SAMPLE_HZ=0 PROFSHIM_EVENTS=cycles "
                          "$PROGRAMS/instrumented-O2 regions");

    assert_true(number(function(table("functions"), "regions", 1), "total_ns") <
                number(row(table("sites"), "kind=main"), "total_ns") / 8);
}

TEST(passes_merge_their_events)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run =
        shell(FAKE_PMU_FOR_TOOL("4") " FAKE_FACTORS=12=2,13=3,14=4,15=5,16=6 $TOOL run --passes "
                                     "--events r11,r12,r13,r14,r15,r16 --sample-hz 0 -o p.json -- "
                                     "$PROGRAMS/instrumented-O2 faults");
    json_t *functions = table("functions");
    json_t *inner = function(functions, "touch", 1);
    json_t *outer = function(functions, "touch_and_delegate", 1);

    assert_contains(run.err, "pass 2 of");
    for (int event = 1; event <= 6; event++) {
        assert_int_equal(number(inner, text("r1%d", event)), 100 * event);
        assert_int_equal(number(outer, text("r1%d", event)), 2 * event);
    }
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
        E2E_TEST(code_may_run_before_libc_has_started),
        E2E_TEST(openmp_workers_have_a_row_of_their_own),
        E2E_TEST(calls_after_a_threads_end_get_a_note),
        FOR_EACH_BUILD(a_stack_within_a_frame_ends_no_call),
        E2E_TEST(a_suspended_coroutine_leaves_counts_but_no_false_time),
        FOR_EACH_BUILD(functions_of_one_name_are_not_timed_twice),
        E2E_TEST(overloads_have_their_own_rows_without_debug_information),
        E2E_TEST(no_reading_of_events_is_a_functions_time),
        E2E_TEST(passes_merge_their_events),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
