/* Sampled times and page faults, beside what the program itself measured. */
#include "tests/support/counters.h"

#include <limits.h>

#define SAMPLED "$PROGRAMS/sampled"
/* Enough samples for a tolerance that chance does not reach. */
#define OFTEN "PROFSHIM_SAMPLE_HZ=1000 "

static int64_t printed(struct outcome run, const char *label)
{
    assert_contains(run.out, label);
    return strtol(strstr(run.out, label) + strlen(label), NULL, 10);
}

static int64_t of_function(const char *name, const char *column)
{
    return number(row(table("functions"), text("function=%s", name)), column);
}

/* Late samples have no callers, so reading the clock is not in the total of its caller. */
static void assert_time(const char *function, int64_t true_ns)
{
    assert_in_range(of_function(function, "cpu_total_ns"), true_ns * 65 / 100, true_ns * 135 / 100);
}

TEST(each_function_gets_its_time)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = profile(OFTEN SAMPLED " %s", (char *)*state);

    assert_time("first", printed(run, "first "));
    assert_time("second", printed(run, "second "));
    assert_int_equal(column_sum(table("functions"), "cpu_self_ns"),
                     number(row(table("processes"), ""), "cpu_ns"));
    assert_lacks(run.err, "did not see start");
}

TEST(time_in_the_kernel_goes_to_the_function_that_called_it)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = profile(OFTEN SAMPLED " system-calls");

    assert_time("in_kernel", printed(run, "first "));
    assert_time("second", printed(run, "second "));
}

TEST(where_that_would_cut_sleeps_short_it_goes_to_no_function)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = shell("setarch --uname-2.6 env " OFTEN "LD_PRELOAD=$SHIM "
                               "PROFSHIM_OUTPUT=p.json " SAMPLED " system-calls");

    assert_time("[not sampled]", printed(run, "first "));
    assert_time("second", printed(run, "second "));
    assert_contains(run.err, "s in the kernel is in no function");
}

TEST(without_perf_events_missed_work_goes_to_no_function)
{
    struct outcome run = profile(FAKE_PMU("forbidden") " " SAMPLED " between-ticks");
    json_t *second = row(table("functions"), "function=second");

    assert_in_range(number(second, "cpu_total_ns"), 0, printed(run, "second ") * 3 / 2);
    assert_true(is_null(second, "page-faults"));
    assert_true(number(row(table("processes"), ""), "page-faults") > 0);
    assert_contains(run.err, "samples can miss brief work");
}

TEST(page_faults_go_to_the_function_that_took_them)
{
    require_counters(WITHOUT_PAPI);
    profile(SAMPLED " faults-beside-work");

    assert_in_range(of_function("touch", "page-faults"), 9000, 10100);
    assert_in_range(of_function("second", "page-faults"), 0, 13);
}

TEST(so_does_their_time)
{
    require_counters(WITHOUT_PAPI);
    struct outcome run = profile(OFTEN SAMPLED " time-in-faults");

    assert_time("touch", printed(run, "first "));
}

TEST(short_threads_have_their_faults_sampled_evenly)
{
    require_counters(WITHOUT_PAPI);
    profile(SAMPLED " faults-in-short-threads");

    assert_in_range(of_function("touch", "page-faults"), 3600 * 3 / 4, 3600 * 5 / 4);
    assert_in_range(of_function("touch_later", "page-faults"), 2400 * 3 / 4, 2400 * 5 / 4);
}

TEST(faults_inside_a_system_call_count_whatever_the_source)
{
    require_counters(strstr(*state, "FAKE_PMU") ? WITHOUT_PAPI : *state);
    profile("%s " SAMPLED " faults-in-read", (char *)*state);

    assert_in_range(number(row(table("sites"), "api=read"), "page-faults"), 40000, 40005);
    assert_in_range(number(row(table("processes"), ""), "page-faults"), 40000, 40200);
}

TEST(a_long_system_calls_faults_go_to_its_caller)
{
    require_counters(WITHOUT_PAPI);
    profile(OFTEN SAMPLED " faults-in-read");

    assert_in_range(of_function("read_into", "page-faults"), 39950, 40100);
}

TEST(frequent_calls_have_exact_page_faults)
{
    require_counters(strstr(*state, "FAKE_PMU") ? WITHOUT_PAPI : *state);
    profile("%s " SAMPLED " frequent-calls", (char *)*state);
    json_t *sites = table("sites");

    row(sites, "api=quiet|calls=100000|page-faults=0");
    row(sites, "api=touch|calls=1000|page-faults=2000");
    row(sites, "api=read|calls=20|page-faults=20");
}

TEST(frequent_calls_make_no_system_calls)
{
    require_counters(WITHOUT_PAPI);
    require(shell("strace -o /dev/null true").status == 0, "strace");
    long calls = LONG_MAX;

    /* strace can slow the thread so much that its next reading is due for a check too. */
    for (int attempt = 0; attempt < 5 && calls > 100000; attempt++) {
        struct outcome run =
            shell("strace -c -e trace=read,getrusage,ioctl -U calls,name -E "
                  "LD_PRELOAD=$SHIM -E PROFSHIM_EVENTS=page-faults -E "
                  "PROFSHIM_PAPI_LIB=none " SAMPLED " frequent-calls 2>&1 | tail -1");
        assert_contains(run.out, "total");
        calls = strtol(run.out, NULL, 10);
    }
    /* It has 202,000 readings. */
    assert_in_range(calls, 1000, 100000);
}

TEST(starting_threads_adds_no_faults_and_no_note)
{
    struct outcome run = profile(SAMPLED " empty-threads");

    assert_in_range(number(row(table("processes"), ""), "page-faults"), 1, 200);
    assert_lacks(run.err, "did not see start");
}

TEST(a_recursive_region_counts_its_time_and_events_once)
{
    profile(SAMPLED " recursive-region");
    json_t *around = row(table("sites"), "api=around");
    json_t *nest = row(table("sites"), "api=nest|calls=4");

    assert_int_equal(number(nest, "total_ns"), number(nest, "max_ns"));
    assert_in_range(number(nest, "total_ns"), 40e6, number(around, "total_ns"));
    assert_in_range(number(nest, "page-faults"), 40, number(around, "page-faults"));
    assert_true(number(nest, "mean_ns") >= 25e6);
}

TEST(so_does_a_wrapped_call)
{
    profile("PROFSHIM_WRAP=qsort " SAMPLED " %s", (char *)*state);
    json_t *sort = row_at(table("sites"), "sampled.c", "sort", "api=qsort|calls=4");

    assert_int_equal(number(sort, "total_ns"), number(sort, "max_ns"));
    assert_in_range(number(sort, "total_ns"), 30e6,
                    number(row(table("sites"), "api=around"), "total_ns"));
}

TEST(memory_levels_off_under_branching_recursion)
{
    struct outcome run = profile("PROFSHIM_SAMPLE_HZ=2000 " SAMPLED " %s", (char *)*state);

    assert_in_range(printed(run, "grew "), 0, 1024);
    assert_in_range(of_function("branch_for", "cpu_total_ns") * 100 /
                        of_function("main", "cpu_total_ns"),
                    95, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(each_function_gets_its_time, "between-ticks"),
        E2E_TEST_OF(each_function_gets_its_time, "in-step-with-ticks"),
        E2E_TEST_OF(each_function_gets_its_time, "short-threads"),
        E2E_TEST_OF(each_function_gets_its_time, "masked-handler"),
        E2E_TEST_OF(each_function_gets_its_time, "handler-on-stack"),
        E2E_TEST_OF(each_function_gets_its_time, "notification"),
        E2E_TEST_OF(each_function_gets_its_time, "unseen-and-awaited"),
        E2E_TEST_OF(each_function_gets_its_time, "unseen-beside-work"),
        E2E_TEST_OF(each_function_gets_its_time, "opened-unannounced"),
        E2E_TEST(time_in_the_kernel_goes_to_the_function_that_called_it),
        E2E_TEST(where_that_would_cut_sleeps_short_it_goes_to_no_function),
        E2E_TEST(without_perf_events_missed_work_goes_to_no_function),
        E2E_TEST(page_faults_go_to_the_function_that_took_them),
        E2E_TEST(so_does_their_time),
        E2E_TEST(short_threads_have_their_faults_sampled_evenly),
        E2E_TEST_OF(faults_inside_a_system_call_count_whatever_the_source, WITHOUT_PAPI),
        E2E_TEST_OF(faults_inside_a_system_call_count_whatever_the_source, WITH_PAPI),
        E2E_TEST_OF(faults_inside_a_system_call_count_whatever_the_source, WITH_EVENT_SETS),
        E2E_TEST_OF(faults_inside_a_system_call_count_whatever_the_source, FAKE_PMU("4")),
        E2E_TEST_OF(faults_inside_a_system_call_count_whatever_the_source, FAKE_PMU("forbidden")),
        E2E_TEST(a_long_system_calls_faults_go_to_its_caller),
        E2E_TEST_OF(frequent_calls_have_exact_page_faults, WITHOUT_PAPI),
        E2E_TEST_OF(frequent_calls_have_exact_page_faults, FAKE_PMU("4")),
        E2E_TEST(frequent_calls_make_no_system_calls),
        E2E_TEST(starting_threads_adds_no_faults_and_no_note),
        E2E_TEST(a_recursive_region_counts_its_time_and_events_once),
        E2E_TEST_OF(so_does_a_wrapped_call, "recursive-call"),
        E2E_TEST_OF(so_does_a_wrapped_call, "folded-call"),
        E2E_TEST_OF(memory_levels_off_under_branching_recursion, "branching"),
        E2E_TEST_OF(memory_levels_off_under_branching_recursion, "branching-regions"),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
