/* A sample takes nothing from the program: no stack, no signal and no sleep. */
#include "tests/support/unharmed.h"

#include <signal.h>

#define INTERRUPTED "$PROGRAMS/interrupted "
#define VERY_OFTEN "PROFSHIM_SAMPLE_HZ=5000 "

TEST(a_coroutine_needs_no_room_for_samples)
{
    struct outcome run = unharmed(state, "$UNDER " INTERRUPTED "coroutines");

    assert_int_equal(run.status, 0);
    assert_contains(run.out, "at first: flags 2, size 0, own 1\n");
    assert_true(number(row(table("functions"), "function=fill_frame"), "cpu_self_ns") >
                number(row(table("processes"), ""), "cpu_ns") / 2);
}

TEST(an_alternate_stack_that_is_in_use_again_gets_no_samples)
{
    assert_string_equal(unharmed(state, "$UNDER " INTERRUPTED "dead-stack").out, "changed 0\n");
}

TEST(handlers_run_on_the_stacks_that_they_would_alone)
{
    struct outcome run = unharmed(state, "$UNDER " INTERRUPTED "handlers-stacks");

    assert_int_equal(run.status, 0);
    assert_int_equal(occurrences(run.out, "frame on it 1"), 2);
}

TEST(a_moved_handler_keeps_registers_and_masks_and_may_jump_out)
{
    struct outcome run = unharmed(state, "$UNDER " INTERRUPTED "moved-frames");

    assert_int_equal(run.status, 0);
    assert_contains(run.out, "signal 10: blocked 1 1 0\n");
    assert_contains(run.out, "reset 1");
}

TEST(a_crash_handler_has_the_stack_that_it_would_have_alone)
{
    assert_int_equal(unharmed(state, "$UNDER " INTERRUPTED "crash").status, 42);
    assert_int_equal(unharmed(state, "$UNDER " INTERRUPTED "overflow-with-stack").status, 42);
    assert_int_equal(preload(INTERRUPTED "overflow").status, 128 + SIGSEGV);
}

TEST(the_child_of_a_bare_fork_may_end_its_thread)
{
    assert_string_equal(unharmed(state, "$UNDER " INTERRUPTED "bare-fork").out, "status 0\n");
}

TEST(calls_and_samples_go_on_after_a_jump_out_of_a_handler)
{
    struct outcome run = unharmed(state, "$UNDER " INTERRUPTED "jumps");

    row(table("sites"), "api=after|calls=50");
    assert_true(number(row(table("functions"), "function=other_work"), "cpu_total_ns") > 5e6);
    assert_lacks(run.err, "a signal handler made them");
}

TEST(no_signal_from_another_thread_merges_into_a_sample)
{
    assert_string_equal(profile(VERY_OFTEN INTERRUPTED "between-threads").out, "lost 0, extra 0\n");
}

TEST(no_sleep_straight_after_a_sample_is_cut_short)
{
    assert_string_equal(profile(VERY_OFTEN INTERRUPTED "brief-sleeps").out, "cut short 0\n");
}

TEST(many_threads_leave_the_program_its_descriptors)
{
    struct outcome run = shell("ulimit %s 1024; PROFSHIM_EVENTS=page-faults LD_PRELOAD=$SHIM "
                               "PROFSHIM_OUTPUT=p.json " INTERRUPTED "files",
                               (char *)*state);

    assert_string_equal(run.out, "opened 700\n");
}

TEST(valgrind_finds_no_error)
{
    require(shell("valgrind --version").status == 0, "valgrind");
    struct outcome run = preload("valgrind -q --error-exitcode=99 " INTERRUPTED "two-threads");

    assert_lacks(run.err, "Invalid");
    assert_int_equal(run.status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(a_coroutine_needs_no_room_for_samples),
        E2E_TEST_BOTH_WAYS(an_alternate_stack_that_is_in_use_again_gets_no_samples),
        E2E_TEST_BOTH_WAYS(handlers_run_on_the_stacks_that_they_would_alone),
        E2E_TEST_BOTH_WAYS(a_moved_handler_keeps_registers_and_masks_and_may_jump_out),
        E2E_TEST_BOTH_WAYS(a_crash_handler_has_the_stack_that_it_would_have_alone),
        E2E_TEST_BOTH_WAYS(the_child_of_a_bare_fork_may_end_its_thread),
        E2E_TEST_BOTH_WAYS(calls_and_samples_go_on_after_a_jump_out_of_a_handler),
        E2E_TEST(no_signal_from_another_thread_merges_into_a_sample),
        E2E_TEST(no_sleep_straight_after_a_sample_is_cut_short),
        E2E_TEST_OF(many_threads_leave_the_program_its_descriptors, "-Sn"),
        E2E_TEST_OF(many_threads_leave_the_program_its_descriptors, "-n"),
        E2E_TEST(valgrind_finds_no_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
