/* What real machines do to counters: watchdogs, two kinds of core, many threads. */
#include "tests/support/counters.h"
#include "tests/support/cpu_catalog_files.h"

#include <sys/resource.h>

#define FOUR_EVENTS "PROFSHIM_EVENTS=page-faults,r11,r12,r13,r14"
#define CROWD FAKE_PMU("3") " " FOUR_EVENTS " PROFSHIM_OUTPUT=p.json $PROGRAMS/rhythms crowd"

TEST(a_counter_that_the_watchdog_holds_is_not_planned_with)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run =
        profile(FAKE_PMU("4") " FAKE_WATCHDOG=1 " FOUR_EVENTS " $PROGRAMS/compute-O2 fill");
    json_t *process = row(table("processes"), "");

    assert_contains(run.err, "4 groups of events took turns");
    assert_float_equal(real(process, "r14") / real(process, "page-faults"), 1, 0.01);
}

TEST(with_all_counters_taken_that_is_the_reason_given)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run =
        profile(FAKE_PMU("4") " FAKE_WATCHDOG=4 PROFSHIM_EVENTS=cycles,instructions /bin/true");

    assert_contains(run.err, "cycles, instructions: no counter is free");
    assert_true(is_null(row(table("processes"), ""), "cycles"));
}

TEST(counts_that_miss_time_on_small_cores_are_unknown_but_faults_stay)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = profile(FAKE_PMU("4") " FAKE_SMALL_CORES=30 " PAGES);
    json_t *first = row(table("sites"), "api=first");

    assert_contains(run.err, "taskset");
    assert_true(is_null(first, "cycles"));
    assert_int_equal(number(first, "page-faults"), 1000);

    profile(FAKE_PMU("4") " FAKE_SMALL_CORES=0 " PAGES);
    assert_int_equal(number(row(table("sites"), "api=first"), "cycles"), 1000);
}

TEST(many_threads_count_past_the_soft_limit_on_open_files)
{
    struct rlimit limit;

    require_counters(WITHOUT_PAPI);
    require(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_max >= 4096, "4096 open files");
    struct outcome run = shell("ulimit -S -n 1024; " CROWD);

    assert_string_equal(run.out, "1024\n");
    assert_int_equal(number(row(table("sites"), "api=in the crowd"), "page-faults"), 1280);
}

TEST(at_the_hard_limit_events_are_unknown_and_the_program_runs_on)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = shell("ulimit -n 1024; " CROWD);

    assert_string_equal(run.out, "1024\n");
    assert_contains(run.err, "raise `ulimit -n`");
    assert_true(is_null(row(table("processes"), "exit=0"), "r11"));
}

/* Returns how many of the stack's metrics a run with that many counters leaves unknown. */
static int unknown_parts_of_power8s_stack(const char *counters)
{
    json_t *groups = cpu_items("power8", "groups");
    json_t *parts = json_object_get(json_object_get(groups, "cpi-stack"), "metrics");
    struct outcome run = profile(FAKE_PMU("%s") " PROFSHIM_CPU=power8 PROFSHIM_METRICS=cpi-stack "
                                                "$PROGRAMS/compute-O2 fill",
                                 counters);
    json_t *process = row(table("processes"), "");
    int unknown = 0;

    for (size_t i = 0; i < json_array_size(parts); i++) {
        unknown += is_null(process, json_string_value(json_array_get(parts, i)));
    }
    json_decref(groups);
    if (unknown == 0) {
        assert_lacks(run.err, "another run");
    }
    return unknown;
}

TEST(the_whole_cpi_stack_of_power8_fits_its_six_counters)
{
    require_counters(WITHOUT_PAPI);
    assert_int_equal(unknown_parts_of_power8s_stack("6"), 0);
    assert_true(unknown_parts_of_power8s_stack("2") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_counter_that_the_watchdog_holds_is_not_planned_with),
        E2E_TEST(with_all_counters_taken_that_is_the_reason_given),
        E2E_TEST(counts_that_miss_time_on_small_cores_are_unknown_but_faults_stay),
        E2E_TEST(many_threads_count_past_the_soft_limit_on_open_files),
        E2E_TEST(at_the_hard_limit_events_are_unknown_and_the_program_runs_on),
        E2E_TEST(the_whole_cpi_stack_of_power8_fits_its_six_counters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
