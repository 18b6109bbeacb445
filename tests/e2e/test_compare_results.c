/* `profshim compare` on a suite's results. */
#include "tests/support/compared_runs.h"

#include <math.h>

/* Benchmark a takes 100 ms and then twice as long; dir/b 100 ms and then `last_ms`. */
static void write_results(const char *results, int last_ms)
{
    write_suite(results, "\"variants\": [\"explicit\", \"uvm\"], \"repeat\": 2, "
                         "\"benchmarks\": [\"a\", \"dir/b\"], \"machine\": {\"gpu\": \"G1\"}");
    for (int run = 1; run <= 2; run++) {
        write_good_run(text("%s/explicit/a/run-%d", results, run), 100);
        write_good_run(text("%s/explicit/dir/b/run-%d", results, run), 100);
        write_good_run(text("%s/uvm/a/run-%d", results, run), 200);
        write_good_run(text("%s/uvm/dir/b/run-%d", results, run), last_ms);
    }
}

static json_t *mean(const char *arguments, const char *variant, int status)
{
    return row(compared("means", arguments, status), text("variant=%s|of=ratio", variant));
}

TEST(variants_are_compared_with_the_first)
{
    write_results("results", 800);
    write_good_run("results/uvm/a/warm-up-1", 9000);
    write_good_run("results/uvm/a/gpu-metrics", 9000);

    json_t *rows = compared("benchmarks", "results", 0);
    assert_int_equal(json_array_size(rows), 4);
    assert_int_equal(number(row(rows, "benchmark=a|variant=uvm|runs=2"), "wall_ns"), 200 * MS);
    assert_about(real(row(rows, "benchmark=dir/b|variant=uvm"), "ratio"), 8);
    json_t *means = mean("results", "uvm", 0);
    assert_int_equal(number(means, "pairs"), 2);
    assert_about(real(means, "arithmetic"), 5);
    assert_about(real(means, "geometric"), 4);
    assert_int_equal(count_rows(compared("machine", "results", 0), "gpu=G1"), 1);

    const char *screen = shell("$TOOL compare results").out;
    assert_contains(screen, "uvm against explicit, by wall time: 2 slower");
    assert_true(strstr(screen, "\ndir/b ") < strstr(screen, "\na "));
    assert_fits_the_screen(screen);
    assert_int_equal(shell("$TOOL compare --fail-above 500 results").status, 3);
}

TEST(lost_runs_are_shown_and_left_out_of_the_means)
{
    static const char *const statuses[] = {"failed", "timeout", "missing"};

    write_results("results", 800);
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        write_result("results/uvm/dir/b/run-1", statuses[i]);
        shell("rm -rf results/uvm/dir/b/run-2");
        json_t *lost = row(compared("benchmarks", "results", 1), "benchmark=dir/b|variant=uvm");
        assert_string_equal(string(lost, "status"), statuses[i]);
        assert_true(is_null(lost, "wall_ns") && is_null(lost, "ratio"));
        assert_about(real(mean("results", "uvm|pairs=1", 1), "geometric"), 2);
        assert_contains(shell("$TOOL compare results | grep ^dir/b").out, statuses[i]);
    }
    assert_int_equal(shell("$TOOL compare --fail-above 10 results").status, 1);
}

TEST(a_benchmark_that_sometimes_fails_keeps_its_time_and_is_marked)
{
    write_results("results", 800);
    write_process("results/explicit/a/run-2/profiles/app.json", 0, 1, "'exit': 1");

    json_t *flaky = row(compared("benchmarks", "results", 1), "benchmark=a|variant=explicit");
    assert_string_equal(string(flaky, "status"), "failed");
    assert_int_equal(number(flaky, "wall_ns"), 100 * MS);
    assert_about(real(mean("results", "uvm|pairs=1", 1), "arithmetic"), 8);
    const char *screen = shell("$TOOL compare results").out;
    assert_contains(screen, "100 ms!");
    assert_contains(screen, "a, explicit: 1 of 2 runs failed: app exited with status 1");
}

TEST(a_damaged_run_is_named_and_skipped)
{
    write_results("results", 800);
    shell("echo { > results/uvm/a/run-1/profiles/child.json; echo > "
          "results/uvm/dir/b/run-2/result.json");

    assert_int_equal(count_rows(compared("benchmarks", "results", 1), "variant=uvm|runs=1"), 2);
    const char *complaints = shell("$TOOL compare results").err;
    assert_contains(complaints, "run-1/profiles/child.json");
    assert_contains(complaints, "run-2/result.json");
}

TEST(a_variant_may_have_its_own_baseline)
{
    write_suite("results", "\"variants\": [\"explicit\", \"uvm\", \"uvm@110%\"], \"repeat\": 1, "
                           "\"baselines\": {\"uvm@110%\": \"uvm\"}, \"benchmarks\": [\"a\"]");
    write_good_run("results/explicit/a/run-1", 100);
    write_good_run("results/uvm/a/run-1", 200);
    write_good_run("results/uvm@110%/a/run-1", 600);

    assert_about(real(mean("results", "uvm@110%|baseline=uvm", 0), "geometric"), 3);
    assert_contains(shell("$TOOL compare results").out, "uvm@110% against uvm: 3.00 times");
}

TEST(one_variant_is_listed)
{
    write_suite("results", "\"variants\": [\"only\"], \"repeat\": 1, \"benchmarks\": [\"a\"]");
    write_good_run("results/only/a/run-1", 100);

    struct outcome outcome = shell("$TOOL compare results");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "100 ms");
    assert_int_equal(shell("$TOOL compare --fail-above 5 results").status, 1);
}

TEST(parts_of_results_compare_too)
{
    write_results("results", 800);

    assert_about(real(mean("results/uvm/ results/explicit", "explicit", 0), "geometric"), 0.25);
    assert_about(real(mean("results/explicit/dir/b results/uvm/dir/b", "uvm", 0), "geometric"), 8);
    assert_about(real(mean("results/uvm/a/run-1 results/uvm/a/run-2", "run-2", 0), "geometric"), 1);
    assert_int_equal(shell("$TOOL compare results/uvm").status, 2);
    assert_int_equal(shell("$TOOL compare results results/uvm").status, 2);
}

TEST(two_results_compare_like_with_like)
{
    write_results("old", 800);
    write_results("new", 1000);
    shell("sed -i s/G1/G2/ new/suite.json");

    assert_about(real(mean("old new", "new/explicit", 0), "geometric"), 1);
    assert_about(real(mean("old new", "new/uvm|baseline=old/uvm", 0), "geometric"), sqrt(1.25));
    assert_int_equal(shell("$TOOL compare --fail-above 30 old new").status, 0);
    struct outcome gate = shell("$TOOL compare --fail-above 20 old new");
    assert_int_equal(gate.status, 3);
    assert_contains(gate.err, "dir/b: new/uvm is 25.0% slower than old/uvm");
    assert_contains(gate.out, "the gpu differs: G1 in old, G2 in new");

    shell("sed -i 's/\"a\", //' new/suite.json");
    assert_int_equal(count_rows(compared("benchmarks", "old new", 1), "status=missing"), 2);
}

TEST(a_bad_suite_file_is_refused_with_the_cause)
{
    static const char *const edits[][2] = {
        {"s/\"version\": 1/\"version\": 2/", "upgrade profshim"},
        {"s/profshim-suite/other/", "is not \"profshim-suite\""},
        {"s/\"repeat\": 2/\"repeat\": 0/", "\"repeat\" is missing or wrong"},
        {"s|dir/b|../b|", "\"benchmarks\" is missing or wrong"},
        {"s/explicit/uvm/", "\"variants\" is missing or wrong"},
        {"s/\"repeat/\"baselines\": {\"uvm\": \"x\"}, &/", "\"baselines\" is missing or wrong"},
        {"s/}$//", "damaged"},
    };

    write_results("results", 800);
    shell("cp results/suite.json good");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        struct outcome outcome =
            shell("sed '%s' good > results/suite.json; $TOOL compare results", edits[i][0]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, "results/suite.json");
        assert_contains(outcome.err, edits[i][1]);
    }
}

TEST(a_lost_runs_own_folder_gives_no_figures)
{
    write_results("results", 800);
    write_result("results/uvm/a/run-1", "timeout");

    json_t *rows = compared("benchmarks", "results/explicit/a/run-1 results/uvm/a/run-1", 1);
    assert_true(is_null(row(rows, "status=timeout"), "wall_ns"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(variants_are_compared_with_the_first),
        E2E_TEST(lost_runs_are_shown_and_left_out_of_the_means),
        E2E_TEST(a_benchmark_that_sometimes_fails_keeps_its_time_and_is_marked),
        E2E_TEST(a_damaged_run_is_named_and_skipped),
        E2E_TEST(a_variant_may_have_its_own_baseline),
        E2E_TEST(one_variant_is_listed),
        E2E_TEST(parts_of_results_compare_too),
        E2E_TEST(two_results_compare_like_with_like),
        E2E_TEST(a_bad_suite_file_is_refused_with_the_cause),
        E2E_TEST(a_lost_runs_own_folder_gives_no_figures),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
