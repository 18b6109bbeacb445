/* More events than counters: groups that take turns, and passes. */
#include "tests/support/counters.h"

#include <math.h>

#define EIGHT_EVENTS "PROFSHIM_EVENTS=page-faults,r11,r12,r13,r14,r15,r16,r17,r18"
/* Each raw event counts page faults, times its last digit. */
#define FACTORS "FAKE_FACTORS=12=2,13=3,14=4,15=5,16=6,17=7,18=8"
#define IN_PASSES                                                                                  \
    FAKE_PMU_FOR_TOOL("4")                                                                         \
    " " FACTORS " " EIGHT_EVENTS " $TOOL run --passes --sample-hz 0 -o p.json"

/* For each fault: 400 slots, of which 10% are front end, 15% bad speculation and 40% retiring. */
#define SKYLAKE_LEVEL_1                                                                            \
    "PROFSHIM_CPU=skylake PROFSHIM_METRICS=topdown-1 "                                             \
    "FAKE_FACTORS=0=100,1=150,19c=40,10e=200,2c2=160,10d=5"

static void assert_estimates_within(json_t *counts, double tolerance)
{
    double exact = (double)number(counts, "page-faults");

    for (int event = 1; event <= 8; event++) {
        double estimate = (double)number(counts, text("r1%d", event)) / event;
        if (fabs(estimate / exact - 1) > tolerance) {
            fail_msg("r1%d is %.0f for %.0f page faults", event, estimate, exact);
        }
    }
}

TEST(estimates_of_a_periodic_workload_are_within_5_percent)
{
    require_counters(*state);
    struct outcome run = profile(FAKE_PMU("4") " %s FAKE_CLOCK=1 " FACTORS " " EIGHT_EVENTS
                                               " $PROGRAMS/rhythms periodic",
                                 (char *)*state);
    json_t *process = row(table("processes"), "");

    assert_estimates_within(process, 0.05);
    assert_estimates_within(row(table("sites"), "api=beat"), 0.05);
    assert_in_range((int)real(process, "coverage_pct"), 20, 25);
    assert_contains(run.err, "4 groups of events took turns");
    assert_contains(run.err, "r11 ~");
    assert_lacks(run.err, "page-faults ~");
}

TEST(a_tree_from_groups_that_take_turns_has_the_known_shares)
{
    require_counters(WITH_PAPI);
    profile(FAKE_PMU("4") " " WITH_PAPI " " SKYLAKE_LEVEL_1 " $PROGRAMS/compute-O2 fill");
    json_t *rows[] = {row(table("processes"), ""), row(table("functions"), "function=fill"),
                      row(table("sites"), "kind=main")};

    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        assert_float_equal(real(rows[i], "frontend_bound"), 10, 0.01);
        assert_float_equal(real(rows[i], "bad_speculation"), 15, 0.01);
        assert_float_equal(real(rows[i], "retiring"), 40, 0.01);
        assert_float_equal(real(rows[i], "backend_bound"), 35, 0.01);
        assert_float_equal(real(rows[i], "IPC"), 1.5, 0.001);
        assert_true(real(rows[i], "coverage_pct") < 50.1);
    }
}

TEST(events_that_fit_are_exact_and_unmarked)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = profile(FAKE_PMU("8") " " FACTORS " " EIGHT_EVENTS " " PAGES);

    assert_estimates_within(row(table("sites"), "api=first"), 0);
    assert_null(json_object_get(row(table("processes"), ""), "coverage_pct"));
    assert_lacks(run.err, "took turns");
}

TEST(a_group_that_had_no_turn_is_unknown_not_zero)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = profile(FAKE_PMU("3") " " EIGHT_EVENTS " /bin/true");
    json_t *process = row(table("processes"), "");
    int unknown = 0;

    for (int event = 1; event <= 8; event++) {
        unknown += is_null(process, text("r1%d", event));
        assert_true(is_null(process, text("r1%d", event)) ||
                    number(process, text("r1%d", event)) > 0);
    }
    assert_true(unknown >= 4);
    assert_contains(run.err, "too short");
}

/* With one counter, not even cycles can be in every group, and CPU time takes their place. */
TEST(few_counters_still_give_estimates)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run =
        profile(FAKE_PMU("%s") " PROFSHIM_SAMPLE_HZ=0 PROFSHIM_EVENTS=page-faults,r11,r12,r13 "
                               "$PROGRAMS/compute-O2 fill",
                (char *)*state);
    json_t *process = row(table("processes"), "");

    assert_float_equal(number(process, "r13") / (double)number(process, "page-faults"), 1, 0.5);
    assert_contains(run.err, strcmp(*state, "1") == 0 ? "task-clock" : "cycles");
}

TEST(a_forked_child_takes_its_own_turns)
{
    require_counters(WITHOUT_PAPI);
    profile(FAKE_PMU("4") " " FACTORS " " EIGHT_EVENTS " $PROGRAMS/rhythms busy-child");

    assert_estimates_within(row(table_of("processes", "p.*.json"), ""), 0.001);
}

TEST(ranks_and_their_short_script_share_one_line_on_coverage)
{
    require_counters(WITHOUT_PAPI);
    profile(FAKE_PMU("4") " " EIGHT_EVENTS " sh -c 'for rank in 0 1 2; do PMI_RANK=$rank "
                          "$PROGRAMS/compute-O2 fill; done; :'");
    struct outcome report = shell("$TOOL report .");

    assert_int_equal(occurrences(report.out, "took turns"), 1);
    assert_lacks(report.out, "too short");
}

TEST(a_damaged_basis_does_not_crash_a_merge)
{
    require_counters(WITHOUT_PAPI);
    profile(FAKE_PMU("4") " " EIGHT_EVENTS " /bin/true");
    shell(IN_PASSES " -o passes.json -- /bin/true; sed -i 's/\"role\":\"basis\"/\"role\":\"\"/' "
                    "passes.json");

    assert_contains(shell("cat passes.json").out, "\"role\":\"\"");
    assert_int_equal(shell("$TOOL report p.json passes.json").status, 0);
}

TEST(passes_give_exact_counts)
{
    require_counters(*state);
    struct outcome run = shell("%s " IN_PASSES " -- $PROGRAMS/compute-O2 pages", (char *)*state);
    json_t *sites = table("sites");

    assert_int_equal(run.status, 0);
    assert_contains(run.err, "pass 4 of 4");
    assert_int_equal(occurrences(run.err, "Saved "), 1);
    assert_string_equal(files(), "p.json\n");
    assert_int_equal(number(row(sites, "api=first"), "r18"), 8000);
    assert_int_equal(number(row(sites, "api=first"), "calls"), 1);
    assert_estimates_within(row(sites, "api=second"), 0);
    assert_estimates_within(row(sites, "api=in a thread that stays"), 0);
    assert_estimates_within(row(table("processes"), ""), 0.01);
    assert_null(json_object_get(row(sites, "api=first"), "coverage_pct"));
}

TEST(passes_give_each_function_its_metrics)
{
    require_counters(WITHOUT_PAPI);
    shell(FAKE_PMU_FOR_TOOL("4") " " SKYLAKE_LEVEL_1
                                 " $TOOL run --passes -o p.json -- $PROGRAMS/compute-O2 fill");

    assert_float_equal(real(row(table("functions"), "function=fill"), "backend_bound"), 35, 0.01);
}

TEST(each_pass_reads_the_same_input_and_children_are_merged_too)
{
    require_counters(WITHOUT_PAPI);
    shell("echo 7 > input; " IN_PASSES
          " -- sh -c '$PROGRAMS/rhythms from-input; exit 3' < input; echo $? > status");

    assert_string_equal(shell("cat status").out, "3\n");
    assert_int_equal(number(row(table_of("sites", "p.*.json"), "api=as told"), "r18"), 7 * 10 * 8);
    assert_lacks(files(), ".rec");
}

TEST(threads_may_share_the_calls_differently_in_each_pass)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = shell(IN_PASSES " -- $PROGRAMS/tasks queue");

    assert_lacks(run.err, "made other calls");
    assert_false(is_null(row(table("sites"), "api=task|calls=400"), "r18"));
}

TEST(calls_that_differ_between_passes_are_unknown)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = shell(IN_PASSES " -- sh -c 'echo >> runs; wc -l < runs > input; "
                                         "exec $PROGRAMS/rhythms from-input < input'");

    assert_contains(run.err, "made other calls");
    assert_true(is_null(row(table("sites"), "api=as told"), "r18"));
    assert_int_equal(number(row(table("sites"), "api=steady"), "r18"), 800);
}

TEST(a_pass_that_fails_ends_the_run_and_keeps_the_rest)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run =
        shell(IN_PASSES " -- sh -c 'echo >> runs; [ $(wc -l < runs) -lt 3 ] || kill -9 $$'");
    json_t *process = row(table("processes"), "");

    assert_int_equal(run.status, 137);
    assert_contains(run.err, "2 of 4 passes");
    assert_true(number(process, "r13") > 0);
    assert_true(is_null(process, "r15"));
    assert_string_equal(files(), "p.json\nruns\n");
}

TEST(an_interrupted_pass_is_the_last_even_if_the_command_exits_as_usual)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = shell(IN_PASSES " -- sh -c 'trap \"exit 0\" TERM; echo >> runs; "
                                         "[ $(wc -l < runs) -lt 2 ] || kill $PPID'");

    assert_string_equal(shell("wc -l < runs").out, "2\n");
    assert_contains(run.err, "pass 2 was interrupted");
    assert_contains(run.err, "1 of 4 passes");
}

TEST(jobs_that_begin_in_another_order_are_paired_by_their_commands)
{
    require_counters(WITHOUT_PAPI);
    shell(IN_PASSES " -- sh -c '[ -e ran ] && jobs=\"3 5\" || jobs=\"5 3\"; : > ran; for job in "
                    "$jobs; do echo $job | (exec $PROGRAMS/rhythms from-input $job); done'");

    assert_int_equal(number(row(table_of("sites", "p.*.json"), "api=as told"), "r18"), 8 * 10 * 8);
}

TEST(a_bad_setting_is_named_in_the_first_pass_only)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = shell(IN_PASSES " --metrics nonsense -- /bin/true");

    assert_contains(run.err, "pass 4 of 4");
    assert_int_equal(occurrences(run.err, "no metric or group"), 1);
}

TEST(events_that_fit_take_one_pass)
{
    struct outcome run =
        shell("$TOOL run --passes --events page-faults -o p.json -- sh -c 'echo ran'");

    assert_string_equal(run.out, "ran\n");
    assert_true(number(row(table("processes"), "exit=0"), "page-faults") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(estimates_of_a_periodic_workload_are_within_5_percent, WITH_PAPI),
        E2E_TEST(a_tree_from_groups_that_take_turns_has_the_known_shares),
        E2E_TEST(events_that_fit_are_exact_and_unmarked),
        E2E_TEST(a_group_that_had_no_turn_is_unknown_not_zero),
        E2E_TEST_OF(few_counters_still_give_estimates, "1"),
        E2E_TEST_OF(few_counters_still_give_estimates, "2"),
        E2E_TEST(a_forked_child_takes_its_own_turns),
        E2E_TEST(ranks_and_their_short_script_share_one_line_on_coverage),
        E2E_TEST(a_damaged_basis_does_not_crash_a_merge),
        E2E_TEST_OF(passes_give_exact_counts, WITH_PAPI),
        E2E_TEST_OF(passes_give_exact_counts, WITHOUT_PAPI),
        E2E_TEST(passes_give_each_function_its_metrics),
        E2E_TEST(each_pass_reads_the_same_input_and_children_are_merged_too),
        E2E_TEST(threads_may_share_the_calls_differently_in_each_pass),
        E2E_TEST(calls_that_differ_between_passes_are_unknown),
        E2E_TEST(a_pass_that_fails_ends_the_run_and_keeps_the_rest),
        E2E_TEST(an_interrupted_pass_is_the_last_even_if_the_command_exits_as_usual),
        E2E_TEST(jobs_that_begin_in_another_order_are_paired_by_their_commands),
        E2E_TEST(a_bad_setting_is_named_in_the_first_pass_only),
        E2E_TEST(events_that_fit_take_one_pass),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
