/*
 * GPU idle time by host line, and the rules on it. A busy machine only lengthens the stand-in's
 * gaps, so live tests have lower bounds and shares. Exact figures come from imported timelines.
 */
#include "tests/support/harness.h"

#include <stdlib.h>

#define MS 1000000LL
#define SOURCE "gpu_idle.cu"

static struct outcome run(const char *settings, const char *scenario)
{
    struct outcome outcome =
        on_standin(text("STANDIN_DEVICES=2 %s", settings), "gpu-idle", scenario);

    assert_int_equal(column_sum(table("lines"), "gpu_idle_ns"),
                     column_sum(table("gpus"), "idle_ns"));
    assert_int_equal(column_sum(table("functions"), "gpu_idle_ns"),
                     column_sum(table("gpus"), "idle_ns"));
    return outcome;
}

static int64_t idle_at(const char *marker)
{
    const char *place = text("line=%d", line_of(SOURCE, marker));
    json_t *lines = table("lines");

    return count_rows(lines, place) ? number(row_at(lines, SOURCE, marker, place), "gpu_idle_ns")
                                    : 0;
}

static json_t *finding_at(const char *marker, const char *rule)
{
    return row_at(table("findings"), SOURCE, marker, text("rule=%s", rule));
}

static int64_t printed_ns(struct outcome outcome)
{
    return strtoll(outcome.out, NULL, 10);
}

static void assert_mended(const char *settings, const char *scenario, const char *rule)
{
    run(text("MENDED=1 %s", settings), scenario);
    assert_int_equal(count_rows(table("findings"), text("rule=%s", rule)), 0);
}

TEST(a_line_that_computes_is_charged_unless_the_gpu_works_meanwhile)
{
    int64_t computing_ns = printed_ns(run("", "computing"));
    json_t *finding = finding_at("computing", "gpu-starved");

    assert_in_range(idle_at("computing"), 100 * MS, computing_ns * 1.5);
    assert_in_range(number(finding, "saves_ns"), idle_at("computing"), computing_ns * 1.5);
    assert_contains(string(finding, "message"), "The GPU sat idle while this line computed");
    assert_contains(
        string(finding, "message"),
        text("during cudaDeviceSynchronize at " SOURCE ":%d", line_of(SOURCE, "before-computing")));
    assert_mended("", "computing", "gpu-starved");
}

TEST(without_samples_host_code_goes_to_the_call_after_it)
{
    run("PROFSHIM_SAMPLE_HZ=0", "computing");
    assert_true(idle_at("after-computing") >= 45 * MS);
    assert_int_equal(idle_at("computing"), 0);
}

TEST(a_line_that_sleeps_is_charged_with_its_call)
{
    int64_t sleeping_ns = printed_ns(run("", "sleeping"));

    assert_in_range(idle_at("sleeping"), 115 * MS, sleeping_ns);
    assert_contains(string(finding_at("sleeping", "gpu-starved"), "message"),
                    "this line waited in usleep");
    assert_mended("", "sleeping", "gpu-starved");
}

TEST(what_a_thread_does_before_its_first_call_is_charged_too)
{
    run("", "late-thread");
    assert_true(idle_at("before-first-call") >= 95 * MS);
}

TEST(a_filter_neither_makes_nor_hides_a_finding_on_sleep)
{
    run("MENDED=1 STANDIN_CONTEXT_MS=200", "sleeping");
    assert_int_equal(count_rows(table("findings"), "rule=blocked"), 0);
    assert_int_equal(count_rows(table_of("findings", "--thread main p.json"), "rule=blocked"), 0);
    shell("rm p.json");
    run("", "sleeping");
    row_at(table_of("findings", "--thread main p.json"), SOURCE, "sleeping", "rule=gpu-starved");
}

TEST(gaps_far_shorter_than_a_sample_period_spare_the_code_beside_the_gpu)
{
    int64_t in_gaps_ns = printed_ns(run("PROFSHIM_SAMPLE_HZ=1000", "brief-gaps"));

    assert_true(idle_at("in-the-gaps") > in_gaps_ns / 2);
    /* A thread that loses its CPU there does leave the GPU idle. */
    json_t *runnable = row(table("time"), "main=1|category=runnable");
    int64_t runnable_ns = is_null(runnable, "ns") ? in_gaps_ns : number(runnable, "ns");
    assert_true(idle_at("beside-the-gpu") < in_gaps_ns / 10 + runnable_ns / 2);
}

TEST(only_the_thread_whose_work_ends_the_gap_is_charged)
{
    run("", "two-threads");
    assert_true(idle_at("awaited-thread") >= 95 * MS);
    assert_int_equal(idle_at("other-thread"), 0);
}

TEST(two_idle_gpus_count_twice_for_the_line_and_once_for_the_saving)
{
    int64_t sleeping_ns = printed_ns(run("", "two-gpus"));

    assert_in_range(idle_at("both-idle"), 190 * MS, 2 * sleeping_ns);
    assert_in_range(number(finding_at("both-idle", "gpu-starved"), "saves_ns"), 95 * MS,
                    sleeping_ns);
}

TEST(a_wait_for_one_gpu_starves_the_other)
{
    run("", "other-gpu");
    json_t *wait = row_at(table("sites"), SOURCE, "other-gpu", "api=cudaDeviceSynchronize");

    assert_true(number(wait, "gpu_idle_ns") >= 290 * MS);
    assert_contains(string(finding_at("other-gpu", "gpu-starved"), "message"),
                    "was in cudaDeviceSynchronize. Give every GPU its work");
}

TEST(a_long_kernel_whose_record_comes_late_fills_another_streams_gaps)
{
    run("", "overlapping-streams");
    assert_int_equal(idle_at("beside-a-kernel"), 0);
    assert_true(idle_at("after-both") >= 55 * MS);
}

TEST(what_has_left_the_history_goes_to_the_launch_that_ended_the_gap)
{
    run("", "overflow");
    assert_int_equal(idle_at("forgotten"), 0);
    assert_true(idle_at("after-overflow") >= 55 * MS);
    assert_true(idle_at("many-calls") > 0);
}

TEST(an_early_gap_is_charged_before_its_history_is_overwritten)
{
    run("", "long-run");
    assert_true(idle_at("early-sleep") >= 55 * MS);
    run("", "polling");
    assert_true(idle_at("before-polling") >= 55 * MS);
}

TEST(idle_time_is_unknown_by_line_where_some_work_has_no_times)
{
    on_standin("STANDIN_QUIRKS=untimed", "gpu-idle", "sleeping");
    assert_true(is_null(row(table("functions"), "function=sleeping"), "gpu_idle_ns"));
    assert_int_equal(count_rows(table("findings"), "rule=gpu-starved"), 0);
}

static void assert_trips(const char *settings, const char *rule, const char *evidence)
{
    run(settings, rule);
    assert_contains(string(finding_at(rule, rule), "message"), evidence);
    assert_in_range(number(finding_at(rule, rule), "saves_ns"), 1,
                    column_sum(table("processes"), "wall_ns"));
    assert_mended(settings, rule, rule);
}

TEST(brief_kernels_are_launch_bound)
{
    assert_trips("STANDIN_QUIRKS=late-start", "launch-bound", "500 kernels averaged 1.00 us");
}

TEST(repeated_copies_that_fill_the_gpus_time_are_copy_bound)
{
    assert_trips("STANDIN_QUIRKS=late-start", "copy-bound", "12 copies of 48.0 MiB in all fill 8");
}

TEST(a_run_that_is_mostly_start_up_says_so)
{
    assert_trips("STANDIN_CONTEXT_MS=60", "start-up", "The GPU got its first work after");
    assert_in_range(number(row(table("gpus"), "device=0"), "startup_ns"), 60 * MS,
                    column_sum(table("processes"), "wall_ns") - 300 * MS);
}

/*
 * 200 rounds of a launch that takes 4 us, a kernel that starts 2 us later, a wait that returns 3 us
 * after the kernel's end, and host code: the times of a real A100. Before them, a context is made.
 */
static void import_rounds(const char *kernel, int kernel_ns, int host_ns)
{
    require(shell("command -v sqlite3").status == 0, "sqlite3");
    struct outcome made = shell(
        "rm -f run.sqlite p.json; sqlite3 -bail run.sqlite \""
        "CREATE TABLE StringIds (id, value); INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel'),"
        "  (2, 'cudaDeviceSynchronize'), (3, '%s'), (4, 'cudaMalloc');"
        "CREATE TEMP TABLE rounds AS WITH RECURSIVE r(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r"
        "  WHERE i < 199) SELECT 2 * i + 2 AS id, 30000000 + i * (9000 + %d + %d) AS t, %d AS ns "
        "FROM r;"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, nameId, correlationId, returnValue, "
        "globalTid);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT 1000, 20001000, 4, 1, 0, 7"
        "  UNION ALL SELECT t, t + 4000, 1, id, 0, 7 FROM rounds"
        "  UNION ALL SELECT t + 4000, t + 9000 + ns, 2, id + 1, 0, 7 FROM rounds;"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT t + 6000 AS start, t + 6000 + ns AS end,"
        "  id AS correlationId, 0 AS deviceId, 3 AS shortName, 0 AS globalPid FROM rounds\" &&"
        "$TOOL import run.sqlite -o p.json",
        kernel, kernel_ns, host_ns, kernel_ns);

    assert_int_equal(made.status, 0);
}

TEST(an_imported_timeline_is_charged_to_its_calls_to_the_nanosecond)
{
    import_rounds("ncclDevKernel_AllReduce", 10000, 1000);
    row(table("gpus"), "idle_ns=1990000|communication_ns=2000000|startup_ns=30006000");
    row(table("sites"), "api=cudaLaunchKernel|gpu_idle_ns=1194000");
    row(table("sites"), "api=cudaDeviceSynchronize|gpu_idle_ns=597000");
    row(table("sites"), "api=cudaMalloc|gpu_idle_ns=0|startup_ns=20000000");
    /* The launches are slow only because each follows a wait, so one finding has them both. */
    row(table("findings"), "rule=sync-in-loop|saves_ns=1791000");
    assert_int_equal(json_array_size(table("findings")), 1);
}

TEST(a_wait_after_each_long_kernel_is_no_finding)
{
    import_rounds("triad", 400000, 1000);
    row(table("gpus"), "idle_ns=1990000|communication_ns=0");
    assert_int_equal(json_array_size(table("findings")), 0);
}

TEST(an_imported_timeline_tells_of_starvation_though_it_has_no_lines)
{
    import_rounds("triad", 400000, 600000);
    assert_contains(
        string(row(table("findings"), "rule=gpu-starved|saves_ns=119400000"), "message"),
        "its own code, before calls such as cudaLaunchKernel");
    assert_int_equal(json_array_size(table("findings")), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_line_that_computes_is_charged_unless_the_gpu_works_meanwhile),
        E2E_TEST(without_samples_host_code_goes_to_the_call_after_it),
        E2E_TEST(a_line_that_sleeps_is_charged_with_its_call),
        E2E_TEST(what_a_thread_does_before_its_first_call_is_charged_too),
        E2E_TEST(a_filter_neither_makes_nor_hides_a_finding_on_sleep),
        E2E_TEST(gaps_far_shorter_than_a_sample_period_spare_the_code_beside_the_gpu),
        E2E_TEST(only_the_thread_whose_work_ends_the_gap_is_charged),
        E2E_TEST(two_idle_gpus_count_twice_for_the_line_and_once_for_the_saving),
        E2E_TEST(a_wait_for_one_gpu_starves_the_other),
        E2E_TEST(a_long_kernel_whose_record_comes_late_fills_another_streams_gaps),
        E2E_TEST(what_has_left_the_history_goes_to_the_launch_that_ended_the_gap),
        E2E_TEST(an_early_gap_is_charged_before_its_history_is_overwritten),
        E2E_TEST(idle_time_is_unknown_by_line_where_some_work_has_no_times),
        E2E_TEST(brief_kernels_are_launch_bound),
        E2E_TEST(repeated_copies_that_fill_the_gpus_time_are_copy_bound),
        E2E_TEST(a_run_that_is_mostly_start_up_says_so),
        E2E_TEST(an_imported_timeline_is_charged_to_its_calls_to_the_nanosecond),
        E2E_TEST(a_wait_after_each_long_kernel_is_no_finding),
        E2E_TEST(an_imported_timeline_tells_of_starvation_though_it_has_no_lines),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
