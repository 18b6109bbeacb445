/* The programs burn fixed amounts of CPU time, so a busy machine does not change the results. */
#include "tests/support/harness.h"

static void assert_about_ms(int64_t ns, int64_t ms)
{
    assert_in_range(ns / 1000000, ms * 8 / 10, ms * 12 / 10);
}

TEST(functions_that_call_no_api_get_their_time)
{
    struct outcome run = profile("$PROGRAMS/%s burn", (char *)*state);
    json_t *functions = table("functions");

    assert_about_ms(number(row(functions, "function=heavy"), "cpu_total_ns"), 600);
    assert_about_ms(number(row(functions, "function=light"), "cpu_total_ns"), 200);
    assert_about_ms(number(row(functions, "function=worker"), "cpu_total_ns"), 300);
    assert_about_ms(number(row(functions, "function=both"), "cpu_total_ns"), 800);
    assert_in_range(number(row(functions, "function=both"), "cpu_self_ns"), 0, 20e6);
    assert_true(number(row(functions, "function=heavy"), "cpu_self_ns") > 400e6);
    assert_string_equal(string(json_array_get(functions, 0), "function"), "heavy");
    row(table("paths"), "path=main;run_scenario;burn;both;light|api=");
    assert_contains(run.err, "~ Estimated from CPU samples at up to 200 Hz.");
}

TEST(rows_add_up_to_the_process)
{
    profile("$PROGRAMS/compute-O2 burn");
    json_t *process = row(table("processes"), "exit=0");

    assert_about_ms(number(process, "cpu_ns"), 1100);
    assert_int_equal(column_sum(table("functions"), "cpu_self_ns"), number(process, "cpu_ns"));
    assert_int_equal(column_sum(table("functions"), "page-faults"), number(process, "page-faults"));
    assert_about_ms(column_sum(table("threads"), "cpu_ns"), 1100);
}

TEST(the_c_librarys_time_and_events_go_to_its_caller)
{
    profile("$PROGRAMS/%s fill", (char *)*state);
    json_t *fill = row(table("functions"), "function=fill");
    int64_t faults = number(row(table("processes"), ""), "page-faults");

    assert_true(number(fill, "cpu_self_ns") > 300e6);
    assert_true(faults >= 4096);
    assert_in_range(number(fill, "page-faults"), faults * 8 / 10, faults);
}

TEST(a_deep_stack_keeps_its_outer_functions)
{
    profile("$PROGRAMS/compute-O2 deep");
    assert_about_ms(number(row(table("functions"), "function=deep"), "cpu_total_ns"), 200);
    row(table("functions"), "function=[more frames]");
}

TEST(the_rate_can_be_set)
{
    profile("PROFSHIM_SAMPLE_HZ=20 $PROGRAMS/compute-O2 burn");
    assert_in_range(column_sum(table("functions"), "samples"), 15, 24);
}

TEST(without_sampling_cpu_time_by_function_is_unknown)
{
    struct outcome run = profile("PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/compute-O2 fill");
    json_t *main_row = row(table("functions"), "function=main");

    assert_true(is_null(main_row, "cpu_self_ns"));
    assert_true(is_null(main_row, "page-faults"));
    assert_true(number(row(table("processes"), ""), "cpu_ns") > 390e6);
    assert_contains(run.err, "n/a: PROFSHIM_SAMPLE_HZ is 0");
}

TEST(a_program_killed_before_its_first_sample_has_no_cpu_time)
{
    /* The first sample comes at random, so it is held back. */
    shell("env --block-signal=URG PROFSHIM_OUTPUT=p.json LD_PRELOAD=$SHIM $PROGRAMS/endings kill");
    row(table_of("processes", "p.rec"), "cpu_ns=|page-faults=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(functions_that_call_no_api_get_their_time, "compute-O0"),
        E2E_TEST_OF(functions_that_call_no_api_get_their_time, "compute-O2"),
        E2E_TEST(rows_add_up_to_the_process),
        E2E_TEST_OF(the_c_librarys_time_and_events_go_to_its_caller, "compute-O0"),
        E2E_TEST_OF(the_c_librarys_time_and_events_go_to_its_caller, "compute-O2"),
        E2E_TEST(a_deep_stack_keeps_its_outer_functions),
        E2E_TEST(the_rate_can_be_set),
        E2E_TEST(without_sampling_cpu_time_by_function_is_unknown),
        E2E_TEST(a_program_killed_before_its_first_sample_has_no_cpu_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
