/* What tests/pmu/init.sh has measured on the emulated PMU, against the known loop's arithmetic. */
#include "tests/pmu/known_loop.h"
#include "tests/support/harness.h"

#define BY_BOTH_ROUTES(name) E2E_TEST_OF(name, "direct"), E2E_TEST_OF(name, "papi")
#define OF_ROUTE(run) text(run "-%s", (char *)*state)

#define assert_within(count, expected, thousandths)                                                \
    assert_in_range(count, (expected) - (expected) / 1000,                                         \
                    (expected) + (expected) / 1000 * (thousandths))
#define assert_within_a_thousandth(count, expected) assert_within(count, expected, 1)

/* The run's report and warnings, on one line. */
static const char *log_of(const char *run)
{
    const char *log = shell("tr -s ' \\n' ' ' <\"$PMU_RESULTS/%s.log\"", run).out;

    assert_contains(log, "exit 0");
    return log;
}

static json_t *rows_of(const char *run, const char *name)
{
    log_of(run);
    return table_of(name, text("\"$PMU_RESULTS/%s.json\"", run));
}

static int64_t count_in(json_t *sites, const char *region, const char *event)
{
    return number(row(sites, text("api=%s", region)), event);
}

static void assert_long_loops(json_t *sites, const char *event)
{
    assert_within_a_thousandth(count_in(sites, "long", event), LONG_LOOP);
    assert_within_a_thousandth(count_in(sites, "thread", event), LONG_LOOP);
}

static void assert_loops(json_t *sites, const char *event)
{
    assert_long_loops(sites, event);
    assert_within_a_thousandth(count_in(sites, "short", event), SHORT_CALLS * SHORT_LOOP);
    assert_within_a_thousandth(count_in(sites, "medium", event), MEDIUM_CALLS * MEDIUM_LOOP);
}

TEST(the_default_events_count_the_loops)
{
    json_t *sites = rows_of("default", "sites");

    assert_loops(sites, "instructions");
    assert_float_equal(real(row(sites, "api=long"), "IPC"), 1, 0.001);
    assert_contains(log_of("default"), "(perf_event_open)");
}

TEST(regions_count_the_loops_and_none_of_our_instructions)
{
    json_t *sites = rows_of(OF_ROUTE("loops"), "sites");
    const int allowed_in_each = 5;
    /* A few signals of the sampler's fall among the calls. */
    const int allowed_for_signals = 3000;

    assert_loops(sites, "instructions");
    assert_loops(sites, "PAPI_TOT_INS");
    assert_loops(sites, "cycles");
    assert_in_range(count_in(sites, "empty", "instructions"), 0,
                    allowed_in_each * SHORT_CALLS + allowed_for_signals);
    assert_int_equal(count_rows(sites, ""), 7);
}

/* Finding a call's path takes more or fewer steps than it did when its cost was measured. */
TEST(a_region_does_not_count_the_cost_of_those_inside_it)
{
    const int allowed_for_each = 100;

    assert_in_range(count_in(rows_of(OF_ROUTE("loops"), "sites"), "outer", "instructions"),
                    SHORT_CALLS * (SHORT_LOOP - allowed_for_each),
                    SHORT_CALLS * (SHORT_LOOP + allowed_for_each));
}

TEST(the_routes_agree)
{
    int64_t direct = number(row(rows_of("loops-direct", "processes"), ""), "instructions");

    assert_within_a_thousandth(number(row(rows_of("loops-papi", "processes"), ""), "instructions"),
                               direct);
    assert_lacks(log_of("loops-direct"), "event sets");
    assert_int_equal(occurrences(log_of("loops-papi"), "event sets)"), 4);
}

TEST(groups_that_take_turns_estimate_the_loops)
{
    json_t *sites = rows_of(OF_ROUTE("turns"), "sites");

    assert_contains(log_of(OF_ROUTE("turns")), "3 groups of events took turns");
    assert_lacks(log_of(OF_ROUTE("turns")), "counting directly");
    assert_long_loops(sites, "instructions");
    /* A turn leaves over 1,000 instructions, and those that fall in the measuring count too. */
    assert_within(count_in(sites, "medium", "instructions"), MEDIUM_CALLS * MEDIUM_LOOP, 3);
    assert_within(count_in(sites, "short", "instructions"), SHORT_CALLS * SHORT_LOOP, 3);
    assert_long_loops(sites, "r08");
    assert_in_range((int)real(row(sites, "api=long"), "coverage_pct"), 5, 34);
}

TEST(passes_count_the_loops)
{
    json_t *sites = rows_of(OF_ROUTE("passes"), "sites");

    assert_contains(log_of(OF_ROUTE("passes")), "counted in 3 passes");
    assert_lacks(log_of(OF_ROUTE("passes")), "counting directly");
    assert_loops(sites, "instructions");
    assert_loops(sites, "r08");
}

TEST(a_child_and_its_parent_each_count_their_own)
{
    json_t *sites = table_of("sites", text("\"$PMU_RESULTS/%s\"*.json", OF_ROUTE("forked")));

    assert_within_a_thousandth(count_in(sites, "child", "instructions"),
                               MEDIUM_CALLS * MEDIUM_LOOP);
    assert_within_a_thousandth(count_in(sites, "parent", "instructions"),
                               MEDIUM_CALLS * MEDIUM_LOOP);
}

TEST(wrapped_calls_count_the_loop)
{
    assert_within_a_thousandth(
        count_in(rows_of(OF_ROUTE("wrapped"), "sites"), "library_loop", "instructions"),
        SHORT_CALLS * SHORT_LOOP);
}

/* The compiler's calls of the hooks are among the function's own instructions. */
TEST(instrumented_functions_count_the_loop)
{
    json_t *loop = row(rows_of("instrumented", "functions"), "function=instrumented_loop");
    const int allowed_in_each = 50;

    assert_in_range(number(loop, "instructions"), SHORT_CALLS * SHORT_LOOP,
                    SHORT_CALLS * (SHORT_LOOP + allowed_in_each));
}

TEST(kernel_mode_is_counted_apart_from_user_mode)
{
    json_t *sites = rows_of(OF_ROUTE("modes"), "sites");
    json_t *loop = row(sites, "api=user");
    json_t *calls = row(sites, "api=system calls");
    int64_t in_kernel = number(calls, "instructions:k");

    /* The loop has only the kernel's ticks. */
    assert_true(number(loop, "instructions:k") < number(loop, "instructions") / 10);
    assert_true(in_kernel > 5 * number(calls, "instructions"));
    assert_within_a_thousandth(number(calls, "INST_RETIRED:k"), in_kernel);
    assert_within_a_thousandth(number(calls, "INST_RETIRED:k=1:u=0"), in_kernel);
    assert_within_a_thousandth(number(calls, "instructions:uk"),
                               in_kernel + number(calls, "instructions"));
}

TEST(an_event_for_one_cpu_is_refused)
{
    assert_contains(log_of(OF_ROUTE("modes")),
                    "INST_RETIRED:cpu=0: a thread's events are counted on every CPU");
    assert_true(is_null(row(rows_of(OF_ROUTE("modes"), "processes"), ""), "INST_RETIRED:cpu=0"));
}

TEST(page_faults_outlast_the_hardware_counters)
{
    json_t *sites = rows_of(OF_ROUTE("lose"), "sites");

    assert_contains(log_of(OF_ROUTE("lose")), "could not open or keep its counters");
    assert_true(is_null(row(sites, "api=after"), "instructions"));
    assert_int_equal(count_in(sites, "before", "page-faults"), PAGES_TOUCHED);
    assert_int_equal(count_in(sites, "after", "page-faults"), PAGES_TOUCHED);
    assert_in_range(count_in(sites, "during", "page-faults"), PAGES_TOUCHED, PAGES_TOUCHED + 5);
}

TEST(kernel_mode_without_permission_is_unknown)
{
    json_t *process = row(rows_of("kernel-forbidden", "processes"), "");

    assert_contains(log_of("kernel-forbidden"), "instructions:k, INST_RETIRED:k: not permitted; "
                                                "ask for `sysctl kernel.perf_event_paranoid=1`");
    assert_true(is_null(process, "instructions:k"));
    assert_true(number(process, "instructions") > 0);
}

TEST(a_refusal_by_perf_event_paranoid_is_called_that)
{
    const char *log = log_of(*state);

    assert_contains(log, "PAPI_L1_DCM, INST_RETIRED: not permitted");
    assert_contains(log, "kernel.perf_event_paranoid=2");
    assert_lacks(log, "no hardware counters");
    assert_lacks(log, "no such event");
    assert_lacks(log, "cannot count it");
    assert_true(number(row(rows_of(*state, "processes"), ""), "page-faults") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_default_events_count_the_loops),
        BY_BOTH_ROUTES(regions_count_the_loops_and_none_of_our_instructions),
        BY_BOTH_ROUTES(a_region_does_not_count_the_cost_of_those_inside_it),
        E2E_TEST(the_routes_agree),
        BY_BOTH_ROUTES(groups_that_take_turns_estimate_the_loops),
        BY_BOTH_ROUTES(passes_count_the_loops),
        BY_BOTH_ROUTES(a_child_and_its_parent_each_count_their_own),
        BY_BOTH_ROUTES(wrapped_calls_count_the_loop),
        E2E_TEST(instrumented_functions_count_the_loop),
        BY_BOTH_ROUTES(kernel_mode_is_counted_apart_from_user_mode),
        BY_BOTH_ROUTES(an_event_for_one_cpu_is_refused),
        BY_BOTH_ROUTES(page_faults_outlast_the_hardware_counters),
        E2E_TEST(kernel_mode_without_permission_is_unknown),
        E2E_TEST_OF(a_refusal_by_perf_event_paranoid_is_called_that, "forbidden"),
        E2E_TEST_OF(a_refusal_by_perf_event_paranoid_is_called_that, "forbidden-to-papi"),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
