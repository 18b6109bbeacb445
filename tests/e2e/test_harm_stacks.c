/* Programs whose stacks are small, deep or hard to walk, or whose threads are many. */
#include "tests/support/unharmed.h"

#define BOUNDED "memory is bounded: 1\ndescriptors are bounded: 1\n"

static struct outcome stacks(void **state, const char *scenario)
{
    struct outcome run = unharmed(
        state, text("ulimit -s 8192; PLUGIN=$PROGRAMS/loading-one.so $UNDER $PROGRAMS/stacks %s",
                    scenario));

    assert_string_equal(run.out, "done\n");
    return run;
}

static void assert_work_measured(void)
{
    row(table("sites"), "function=work|api=work|calls=1");
    assert_true(number(row(table("functions"), "function=work"), "cpu_total_ns") > 0);
}

TEST(the_least_stack_is_enough)
{
    stacks(state, "least-stack");
    assert_work_measured();
}

TEST(a_stack_that_the_program_supplies_is_enough)
{
    stacks(state, "supplied-stack");
    assert_work_measured();
}

TEST(a_thread_may_use_all_the_stack_that_it_asked_for)
{
    stacks(state, "full-stack");
    assert_work_measured();
}

TEST(a_small_coroutine_stack_is_enough)
{
    stacks(state, "coroutine");
    assert_work_measured();
}

TEST(without_samples_a_region_needs_little_stack)
{
    profile_like_bare("PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/stacks tiny-coroutine");
    row(table("sites"), "function=work|api=work|calls=1");
}

TEST(deep_recursion_has_every_call_counted)
{
    struct outcome run = stacks(state, "deep");

    row(table("sites"), "api=level|calls=100000");
    row(table("paths"), "path=main;run_scenario;descend;descend;empty_region|api=level|calls=1");
    assert_contains(run.err, "lose their outer functions");
    assert_work_measured();
}

TEST(paths_stay_right_after_longjmp)
{
    stacks(state, "jumps");
    json_t *sites = table("sites");

    row(sites, "api=before jump|calls=300");
    row(table("paths"), "path=main;run_scenario;jumps;empty_region|api=after jump|calls=300");
    if (has_every_feature(state)) {
        row(sites, "function=jumps|api=qsort|calls=300");
    }
}

TEST(paths_stay_right_through_alloca_and_realigned_frames)
{
    const char *format =
        "path=main;run_scenario;odd_frames;%s;realigned;with_alloca;leaf;empty_region|calls=%d";

    stacks(state, "odd-frames");
    row(table("paths"), text(format, "left", 200));
    row(table("paths"), text(format, "right", 100));
}

TEST(paths_end_at_generated_code_whatever_its_frame_pointer)
{
    stacks(state, "generated");
    const char *path = string(row(table("paths"), "api=leaf|calls=300"), "path");

    assert_int_equal(occurrences(path, ";"), 3);
    assert_contains(path, "[unknown callers];[generated code];leaf;");
}

TEST(much_generated_code_leaves_room_for_libraries)
{
    stacks(state, "much-generated");
    row(table("sites"), "api=leaf|calls=1200");
    row(table("sites"), "function=work_one|api=plugin|calls=1");
}

TEST(ten_thousand_short_threads_leave_nothing_behind)
{
    assert_string_equal(unharmed(state, "$UNDER $PROGRAMS/short-threads many").out, BOUNDED);
    row(table("sites"), "api=brief|calls=10000");
    assert_int_equal(column_sum(table("threads"), "threads"), 10001);
}

TEST(threads_whose_destructors_make_calls_leave_nothing_behind)
{
    assert_string_equal(unharmed(state, "$UNDER $PROGRAMS/short-threads late").out, BOUNDED);
    row(table("sites"), "api=late|calls=4000");
    assert_int_equal(column_sum(table("threads"), "threads"), 1001);
}

TEST(the_process_ends_when_mains_last_destructor_makes_a_call)
{
    assert_int_equal(unharmed(state, "$UNDER $PROGRAMS/short-threads late-main").status, 0);
    row(table("sites"), "api=late|calls=4");
}

TEST(a_thread_that_cannot_be_recorded_takes_no_more_memory)
{
    /* A sanitized tool cannot start under the limit, so this is the library beside the other. */
    setenv("SHIM", shell("printf %%s \"${PLAIN_TOOL%%/*}/libprofshim.so\"").out, true);
    struct outcome run = unharmed(
        state, "ulimit -s 8192; ulimit -v 250000; $UNDER $PROGRAMS/short-threads after-filling");

    assert_string_equal(run.out, "memory is bounded: 1\n");
    assert_contains(run.err, "the recording is full");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(the_least_stack_is_enough),
        E2E_TEST_BOTH_WAYS(a_stack_that_the_program_supplies_is_enough),
        E2E_TEST_BOTH_WAYS(a_thread_may_use_all_the_stack_that_it_asked_for),
        E2E_TEST_BOTH_WAYS(a_small_coroutine_stack_is_enough),
        E2E_TEST(without_samples_a_region_needs_little_stack),
        E2E_TEST_BOTH_WAYS(deep_recursion_has_every_call_counted),
        E2E_TEST_BOTH_WAYS(paths_stay_right_after_longjmp),
        E2E_TEST_BOTH_WAYS(paths_stay_right_through_alloca_and_realigned_frames),
        E2E_TEST_BOTH_WAYS(paths_end_at_generated_code_whatever_its_frame_pointer),
        E2E_TEST_BOTH_WAYS(much_generated_code_leaves_room_for_libraries),
        E2E_TEST_BOTH_WAYS(ten_thousand_short_threads_leave_nothing_behind),
        E2E_TEST_BOTH_WAYS(threads_whose_destructors_make_calls_leave_nothing_behind),
        E2E_TEST_BOTH_WAYS(the_process_ends_when_mains_last_destructor_makes_a_call),
        E2E_TEST_BOTH_WAYS(a_thread_that_cannot_be_recorded_takes_no_more_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
