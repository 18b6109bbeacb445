/* `--format html`: numbers that a page could round, mislabel or pass off as exact. */
#include "tests/support/browser.h"

#define CELLS(table, column) "text #table-" table " td[data-column=" column "]\n"

static const char *sampled_work(int cpu_ms)
{
    return text("'sample_hz': 200, 'frames': [{'function': 'work'}], 'paths': [{'frame': 0}], "
                "'samples': [{'path': 0, 'samples': 1, 'cpu_ns': %d000000, 'events': []}]",
                cpu_ms);
}

TEST(a_long_count_keeps_its_digits_in_series_and_comparisons)
{
    write_foreign("perf.csv", "1000.0,1234567890123,,cycles,1000,100.00,,\n"
                              "2000.0,1000000000004,,cycles,1000,100.00,,\n");
    make_page("report perf.csv", 0);
    assert_string_equal(browse(CELLS("series", "value")), "1,234,567,890,123|1,000,000,000,004\n");
    make_page("compare perf.csv perf.csv", 0);
    assert_contains(browse(CELLS("quantities", "base")), "2,234,567,890,127");
}

TEST(a_count_past_53_bits_shows_no_wrong_digits)
{
    write_process("p.json", 0, 100,
                  "'events': [{'name': 'cycles', 'source': 'x'}], "
                  "'threads': [{'cpu_ns': 1, 'events': [123456789012345677]}]");
    make_page("report p.json", 0);
    assert_string_equal(
        browse(CELLS("threads", "cycles") "evaluate document.querySelector("
                                          "'#table-threads td[data-column=cycles]').title\n"),
        "1.23456789012e+17\n1.23456789012e+17\n");
}

TEST(sampled_times_are_marked_in_comparisons_and_over_ranks)
{
    write_process("job/0.json", 0, 600, text("'rank': 0, %s", sampled_work(100)));
    write_process("job/1.json", 0, 600, text("'rank': 1, %s", sampled_work(500)));
    make_page("report job", 0);
    assert_string_equal(browse(CELLS("functions", "rank_max_ns")), "~500 ms\n");
    make_page("compare job/0.json job/1.json", 0);
    assert_string_equal(browse("text #table-functions td[data-column$=time_ns]\n" CELLS(
                            "functions", "difference_ns")),
                        "~100 ms|~500 ms\n~400 ms\n");
}

TEST(timed_functions_are_not_marked_in_comparisons)
{
    write_process("p.json", 0, 600,
                  text("%s, 'functions': [{'frame': 0, 'calls': 1, 'events': [], "
                       "'self_ns': 90000000, 'total_ns': 90000000}]",
                       sampled_work(100)));
    make_page("compare p.json p.json", 0);
    assert_string_equal(browse(CELLS("functions", "time_ns")), "90.0 ms\n");
}

TEST(a_clock_event_is_a_time)
{
    write_foreign("perf.csv", "1.0,250.00,msec,cpu-clock,1000,100.00,,\n"
                              "2.0,500.00,msec,cpu-clock,1000,100.00,,\n");
    make_page("report perf.csv", 0);
    assert_contains(browse("text .tile\n"), "cpu-clock750 ms");
}

TEST(the_peak_of_one_process_is_not_called_that_of_all)
{
    write_process("job/0.json", 0, 100, "'peak_gpu_bytes': 1024");
    write_process("job/1.json", 0, 100, "'peak_gpu_bytes': 2048");
    make_page("report job", 0);
    assert_contains(browse("text .tile\n"), "Peak GPU memory2.00 KiBin any one process");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_long_count_keeps_its_digits_in_series_and_comparisons),
        E2E_TEST(a_count_past_53_bits_shows_no_wrong_digits),
        E2E_TEST(sampled_times_are_marked_in_comparisons_and_over_ranks),
        E2E_TEST(timed_functions_are_not_marked_in_comparisons),
        E2E_TEST(a_clock_event_is_a_time),
        E2E_TEST(the_peak_of_one_process_is_not_called_that_of_all),
    };

    find_browser_driver();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
