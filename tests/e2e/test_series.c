/* PROFSHIM_INTERVAL_MS. Nothing here depends on how punctual the machine is. */
#include "tests/support/counters.h"

#define BURSTS "PROFSHIM_INTERVAL_MS=50 $PROGRAMS/rhythms bursts"

static bool is_of(json_t *point, const char *event)
{
    return strcmp(string(point, "event"), event) == 0;
}

static double sum_of(json_t *series, const char *event)
{
    double sum = 0;
    json_t *point = NULL;
    size_t i = 0;

    json_array_foreach(series, i, point)
    {
        sum += is_of(point, event) && !is_null(point, "value") ? real(point, "value") : 0;
    }
    return sum;
}

static json_t *last_of(json_t *series, const char *event)
{
    for (size_t i = json_array_size(series); i-- > 0;) {
        if (is_of(json_array_get(series, i), event)) {
            return json_array_get(series, i);
        }
    }
    fail_msg("the series has no %s", event);
    return NULL;
}

TEST(the_series_shows_bursts_and_pauses_and_adds_up)
{
    profile("%s " BURSTS, (char *)*state);
    json_t *series = table("series");
    json_t *process = row(table("processes"), "");
    int64_t end_ns = number(last_of(series, "page-faults"), "time_ns");

    assert_in_range(sum_of(series, "page-faults"), 3000, number(process, "page-faults") + 60);
    assert_true(count_rows(series, "event=page-faults|scope=process|value=0") >= 3);
    assert_in_range(count_rows(series, "event=page-faults"), 6, end_ns / 50000000 + 1);
    assert_in_range(end_ns, 900000000, number(process, "wall_ns"));
    assert_in_range(sum_of(series, "task-clock"), 1, number(process, "cpu_ns"));
    assert_int_equal(json_array_size(table("threads")), 4);
}

TEST(metrics_are_in_the_series_also_when_named_afterwards)
{
    profile("PROFSHIM_METRICS='twice=2*page-faults,cpu-utilisation' " BURSTS);
    json_t *series = table("series");
    json_t *later = table_of("series", "--metrics 'half=faults/2' p.json");

    assert_true(sum_of(series, "twice") == 2 * sum_of(series, "page-faults"));
    assert_true(sum_of(later, "half") == sum_of(series, "page-faults") / 2);
    assert_string_equal(string(last_of(series, "cpu-utilisation"), "unit"), "%");
    assert_float_equal(real(last_of(series, "cpu-utilisation"), "value"),
                       100 * real(last_of(series, "task-clock"), "value") /
                           (double)number(last_of(series, "task-clock"), "interval_ns"),
                       0.001);
}

TEST(groups_that_take_turns_are_scaled_in_each_interval)
{
    require_counters(WITHOUT_PAPI);
    profile(FAKE_PMU("3") " PROFSHIM_EVENTS=page-faults,r11,r12,r13,r14 FAKE_FACTORS=12=3 "
                          "PROFSHIM_INTERVAL_MS=200 "
                          "$PROGRAMS/compute-O2 fill");
    json_t *series = table("series");
    json_t *point =
        row(series, text("event=r12|time_ns=%ld", number(json_array_get(series, 0), "time_ns")));

    assert_float_equal(real(point, "value") / real(json_array_get(series, 0), "value"), 3, 0.05);
    assert_true(real(point, "coverage_pct") < 100);
}

TEST(a_forked_child_has_a_series_of_its_own)
{
    profile("PROFSHIM_INTERVAL_MS=50 $PROGRAMS/rhythms forked");
    json_t *child = table_of("series", "p.*.json");

    assert_in_range(sum_of(child, "page-faults"), 3000, 3300);
    assert_true(count_rows(child, "event=page-faults") >= 6);
    assert_true(sum_of(table("series"), "page-faults") < 300);
}

TEST(a_forked_child_can_change_its_ids)
{
    assert_int_equal(preload("PROFSHIM_INTERVAL_MS=10 $PROGRAMS/rhythms child-changes-id").status,
                     0);
}

TEST(the_process_ends_with_the_programs_last_thread)
{
    struct outcome run = shell("timeout -s KILL 60 $TOOL run --interval-ms 3600000 -o p.json "
                               "$PROGRAMS/rhythms main-leaves");

    assert_int_equal(run.status, 0);
    assert_string_equal(run.out, "the last thread ends\n");
    assert_int_equal(count_rows(table("series"), "event=page-faults"), 1);
}

TEST(a_killed_program_keeps_its_series)
{
    preload("PROFSHIM_INTERVAL_MS=10 sh -c 'sleep 0.5; kill -9 $$'");
    assert_true(count_rows(table_of("series", "p.rec"), "event=page-faults") >= 2);
}

TEST(there_is_no_series_unless_asked_for)
{
    assert_contains(profile("PROFSHIM_INTERVAL_MS=1s /bin/true").err,
                    "PROFSHIM_INTERVAL_MS=1s is not");
    assert_int_equal(json_array_size(table("series")), 0);
}

static void make_resctrl_group(void)
{
    shell("for cache in job/mon_data/mon_L3_00 job/mon_data/mon_L3_01; do mkdir -p $cache; "
          "echo 1048576 > $cache/llc_occupancy; echo 1000 > $cache/mbm_local_bytes; "
          "echo 5000 > $cache/mbm_total_bytes; done; : > job/tasks");
}

/* The files stay open, as the kernel's would, so they are written in place. */
#define ONE_INTERVAL(commands)                                                                     \
    "PROFSHIM_RESCTRL=./job PROFSHIM_INTERVAL_MS=3600000 sh -c 'cd job/mon_data; " commands "'"

TEST(a_resctrl_group_gives_occupancy_and_bandwidth)
{
    make_resctrl_group();
    profile(ONE_INTERVAL(
        "echo 3001000 > mon_L3_00/mbm_local_bytes; echo 3005000 > mon_L3_00/mbm_total_bytes; "
        "echo 2005000 > mon_L3_01/mbm_total_bytes; echo 4096 > mon_L3_01/llc_occupancy"));
    json_t *series = table("series");
    json_t *occupancy = row(series, "event=llc-occupancy|scope=resctrl job");
    double seconds = (double)number(occupancy, "interval_ns") / 1e9;

    assert_int_equal(number(occupancy, "value"), 1048576 + 4096);
    assert_float_equal(sum_of(series, "local-memory-bandwidth") * seconds, 3e6, 1);
    assert_float_equal(sum_of(series, "remote-memory-bandwidth") * seconds, 2e6, 1);
    assert_float_equal(sum_of(series, "memory-bandwidth") * seconds, 5e6, 1);
    assert_string_equal(shell("cat job/tasks").out, text("%ld\n", number(occupancy, "pid")));
}

TEST(what_resctrl_cannot_tell_is_unknown)
{
    make_resctrl_group();
    profile(ONE_INTERVAL(
        "echo Unavailable > mon_L3_01/mbm_local_bytes; echo 7 > mon_L3_00/mbm_total_bytes"));

    assert_true(is_null(row(table("series"), "event=local-memory-bandwidth"), "value"));
    assert_true(is_null(row(table("series"), "event=memory-bandwidth"), "value"));
    assert_int_equal(number(row(table("series"), "event=llc-occupancy"), "value"), 2 * 1048576);
}

TEST(a_missing_resctrl_group_is_named)
{
    struct outcome run = profile("PROFSHIM_RESCTRL=./absent PROFSHIM_INTERVAL_MS=50 /bin/true");

    assert_contains(run.err, "./absent/mon_data: no such folder");
    assert_int_equal(count_rows(table("series"), "event=llc-occupancy"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(the_series_shows_bursts_and_pauses_and_adds_up, WITH_PAPI),
        E2E_TEST_OF(the_series_shows_bursts_and_pauses_and_adds_up, FAKE_PMU("forbidden")),
        E2E_TEST(metrics_are_in_the_series_also_when_named_afterwards),
        E2E_TEST(groups_that_take_turns_are_scaled_in_each_interval),
        E2E_TEST(a_forked_child_has_a_series_of_its_own),
        E2E_TEST(a_forked_child_can_change_its_ids),
        E2E_TEST(the_process_ends_with_the_programs_last_thread),
        E2E_TEST(a_killed_program_keeps_its_series),
        E2E_TEST(there_is_no_series_unless_asked_for),
        E2E_TEST(a_resctrl_group_gives_occupancy_and_bandwidth),
        E2E_TEST(what_resctrl_cannot_tell_is_unknown),
        E2E_TEST(a_missing_resctrl_group_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
