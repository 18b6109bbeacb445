/* PROFSHIM_WRAP on calls that do not simply return. The program checks its own results. */
#include "tests/support/harness.h"

#define FOR_BOTH_BUILDS(name) E2E_TEST_OF(name, "wrap-flow"), E2E_TEST_OF(name, "wrap-flow-no-plt")

static void wrap(const char *program, const char *scenario)
{
    profile("PROFSHIM_WRAP='lib_*' $PROGRAMS/%s %s", program, scenario);
}

static json_t *site(const char *marker, int calls)
{
    return row_at(table("sites"), "wrap_flow.cpp", marker, text("kind=wrap|calls=%d", calls));
}

/* The program burns 100 ms of CPU time after the last call, which is thus not the call's. */
static void assert_ended_before_aftermath(json_t *call)
{
    int64_t main_ns = number(row(table("sites"), "kind=main"), "total_ns");

    assert_true(number(call, "total_ns") <= main_ns - 98e6);
}

TEST(exceptions_pass_through_and_end_calls)
{
    wrap(*state, "exceptions");
    assert_ended_before_aftermath(site("outer-throw", 500));
    assert_ended_before_aftermath(site("inner-throw", 500));
}

TEST(longjmp_ends_calls)
{
    wrap(*state, "jumps");
    assert_ended_before_aftermath(site("jump", 500));
}

TEST(calls_left_by_an_unseen_jump_are_counted)
{
    wrap(*state, "unseen-jumps");
    site("unseen", 500);
}

TEST(backtrace_reaches_the_outermost_frame)
{
    wrap(*state, "backtraces");
    site("backtrace", 1);
}

TEST(pthread_exit_and_cancellation_run_destructors)
{
    wrap(*state, "thread-ends");
    site("thread-end", 2);
}

TEST(threads_add_up)
{
    wrap(*state, "threads");
    site("often", 2000);
}

TEST(a_forked_child_has_its_own_calls)
{
    wrap(*state, "forks");
    site("fork", 1);
    assert_int_equal(count_rows(table("sites"), "api=lib_leaf"), 0);
    row(table_of("sites", "."), "api=lib_leaf|calls=500");
    row(table_of("sites", "."), "api=lib_call|calls=1");
}

TEST(a_vforked_child_leaves_the_parents_counts_alone)
{
    wrap(*state, "vforks");
    site("often", 500);
}

TEST(handlers_on_their_own_stack_are_measured)
{
    wrap(*state, "handlers");
    assert_true(number(site("handler", 500), "total_ns") < number(site("raise", 500), "total_ns"));
}

TEST(measuring_goes_on_after_handlers_jump_out_of_it)
{
    profile("PROFSHIM_EVENTS=none PROFSHIM_WRAP='lib_*' $PROGRAMS/%s interruptions",
            (char *)*state);
    site("often", 500);
}

TEST(coroutines_return_out_of_turn_and_in_other_threads)
{
    wrap(*state, "coroutines");
    site("resume", 500);
    site("yield", 500);
}

TEST(wrapping_everything_changes_nothing)
{
    static const char *const scenarios[] = {"exceptions", "jumps",  "backtraces", "thread-ends",
                                            "forks",      "vforks", "handlers",   "coroutines"};

    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        profile("PROFSHIM_WRAP='*' $PROGRAMS/%s %s", (char *)*state, scenarios[i]);
        assert_true(count_rows(table("sites"), "api=strcmp") > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_BOTH_BUILDS(exceptions_pass_through_and_end_calls),
        E2E_TEST_OF(exceptions_pass_through_and_end_calls, "wrap-flow-libunwind"),
        FOR_BOTH_BUILDS(longjmp_ends_calls),
        FOR_BOTH_BUILDS(calls_left_by_an_unseen_jump_are_counted),
        FOR_BOTH_BUILDS(backtrace_reaches_the_outermost_frame),
        FOR_BOTH_BUILDS(pthread_exit_and_cancellation_run_destructors),
        FOR_BOTH_BUILDS(threads_add_up),
        FOR_BOTH_BUILDS(a_forked_child_has_its_own_calls),
        FOR_BOTH_BUILDS(a_vforked_child_leaves_the_parents_counts_alone),
        FOR_BOTH_BUILDS(handlers_on_their_own_stack_are_measured),
        FOR_BOTH_BUILDS(measuring_goes_on_after_handlers_jump_out_of_it),
        FOR_BOTH_BUILDS(coroutines_return_out_of_turn_and_in_other_threads),
        FOR_BOTH_BUILDS(wrapping_everything_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
