/* Real runs in $SAMPLES, played to the preloaded library. */
#include "tests/support/replayed_runs.h"

static const char *path_of(const char *sample)
{
    return text("%s/nsight/%s.sqlite", getenv("SAMPLES"), sample);
}

static void assert_times_are_the_expected_ones(const char *sample)
{
    const char *expected =
        shell("grep '^nsight/%s.sqlite.GPU .: first start' \"$SAMPLES/EXPECTED.tsv\" | "
              "sed 's/.*GPU \\(.\\):.*\t/\\1|/; s/, /|/g; s/$/|/'",
              sample)
            .out;

    assert_string_equal(
        query("SELECT device, span_ns, kernel_busy_ns, idle_ns FROM gpus ORDER BY 1"), expected);
}

/* The replay spends the whole milliseconds of the run's first call on making the context. The
 * library times that on another clock, hence the 1%. */
static void assert_start_up_is_in_the_first_call(void)
{
    assert_string_equal(
        query(
            "SELECT api, sum(startup_ns) BETWEEN 0.99 * (SELECT (end - start) / 1000000 * 1000000 "
            "FROM real_calls ORDER BY start LIMIT 1) AND sum(total_ns) "
            "FROM sites WHERE kind = 'cuda' AND api != 'cuInit' AND startup_ns > 0 GROUP BY 1"),
        query("SELECT api, 1 FROM (SELECT api, min(start) FROM real_calls GROUP BY process) GROUP "
              "BY 1"));
}

static bool is_sample(const char *sample, const char *name)
{
    return strcmp(sample, name) == 0;
}

/* The rules of the findings that could save at least 1% of the GPUs' span, the best first. */
static const char *notable_rules(const char *input)
{
    return shell("$TOOL report --table findings --format csv --columns rule,saves_ns %s | "
                 "awk -F, 'NR > 1 && $2 * 100 >= %s { printf \"%%s \", $1 }'",
                 input,
                 text("%lld",
                      (long long)number(json_array_get(table_of("gpus", input), 0), "span_ns")))
        .out;
}

static void assert_idle_time_is_all_charged(const char *input)
{
    assert_int_equal(column_sum(table_of("functions", input), "gpu_idle_ns"),
                     column_sum(table_of("gpus", input), "idle_ns"));
}

/* The replay's host runs late on a busy machine, which moves idle time from one call to another. */
static void assert_findings_of_replay(const char *sample)
{
    const char *first = is_sample(sample, "short-kernels")           ? "start-up "
                        : is_sample(sample, "pytorch-copies-2xh100") ? "copy-bound "
                                                                     : "";
    const char *rules = notable_rules("profiles");

    assert_idle_time_is_all_charged("profiles");
    assert_string_equal(text("%.*s", (int)strlen(first), rules), first);
    if (!is_sample(sample, "short-kernels")) {
        assert_lacks(rules, "launch-bound");
        assert_lacks(rules, "gpu-starved");
        assert_lacks(rules, "start-up");
    }
}

/* What the screen says before its first table, on one line. */
static const char *answer_on(const char *input)
{
    return shell("$TOOL report --width 1000 '%s' | awk '/^(Line|API|Process|Function|Imbalance) "
                 "/{exit} 1'",
                 input)
        .out;
}

static void assert_screen_leads_with_the_limit(const char *sample, const char *input)
{
    static const char *const expected[][4] = {
        {"one-thread-uvm-a100", "\n1. ", "one thread", "108 multiprocessors"},
        {"pytorch-copies-2xh100", "copies 97%", "\n1. ", "of the GPU's time, with no kernel"},
        {"short-kernels", "Start-up, before the GPU's first work, is", "93% idle", "launches ("},
        {"cloverleaf-a100", "The GPU is 89% busy.", "\n1. ", "advec_mom_kernel costs most: 34%"},
        {"pytorch-training-2gpu", "NCCL 8%", "% busy.", "flash_fwd_kernel costs most: 49%"},
    };
    const char *answer = answer_on(input);

    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        for (size_t part = 1; part < 4 && is_sample(sample, expected[i][0]); part++) {
            assert_contains(answer, expected[i][part]);
            answer = strstr(answer, expected[i][part]);
        }
    }
    const char *second = strstr(answer_on(input), "\n2. ");
    assert_true(!second || strlen(answer) > strlen(second));
}

TEST(an_imported_runs_screen_leads_with_what_limits_it)
{
    assert_screen_leads_with_the_limit(*state, path_of(*state));
}

TEST(an_imported_run_has_the_findings_on_what_limits_it)
{
    static const char *const expected[][2] = {
        {"cloverleaf-a100", ""},
        {"pytorch-copies-2xh100", "copy-bound "},
        {"pytorch-training-2gpu", ""},
        {"short-kernels", "start-up tiny-copies small-grid sync-in-loop launch-bound "},
    };

    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        assert_int_equal(
            shell("rm -f p.json; $TOOL import '%s' -o p.json", path_of(expected[i][0])).status, 0);
        assert_idle_time_is_all_charged("p.json");
        assert_string_equal(notable_rules("p.json"), expected[i][1]);
    }
}

TEST(a_real_run_gives_the_figures_of_its_export)
{
    assert_contains(replay(path_of(*state), "").err, "stand-in replay");
    assert_profiles_match_export(path_of(*state));
    assert_times_are_the_expected_ones(*state);
    assert_findings_of_replay(*state);
    assert_screen_leads_with_the_limit(*state, "profiles");
    assert_start_up_is_in_the_first_call();
    assert_string_equal(query("SELECT min(wall_ns) >= (SELECT min(span) FROM ("
                              "SELECT max(end) - min(start) AS span FROM real_work GROUP BY "
                              "process)) FROM processes"),
                        "1|\n");
}

/* The run takes 29 s. It adds one array of 1 GiB to another, and reads that one back. */
TEST(real_migrations_are_charged_to_their_allocations_and_kernel)
{
    const char *path = path_of("one-thread-uvm-a100");

    replay(path, "--longest-wait 20");
    assert_profiles_match_export(path);
    assert_times_are_the_expected_ones("one-thread-uvm-a100");
    assert_screen_leads_with_the_limit("one-thread-uvm-a100", "profiles");
    assert_start_up_is_in_the_first_call();
    row(table_of("allocations", "profiles"),
        "kind=managed|count=2|peak_bytes=2147483648|h2d_bytes=2147483648|d2h_bytes=1073741824");
    row(table_of("kernels", "profiles"), "calls=1|h2d_bytes=2147483648|d2h_bytes=0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(a_real_run_gives_the_figures_of_its_export, "cloverleaf-a100"),
        E2E_TEST_OF(a_real_run_gives_the_figures_of_its_export, "pytorch-copies-2xh100"),
        E2E_TEST_OF(a_real_run_gives_the_figures_of_its_export, "pytorch-training-2gpu"),
        E2E_TEST_OF(a_real_run_gives_the_figures_of_its_export, "short-kernels"),
        E2E_TEST_OF(an_imported_runs_screen_leads_with_what_limits_it, "one-thread-uvm-a100"),
        E2E_TEST_OF(an_imported_runs_screen_leads_with_what_limits_it, "cloverleaf-a100"),
        E2E_TEST_OF(an_imported_runs_screen_leads_with_what_limits_it, "pytorch-copies-2xh100"),
        E2E_TEST_OF(an_imported_runs_screen_leads_with_what_limits_it, "pytorch-training-2gpu"),
        E2E_TEST_OF(an_imported_runs_screen_leads_with_what_limits_it, "short-kernels"),
        E2E_TEST(an_imported_run_has_the_findings_on_what_limits_it),
        E2E_TEST(real_migrations_are_charged_to_their_allocations_and_kernel),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
