/* PROFSHIM_COUNTERS=papi. test_counters.c also runs its tests of forks and descriptors that way. */
#include "tests/support/counters.h"

#define SPIED "LD_PRELOAD=$SHIM:$PROGRAMS/papi-spy.so"
#define SOFTWARE_EVENTS "PROFSHIM_EVENTS=page-faults,minor-faults,faults,major-faults,task-clock"

static const char *const page_regions[] = {
    "first", "second", "outer", "in a thread", "in a thread that stays",
};

static void assert_same_counts(json_t *direct, json_t *through_papi, const char *event)
{
    for (size_t i = 0; i < sizeof page_regions / sizeof page_regions[0]; i++) {
        const char *region = text("api=%s", page_regions[i]);
        assert_int_equal(number(row(through_papi, region), event),
                         number(row(direct, region), event));
    }
}

TEST(each_end_of_each_call_is_read_by_papi)
{
    require_counters(WITH_EVENT_SETS);
    struct outcome run = profile(SPIED " " WITH_EVENT_SETS " PROFSHIM_EVENTS=page-faults " PAGES);

    assert_int_equal(strtol(run.out, NULL, 10), 2 * column_sum(table("sites"), "calls"));
    assert_string_equal(profile(SPIED " " WITH_PAPI " PROFSHIM_EVENTS=page-faults " PAGES).out, "");
}

TEST(software_events_agree_with_the_direct_reading)
{
    require_counters(WITH_EVENT_SETS);
    profile(WITHOUT_PAPI " " SOFTWARE_EVENTS " " PAGES);
    json_t *direct = table("sites");
    struct outcome run = profile(WITH_EVENT_SETS " " SOFTWARE_EVENTS " " PAGES);
    json_t *through_papi = table("sites");

    assert_lacks(run.err, "perf_event_open");
    assert_lacks(run.err, "counting directly");
    assert_int_equal(number(row(through_papi, "api=first"), "page-faults"), 1000);
    assert_same_counts(direct, through_papi, "page-faults");
    assert_same_counts(direct, through_papi, "minor-faults");
    assert_same_counts(direct, through_papi, "faults");
    assert_same_counts(direct, through_papi, "major-faults");
    assert_true(number(row(through_papi, "api=first"), "task-clock") > 0);
}

/* Calls get PAPI's arithmetic, and the threads' totals ours. */
TEST(derived_presets_agree_with_the_direct_reading)
{
    require_counters(WITH_EVENT_SETS);
    struct outcome run = profile(FAKE_PMU(
        "8") " " WITH_EVENT_SETS " LIBPFM_FORCE_PMU=skx FAKE_FACTORS=c4=7,1c4=3,81d0=20,82d0=30 "
             "PROFSHIM_EVENTS=PAPI_BR_UCN,UOPS_ISSUED:ANY,PAPI_LST_INS,PAPI_BR_CN " PAGES);
    json_t *first = row(table("sites"), "api=first");
    json_t *process = row(table("processes"), "");

    assert_lacks(run.err, "counting directly");
    assert_int_equal(number(first, "PAPI_BR_UCN"), 4000);
    assert_int_equal(number(first, "PAPI_LST_INS"), 50000);
    assert_int_equal(number(process, "PAPI_BR_UCN"), 4 * number(process, "UOPS_ISSUED:ANY"));
    assert_int_equal(number(process, "PAPI_LST_INS"), 50 * number(process, "UOPS_ISSUED:ANY"));
}

TEST(samples_still_give_functions_their_events)
{
    require_counters(WITH_EVENT_SETS);
    profile(WITH_EVENT_SETS " $PROGRAMS/compute-O2 fill");

    assert_true(number(row(table("functions"), "function=fill"), "page-faults") >
                number(row(table("processes"), ""), "page-faults") / 2);
}

TEST(groups_take_turns)
{
    require_counters(WITH_EVENT_SETS);
    struct outcome run = profile(
        FAKE_PMU("3") " " WITH_EVENT_SETS
                      " PROFSHIM_EVENTS=page-faults,r11,r12,r13,r14 $PROGRAMS/compute-O2 fill");
    json_t *main_row = row(table("sites"), "kind=main");

    assert_contains(run.err, "4 groups of events took turns");
    assert_lacks(run.err, "counting directly");
    assert_float_equal(real(main_row, "r13") / real(main_row, "page-faults"), 1, 0.01);
}

TEST(many_threads_with_small_stacks_count_at_once)
{
    require_counters(WITH_EVENT_SETS);
    profile(WITH_EVENT_SETS
            " PROFSHIM_EVENTS=page-faults PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/thread-waves at-once");
    assert_int_equal(number(row(table("sites"), "api=in a thread"), "page-faults"), 200 * 5);
}

TEST(forks_may_come_while_threads_begin_and_end)
{
    require_counters(WITH_EVENT_SETS);
    struct outcome run = shell("ulimit -n 64; " WITH_EVENT_SETS
                               " $PLAIN_TOOL run -o p.json --report none --sample-hz 0 --events "
                               "page-faults $PROGRAMS/thread-waves in-turn-with-forks");
    json_t *sites = table_of("sites", "p*.json");

    assert_int_equal(run.status, 0);
    /* After a fork, the first write to each page is a fault too. */
    assert_in_range(number(row(sites, "api=in a thread"), "page-faults"), 1000 * 5, 1000 * 5 + 200);
    assert_in_range(number(row(sites, "api=in a child"), "page-faults"), 20 * 7, 20 * 10);
}

TEST(an_ended_thread_leaves_no_memory_behind)
{
    require_counters(WITH_EVENT_SETS);
    struct outcome run =
        profile(WITH_EVENT_SETS
                " PROFSHIM_EVENTS=page-faults PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/thread-waves growth");

    /* The cache that malloc makes for a thread is 640 bytes when it is empty. */
    assert_contains(run.err, "event sets");
    assert_true(strtol(run.out, NULL, 10) < 500);
}

TEST(a_period_in_a_name_sends_the_program_no_signal)
{
    require_counters(WITH_EVENT_SETS);
    profile(WITH_EVENT_SETS " PROFSHIM_EVENTS=perf::PAGE-FAULTS:period=10 " PAGES);
    assert_int_equal(number(row(table("sites"), "api=first"), "perf::PAGE-FAULTS:period=10"), 1000);
}

TEST(an_event_that_papi_cannot_count_is_unknown)
{
    require_counters(WITH_EVENT_SETS);
    /* Forcing a PMU hides perf's names from PAPI. */
    struct outcome run = profile(
        FAKE_PMU("4") " " WITH_EVENT_SETS
                      " LIBPFM_FORCE_PMU=skx PROFSHIM_EVENTS=UOPS_ISSUED:ANY,cache-misses " PAGES);
    json_t *first = row(table("sites"), "api=first");

    assert_contains(run.err, "cache-misses: PAPI's event sets cannot count it");
    assert_true(is_null(first, "cache-misses"));
    assert_int_equal(number(first, "UOPS_ISSUED:ANY"), 1000);
}

TEST(without_papi_it_says_so_and_counts_directly)
{
    struct outcome run = profile(WITHOUT_PAPI " PROFSHIM_COUNTERS=papi " PAGES);

    assert_int_equal(
        occurrences(
            run.err,
            "PROFSHIM_COUNTERS=papi: PAPI cannot count here: it is turned off; counting directly"),
        1);
    assert_lacks(run.err, "event sets");
    assert_int_equal(number(row(table("sites"), "api=first"), "page-faults"), 1000);
}

TEST(a_bad_value_is_named)
{
    struct outcome run = profile("PROFSHIM_COUNTERS=pappy " PAGES);

    assert_contains(run.err, "PROFSHIM_COUNTERS=pappy is neither direct nor papi; using direct");
    assert_int_equal(number(row(table("sites"), "api=first"), "page-faults"), 1000);
}

TEST(the_doctor_names_the_route)
{
    require_counters(WITH_EVENT_SETS);
    assert_contains(shell(WITH_EVENT_SETS " $TOOL doctor").out, " event sets\n");
    assert_lacks(shell(WITH_PAPI " $TOOL doctor").out, "event sets");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(each_end_of_each_call_is_read_by_papi),
        E2E_TEST(software_events_agree_with_the_direct_reading),
        E2E_TEST(derived_presets_agree_with_the_direct_reading),
        E2E_TEST(samples_still_give_functions_their_events),
        E2E_TEST(groups_take_turns),
        E2E_TEST(many_threads_with_small_stacks_count_at_once),
        E2E_TEST(forks_may_come_while_threads_begin_and_end),
        E2E_TEST(an_ended_thread_leaves_no_memory_behind),
        E2E_TEST(a_period_in_a_name_sends_the_program_no_signal),
        E2E_TEST(an_event_that_papi_cannot_count_is_unknown),
        E2E_TEST(without_papi_it_says_so_and_counts_directly),
        E2E_TEST(a_bad_value_is_named),
        E2E_TEST(the_doctor_names_the_route),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
