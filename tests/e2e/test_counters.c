/* CPU events from each source. TEST_PAPI_LIB names a PAPI to use instead of the system's. */
#include "tests/support/counters.h"

static void assert_pages_counted(const char *event)
{
    json_t *sites = table("sites");
    json_t *threads = table("threads");

    assert_int_equal(number(row(sites, "api=first"), event), 1000);
    assert_int_equal(number(row(sites, "api=second"), event), 500);
    assert_int_equal(number(row(sites, "api=outer"), event), 1500);
    assert_int_equal(number(row(sites, "api=in a thread"), event), 2000);
    assert_int_equal(number(row(sites, "api=in a thread that stays"), event), 3000);
    assert_in_range(number(row(sites, "kind=main"), event), 1501, 1600);
    assert_in_range(number(row(threads, "name=ends"), event), 2001, 2050);
    assert_in_range(number(row(threads, "name=stays"), event), 3001, 3050);
    assert_int_equal(number(row(table("processes"), ""), event), column_sum(threads, event));
}

TEST(touched_pages_are_page_faults_by_default)
{
    assert_string_equal(profile(PAGES).out, "");
    assert_pages_counted("page-faults");
}

TEST(papi_counts_them)
{
    require_counters(WITH_PAPI);
    assert_contains(profile(WITH_PAPI " " PAGES).err, "(PAPI ");
    assert_pages_counted("page-faults");
}

TEST(papi_is_loaded_only_for_events_that_were_asked_for)
{
    const char *count = "grep -c libpapi /proc/self/maps";

    assert_string_equal(preload("%s", count).out, "0\n");
    assert_string_not_equal(profile("PROFSHIM_EVENTS=page-faults %s", count).out, "0\n");
    assert_string_not_equal(profile("PROFSHIM_METRICS=IPC %s", count).out, "0\n");
}

TEST(without_papi_perf_event_open_counts_them)
{
    require_counters(WITHOUT_PAPI);
    assert_contains(profile(WITHOUT_PAPI " " PAGES).err, "(perf_event_open)");
    assert_pages_counted("page-faults");
}

TEST(a_papi_that_cannot_count_gives_way)
{
    /* Hides the software events from PAPI, as a CPU that it does not know does. */
    const char *blind_papi = WITH_PAPI " LIBPFM_FORCE_PMU=skx";

    require_counters(WITH_PAPI);
    assert_contains(profile("%s cat /proc/self/maps", blind_papi).out, "libpapi");
    assert_contains(profile("%s " PAGES, blind_papi).err, "(perf_event_open)");
    assert_pages_counted("page-faults");
}

TEST(where_counters_are_forbidden_getrusage_counts_them)
{
    struct outcome run = profile(FAKE_PMU("forbidden") " " PAGES);

    assert_contains(run.err, "(getrusage)");
    assert_contains(run.err, "cycles, instructions n/a: not permitted");
    assert_contains(run.err, "kernel.perf_event_paranoid=2");
    assert_pages_counted("page-faults");
}

TEST(without_a_pmu_hardware_events_are_unknown_not_zero)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = profile(FAKE_PMU("absent") " " PAGES);

    assert_contains(run.err, "cycles, instructions n/a: no hardware counters");
    assert_true(is_null(row(table("sites"), "api=first"), "cycles"));
    assert_true(is_null(row(table("processes"), ""), "instructions"));
}

TEST(with_a_pmu_the_defaults_include_cycles_and_ipc)
{
    require_counters(*state);
    profile(FAKE_PMU("2") " %s " PAGES, (char *)*state);

    assert_pages_counted("cycles");
    assert_pages_counted("instructions");
    assert_true(real(row(table("sites"), "api=first"), "IPC") == 1.0);
}

TEST(names_of_one_event_share_a_counter)
{
    require_counters(*state);
    profile(FAKE_PMU("2") " %s PROFSHIM_EVENTS=cycles,cpu-cycles,r00c0,rc0,faults " PAGES,
            (char *)*state);

    assert_pages_counted("cpu-cycles");
    assert_pages_counted("r00c0");
    assert_pages_counted("rc0");
    assert_pages_counted("faults");
}

/* On Skylake, PAPI defines these as all branches less the conditional ones, and as loads plus
 * stores. */
TEST(presets_that_papi_derives_keep_their_arithmetic)
{
    require_counters(WITH_PAPI);
    profile(FAKE_PMU("8") " " WITH_PAPI
                          " LIBPFM_FORCE_PMU=skx FAKE_FACTORS=c4=7,1c4=3,81d0=20,82d0=30 "
                          "PROFSHIM_EVENTS=PAPI_BR_UCN,PAPI_LST_INS " PAGES);
    json_t *first = row(table("sites"), "api=first");

    assert_int_equal(number(first, "PAPI_BR_UCN"), 4000);
    assert_int_equal(number(first, "PAPI_LST_INS"), 50000);
}

TEST(papi_takes_presets_and_native_names)
{
    require_counters(WITH_PAPI);
    struct outcome run =
        profile(FAKE_PMU("2") " " WITH_PAPI " LIBPFM_FORCE_PMU=skx "
                              "PROFSHIM_EVENTS=PAPI_BR_MSP,UOPS_ISSUED:ANY " PAGES);

    assert_int_equal(occurrences(run.err, "(PAPI "), 2);
    assert_pages_counted("PAPI_BR_MSP");
    assert_pages_counted("UOPS_ISSUED:ANY");
}

TEST(context_switches_are_no_false_zero)
{
    profile(WITH_PAPI " PROFSHIM_EVENTS=context-switches,perf::CS,task-clock "
                      "$PROGRAMS/compute-O2 sleeps");
    json_t *sleeps = row(table("sites"), "api=sleeps");

    assert_true(number(sleeps, "context-switches") >= 20);
    assert_true(number(sleeps, "perf::CS") >= 20);
    assert_in_range(number(sleeps, "task-clock"), 1, number(sleeps, "total_ns"));
}

TEST(modes_that_would_give_another_count_than_they_promise_are_refused)
{
    struct outcome run = profile(
        "PROFSHIM_EVENTS=page-faults:u,page-faults:h,task-clock:k,context-switches:u " PAGES);
    json_t *first = row(table("sites"), "api=first");

    assert_contains(run.err, "page-faults:h: only user and kernel mode");
    assert_contains(run.err, "task-clock:k: this clock runs in both modes");
    assert_contains(run.err, "context-switches:u: it happens only in the kernel");
    assert_true(is_null(first, "task-clock:k"));
    assert_int_equal(number(first, "page-faults:u"), 1000);
}

TEST(a_component_that_cannot_count_says_why_and_the_rest_goes_on)
{
    require_counters(WITH_PAPI);
    struct outcome run = profile(
        WITH_PAPI " PROFSHIM_EVENTS=net:::none:rx:bytes,sde:::a::b,odd:::c,page-faults " PAGES);

    assert_contains(run.err, "PROFSHIM_EVENTS: net:::none:rx:bytes: ");
    assert_contains(run.err, "sde:::a::b: sde sees only programs that are linked with it");
    assert_contains(run.err, "odd:::c: profshim does not know what that component");
    assert_true(is_null(row(table("processes"), ""), "net:::none:rx:bytes"));
    assert_pages_counted("page-faults");
    assert_contains(profile(WITHOUT_PAPI " PROFSHIM_EVENTS=io:::rchar /bin/true").err,
                    "it needs PAPI");
}

TEST(a_cost_measured_too_high_takes_nothing_from_other_calls)
{
    require_counters(*state);
    profile(FAKE_PMU("4") " %s FAKE_COLD=5 PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/compute-O2 warmed",
            (char *)*state);
    json_t *sites = table("sites");
    int64_t first = number(row(sites, "api=first"), "cycles");
    int64_t outer = number(row(sites, "api=outer"), "cycles");

    assert_in_range(first, 990, 999);
    assert_in_range(outer, first, 1010);
    assert_true(number(row(table("processes"), ""), "cycles") >= outer);
}

TEST(events_can_be_turned_off)
{
    assert_lacks(profile("PROFSHIM_EVENTS=none " PAGES).err, "page-faults");
    assert_null(json_object_get(row(table("sites"), "api=first"), "page-faults"));
}

TEST(a_child_counts_its_own_and_leaves_its_parents_running)
{
    require_counters(*state);
    profile("%s PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/endings fork", (char *)*state);
    json_t *child = table_of("sites", "p.*.json");

    assert_int_equal(number(row(table("sites"), "api=parent"), "page-faults"), 300);
    assert_int_equal(number(row(child, "api=child"), "page-faults"), 700);
    assert_int_equal(count_rows(child, "api=before the end"), 0);
    assert_int_equal(count_rows(table("sites"), "api=child"), 0);
    assert_lacks(shell("$TOOL report p.*.json").out, "no region to end");
}

TEST(counters_survive_a_program_that_closes_everything)
{
    require_counters(*state);
    profile("%s PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/host close-everything", (char *)*state);
    assert_int_equal(number(row(table("sites"), "api=after closing"), "page-faults"), 400);
}

TEST(descriptors_that_the_program_takes_are_left_to_it)
{
    require_counters(*state);
    /* Page faults alone need no descriptor. */
    struct outcome run = profile("%s MALLOC_PERTURB_=165 PROFSHIM_EVENTS=page-faults,task-clock "
                                 "$PROGRAMS/host take-every-descriptor",
                                 (char *)*state);

    assert_string_equal(run.out, "position 0, size 65536\n");
    assert_contains(shell("$TOOL report p.json").out, "could not open or keep its counters");
    assert_true(is_null(row(table("processes"), ""), "page-faults"));
    assert_int_equal(count_rows(table("sites"), "kind=region|calls=1"), 1001);
}

TEST(the_program_may_use_papi_itself)
{
    require_counters(*state);
    profile("%s PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/own-papi " PAPI_LIBRARY, (char *)*state);

    assert_int_equal(number(row(table("sites"), "api=both count"), "page-faults"), 1000);
    assert_int_equal(number(row(table("sites"), "api=after shutdown"), "page-faults"), 600);
}

TEST(ended_threads_give_their_descriptors_back)
{
    require_counters(WITH_PAPI);
    shell("ulimit -n 64; " WITH_PAPI " $TOOL run -o p.json $PROGRAMS/regions-O2 threads");
    assert_true(number(row(table("processes"), "exit=0"), "page-faults") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(touched_pages_are_page_faults_by_default),
        E2E_TEST(papi_counts_them),
        E2E_TEST(papi_is_loaded_only_for_events_that_were_asked_for),
        E2E_TEST(without_papi_perf_event_open_counts_them),
        E2E_TEST(a_papi_that_cannot_count_gives_way),
        E2E_TEST(where_counters_are_forbidden_getrusage_counts_them),
        E2E_TEST(without_a_pmu_hardware_events_are_unknown_not_zero),
        E2E_TEST_OF(with_a_pmu_the_defaults_include_cycles_and_ipc, WITH_PAPI),
        E2E_TEST_OF(with_a_pmu_the_defaults_include_cycles_and_ipc, WITH_EVENT_SETS),
        E2E_TEST_OF(with_a_pmu_the_defaults_include_cycles_and_ipc, WITHOUT_PAPI),
        E2E_TEST_OF(names_of_one_event_share_a_counter, WITH_PAPI),
        E2E_TEST_OF(names_of_one_event_share_a_counter, WITH_EVENT_SETS),
        E2E_TEST_OF(names_of_one_event_share_a_counter, WITHOUT_PAPI),
        E2E_TEST(presets_that_papi_derives_keep_their_arithmetic),
        E2E_TEST(papi_takes_presets_and_native_names),
        E2E_TEST(context_switches_are_no_false_zero),
        E2E_TEST(modes_that_would_give_another_count_than_they_promise_are_refused),
        E2E_TEST(a_component_that_cannot_count_says_why_and_the_rest_goes_on),
        E2E_TEST_OF(a_cost_measured_too_high_takes_nothing_from_other_calls, WITH_EVENT_SETS),
        E2E_TEST_OF(a_cost_measured_too_high_takes_nothing_from_other_calls, WITHOUT_PAPI),
        E2E_TEST(events_can_be_turned_off),
        E2E_TEST_OF(a_child_counts_its_own_and_leaves_its_parents_running, WITH_PAPI),
        E2E_TEST_OF(a_child_counts_its_own_and_leaves_its_parents_running, WITH_EVENT_SETS),
        E2E_TEST_OF(a_child_counts_its_own_and_leaves_its_parents_running, WITHOUT_PAPI),
        E2E_TEST_OF(counters_survive_a_program_that_closes_everything, WITH_PAPI),
        E2E_TEST_OF(counters_survive_a_program_that_closes_everything, WITH_EVENT_SETS),
        E2E_TEST_OF(counters_survive_a_program_that_closes_everything, WITHOUT_PAPI),
        E2E_TEST_OF(descriptors_that_the_program_takes_are_left_to_it, WITH_PAPI),
        E2E_TEST_OF(descriptors_that_the_program_takes_are_left_to_it, WITH_EVENT_SETS),
        E2E_TEST_OF(descriptors_that_the_program_takes_are_left_to_it, WITHOUT_PAPI),
        E2E_TEST_OF(the_program_may_use_papi_itself, WITH_PAPI),
        E2E_TEST_OF(the_program_may_use_papi_itself, WITH_EVENT_SETS),
        E2E_TEST(ended_threads_give_their_descriptors_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
