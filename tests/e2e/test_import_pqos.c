#include "tests/support/foreign_files.h"

#define HEADER "    CORE         IPC      MISSES     LLC[KB]   MBL[MB/s]\n"
#define SAMPLE(second, misses)                                                                     \
    "TIME 2024-03-01 10:00:" second "\n" HEADER "   0-3,8        1.50         " misses             \
    "k       640.0        12.5\n"                                                                  \
    "       9        0.50          1k                     2.5\n"
#define BANNER "NOTE:  Mixed use of MSR and kernel interfaces to manage\n"
#define SAMPLES SAMPLE("05", "10") SAMPLE("06", "20") SAMPLE("06", "30") SAMPLE("07", "40")

#define PERF(time)                                                                                 \
    "# started on Fri Mar  1 " time " 2024\n\n"                                                    \
    "     1.000000000,700,,cycles,9,100.00,,\n     2.000000000,300,,cycles,9,100.00,,\n"

TEST(samples_are_spread_over_their_second)
{
    json_t *series = imported("series", SAMPLES);
    json_t *misses = row(series, "time_ns=1500000000|scope=core 0-3,8|event=MISSES");

    assert_about(real(misses, "value"), 30000);
    assert_int_equal(number(misses, "interval_ns"), 500000000);
    assert_true(is_null(row(series, "time_ns=0|scope=core 9|event=LLC|unit=KB"), "value"));
    assert_about(real(row(series, "time_ns=0|scope=core 9|event=MBL"), "value"), 2.5);
    assert_int_equal(column_sum(table_of("processes", "foreign"), "MISSES"), 104000);
}

TEST(csv_gives_the_same_names)
{
    static const char *const files[] = {
        "Time,PID,Core,IPC,LLC Misses,LLC[KB]   MBL[MB/s]\n"
        "2024-03-01 10:00:05,\"41\",\"1,2\",1.50,10,640.0,1.5\n"
        "2024-03-01 10:00:05,\"41\",\"err\",1.50,2500,640.0,12.5\n",
        "Time,PID,Core,LLC Misses,MBL[MB/s]\n"
        "2024-03-01 10:00:05,41,\"\"\"1\"\",2\",10,1.5\n"
        "2024-03-01 10:00:05,41,\"\"\"1\"\",2\",2500,12.5\n",
        "Time;PID;Core;IPC;LLC Misses;LLC[KB];MBL[MB/s]\n"
        "01.03.2024 10:00:05;41;1;1,5;10;;1,5\n01.03.2024 10:00:05;41;1;1,5;2.500;640;12,5\n",
        "MBL[MB/s],LLC Misses,Core,PID,Time\n"
        "1.5,10,1,41,2024-03-01 10:00:05\n12.5,2500,2,41,2024-03-01 10:00:05\n",
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        json_t *series = imported("series", files[i]);
        assert_about(real(row(series, "time_ns=500000000|scope=pid 41|event=MISSES"), "value"),
                     2500);
        assert_about(real(row(series, "time_ns=500000000|event=MBL|unit=MB/s"), "value"), 12.5);
    }
}

TEST(cut_rows_are_skipped_and_appended_runs_parted)
{
    write_foreign("whole", SAMPLES SAMPLES);
    shell("tail -n +3 whole | head -c -3 > cut");
    json_t *processes = table_of("processes", "cut");

    assert_int_equal(count_rows(processes, "MISSES=93000"), 1);
    assert_int_equal(count_rows(processes, "MISSES=103000"), 1);
    assert_int_equal(occurrences(shell("$TOOL report cut").err, "skipped 3 lines"), 1);
}

TEST(a_prompt_restart_continues_the_run)
{
    json_t *processes =
        imported("processes", SAMPLES BANNER SAMPLE("08", "50") BANNER SAMPLE("59", "60"));

    assert_int_equal(count_rows(processes, "MISSES=155000"), 1);
    assert_int_equal(count_rows(processes, "MISSES=61000"), 1);
}

TEST(columns_are_not_guessed)
{
    write_foreign("foreign", "TIME 2024-03-01 10:00:05\n  1  1.50  10k  640.0\n");
    struct outcome outcome = shell("$TOOL import foreign -o p.json");

    assert_int_equal(outcome.status, 1);
    assert_int_equal(occurrences(outcome.err, "foreign:1: it has no header"), 1);
}

TEST(perf_and_pqos_make_one_series_by_their_clocks)
{
    write_foreign("pqos", SAMPLES);
    write_foreign("perf", PERF("10:00:04"));
    write_foreign("later", PERF("11:00:00"));
    assert_int_equal(shell("$TOOL import pqos perf -o p.json").status, 0);
    assert_int_equal(number(row(table("processes"), "cycles=1000"), "MISSES"), 104000);
    assert_about(
        real(row(table("series"), "time_ns=1000000000|scope=core 0-3,8|event=MISSES"), "value"),
        10000);
    assert_int_equal(json_array_size(table_of("processes", "later pqos")), 2);
    assert_contains(shell("$TOOL report later pqos").out, "pqos is kept apart");
    shell("grep -v started perf > clockless");
    assert_int_equal(json_array_size(table_of("processes", "clockless pqos")), 1);
    json_t *processes = table_of("processes", "later perf pqos");
    assert_int_equal(json_array_size(processes), 2);
    assert_int_equal(count_rows(processes, "command=perf|MISSES=104000"), 1);
}

TEST(the_programs_output_changes_no_sample)
{
    static const char *const scripts[] = {
        "3i 1 2 3 4 5",
        "3i 1 2.5 3.5 4.5 5.5",
        "s/^TIME/working...TIME/",
        "3s/^/step 3/",
        "3i START TIME 2024-03-01 09:00:00",
    };

    write_foreign("whole", SAMPLES);
    const char *expected = shell("$TOOL report --table series --format csv whole").out;
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        struct outcome outcome = shell(
            "sed '%s' whole > mixed; $TOOL report --table series --format csv mixed", scripts[i]);
        assert_int_equal(outcome.status, 0);
        assert_string_equal(outcome.out, expected);
    }
}

TEST(a_number_cut_short_is_not_read_even_before_a_newline)
{
    json_t *series =
        imported("series", SAMPLES "       7        0.50          1k       640.0        1\n");

    assert_int_equal(count_rows(series, "scope=core 7"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(samples_are_spread_over_their_second),
        E2E_TEST(csv_gives_the_same_names),
        E2E_TEST(cut_rows_are_skipped_and_appended_runs_parted),
        E2E_TEST(a_prompt_restart_continues_the_run),
        E2E_TEST(columns_are_not_guessed),
        E2E_TEST(perf_and_pqos_make_one_series_by_their_clocks),
        E2E_TEST(the_programs_output_changes_no_sample),
        E2E_TEST(a_number_cut_short_is_not_read_even_before_a_newline),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
