#include "tests/support/foreign_files.h"

#define RUN(duration, rows)                                                                        \
    "\nEvents were actively counted for " duration ".\n"                                           \
    "Event counts (scaled) for /bin/app:\n"                                                        \
    "\tEvent                 Count                    % time counted\n" rows

#define FIRST                                                                                      \
    RUN(" 1 minute and 5 seconds", "\tPM_RUN_CYC            1,000                    100.00\n"     \
                                   "\tPM_RUN_INST_CMPL      500                      100.00\n"     \
                                   "\tPM_CMPLU_STALL        600                      50.00\n")
#define SECOND                                                                                     \
    RUN("2.5 seconds", "\tPM_RUN_CYC            3,000                    100.00\n"                 \
                       "\tPM_RUN_INST_CMPL      1,500                    100.00\n"                 \
                       "\tPM_CMPLU_STALL_LSU    900                      100.00\n"                 \
                       "\tPM_CMPLU_STALL_FXU    0                        Event not counted\n")

TEST(each_group_is_scaled_by_its_own_cycles)
{
    write_foreign("a", FIRST);
    write_foreign("b", SECOND);
    json_t *process = row(table_of("processes", "--metrics cpi-stack a b"), "command=/bin/app");

    assert_int_equal(number(process, "wall_ns"), 67500000000);
    assert_int_equal(number(process, "PM_CMPLU_STALL"), 2400);
    assert_about(real(process, "coverage_pct"), 12.5);
    assert_about(real(process, "CPI"), 2);
    assert_about(real(process, "STALL_CPI"), 1.2);
    assert_about(real(process, "LSU_STALL_CPI"), 0.6);
    assert_true(is_null(process, "STALL_FXU_CPI"));
    assert_int_equal(
        occurrences(shell("$TOOL report --metrics cpi-stack a b").out, "\n    LSU_STALL_CPI "), 1);
}

TEST(runs_of_the_same_events_or_without_cycles_stay_apart)
{
    assert_int_equal(json_array_size(imported("processes", FIRST FIRST)), 2);
    assert_int_equal(json_array_size(imported(
                         "processes", FIRST RUN("7 nanoseconds", "\tPM_X_Y   1   100.00\n"))),
                     2);
    assert_int_equal(occurrences(shell("$TOOL report foreign").out, "are not combined"), 1);
}

TEST(brief_groups_combine_too)
{
    json_t *processes = imported("processes", "\nPM_RUN_CYC,100,100.00\nPM_A_B,10,100.00\n"
                                              "\nPM_RUN_CYC,300,100.00\nPM_C_D,30,100.00\n");

    assert_int_equal(number(row(processes, "PM_RUN_CYC=400|PM_A_B=40"), "PM_C_D"), 40);
}

TEST(intervals_and_cpus_make_a_series)
{
    json_t *series = imported("series", "\nCurrent time (seconds since epoch): 1700000000.5\n"
                                        "Event counts (actual) for the specified CPU(s):\n"
                                        "\tEvent        CPU       Count       % time counted\n"
                                        "\tl1d:0x1:u    2         345         100.00\n"
                                        "\nCurrent time (seconds since epoch): 1700000001.0\n"
                                        "Event counts (actual) for the specified CPU(s):\n"
                                        "\tEvent        CPU       Count       % time counted\n"
                                        "\tl1d:0x1:u    2         1,345       100.00\n");

    assert_about(real(row(series, "time_ns=500000000|scope=CPU2|event=l1d:0x1:u"), "value"), 1345);
    series = imported("series", "\ntimestamp,1700000000\n7,CPU_CYCLES,5,100.00\n"
                                "\ntimestamp,1700000002\n7,CPU_CYCLES,6,100.00\n");
    assert_about(real(row(series, "interval_ns=2000000000|scope=7"), "value"), 6);
}

TEST(the_programs_output_adds_no_event)
{
    json_t *series =
        imported("series", "MAX_STEPS 1000 0.05\n" FIRST "Result 7 0.50\nNUM_THREADS,4,0.25\n");

    assert_int_equal(json_array_size(series), 3);
    assert_contains(shell("$TOOL report foreign").err, "skipped 3 lines");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(each_group_is_scaled_by_its_own_cycles),
        E2E_TEST(runs_of_the_same_events_or_without_cycles_stay_apart),
        E2E_TEST(brief_groups_combine_too),
        E2E_TEST(intervals_and_cpus_make_a_series),
        E2E_TEST(the_programs_output_adds_no_event),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
