/* `profshim suite`: finding benchmarks, the order of runs, the results folder, and resuming. */
#include "tests/support/suite_folders.h"

static void logging_benchmarks(const char *folders)
{
    assert_int_equal(
        shell("for f in %s; do mkdir -p $f; echo \"echo $f >>\\$LOG\" >$f/run; done", folders)
            .status,
        0);
}

TEST(benchmarks_are_paired_by_path_and_variants_take_turns)
{
    logging_benchmarks("a/x b/x a/set/y b/set/y a/.hidden/z");
    shell("mkdir -p a/not-one/run; find a b -printf '%%p %%T@\\n' >before");

    struct outcome run = suite(0, TWO_VARIANTS " --repeat 2 --warm-up 1 --format csv");

    assert_string_equal(take_log(), "a/set/y b/set/y a/set/y b/set/y a/set/y b/set/y "
                                    "a/x b/x a/x b/x a/x b/x");
    assert_contains(run.out, "set/y,b,ok,");
    assert_contains(run.err, "[12/12] b x run-2: ok, ");
    assert_lacks(run.err, "\033");
    assert_run("a/x/warm-up-1", "ok", "\"kind\": \"warm-up\"");
    assert_int_equal(shell("find a b -printf '%%p %%T@\\n' | cmp - before").status, 0);
    assert_string_equal(shell("$TOOL compare --format csv out").out, run.out);
    assert_contains(content_of("out/suite.json"), "\"cpu\": ");
    assert_contains(content_of("out/suite.json"), "\"profshim\": ");
}

TEST(the_comparison_can_be_a_gate_and_go_to_a_file)
{
    benchmark("a/x", ":");
    benchmark("b/x", ":");
    assert_string_equal(suite(0, TWO_VARIANTS " --format csv --report table").out, "");
    assert_contains(content_of("table"), "x,b,ok,");

    /* The runs are not done again, so b is now exactly twice as slow, however busy the machine. */
    shell(
        "set_ms() { sed -i \"s/\\(.wall_ns.: *\\)[0-9]*/\\1${2}000000/\" $1/x/run-*/profiles/*; }\n"
        "set_ms out/a 100; set_ms out/b 200");
    suite(3, TWO_VARIANTS " --fail-above 95");
    suite(0, TWO_VARIANTS " --fail-above 105");
}

TEST(output_is_kept_and_only_the_programs_are_timed)
{
    benchmark("a/x", "echo said; echo warned >&2; cat; $PROGRAMS/endings return >/dev/null; ls");
    suite(0, ONE_VARIANT " <a/x/run");

    assert_string_equal(content_of("out/a/x/run-1/stdout.txt"), "said\nrun\n");
    assert_contains(content_of("out/a/x/run-1/stderr.txt"), "warned\n");
    assert_int_equal(json_array_size(processes_of("a/x/run-1")), 1);
    assert_contains(string(row(processes_of("a/x/run-1"), "exit=0"), "command"), "endings");
}

TEST(an_interpreter_line_is_honoured_and_a_program_will_do)
{
    benchmark("a/bash", "#! /usr/bin/env bash \n[[ -n $BASH_VERSION ]]");
    benchmark("a/none", "#!/no/such/interpreter\n:");
    shell("mkdir a/program; cp /bin/true a/program/run");
    suite(1, ONE_VARIANT);

    assert_run("a/bash/run-1", "ok", NULL);
    assert_run("a/program/run-1", "ok", NULL);
    assert_run("a/none/run-1", "failed", "cannot run /no/such/interpreter");
}

TEST(a_missing_benchmark_is_shown_and_run_once_it_appears)
{
    logging_benchmarks("a/x b/x b/y");
    assert_contains(suite(1, TWO_VARIANTS " --repeat 1 --format csv").out, "y,a,missing,,");
    assert_string_equal(take_log(), "a/x b/x b/y");
    logging_benchmarks("a/y");
    suite(0, TWO_VARIANTS " --repeat 1");
    assert_string_equal(take_log(), "a/y");
}

TEST(a_dry_run_shows_what_filters_choose_and_changes_nothing)
{
    logging_benchmarks("a/x a/set/y a/set/z");

    assert_contains(suite(0, ONE_VARIANT " --dry-run --only set --exclude z").out,
                    "\na set/y run-1: /bin/sh ./run\nBenchmarks: 1. Runs to do: 1.");
    assert_contains(suite(0, ONE_VARIANT " --dry-run --only 'x,s*/z'").out, "Benchmarks: 2.");
    assert_contains(suite(1, ONE_VARIANT " --only w").err, "--only w matches no benchmark");
    assert_string_equal(files(), "a\n");
}

TEST(strange_names_reach_no_shell_and_no_pattern)
{
    benchmark("in $(touch hit)/it's %p; x", "$PROGRAMS/endings return");
    struct outcome run = shell("$TOOL suite --variant 'v %%h `touch hit`=in $(touch hit)' "
                               "--repeat 1 -o '100%% %%q{X}/r s'");

    assert_int_equal(run.status, 0);
    assert_string_equal(shell("find . -name hit").out, "");
    assert_contains(shell("find . -name 'profshim.endings.*'").out,
                    "./100% %q{X}/r s/v %h `touch hit`/it's %p; x/run-1/profiles/");
}

TEST(bad_usage_is_refused_before_anything_is_written)
{
    static const char *const cases[] = {
        "",
        "--variant a",
        "--variant =a",
        "--variant ..=a",
        "--variant ../up=a",
        "--variant /root=a",
        "--variant suite.json=a",
        "--variant a@110%=a",
        ONE_VARIANT " --variant a=b",
        ONE_VARIANT " --repeat 0",
        ONE_VARIANT " --timeout soon",
        ONE_VARIANT " --timeout nan",
        ONE_VARIANT " --oversubscribe 110,,125",
        ONE_VARIANT " --launcher \"env 'x\"",
        ONE_VARIANT " --gpu-metrics ipcc",
        ONE_VARIANT " --format pdf",
        ONE_VARIANT " extra",
    };

    logging_benchmarks("a/x");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        assert_contains(suite(2, cases[i]).err, "profshim: ");
    }
    assert_contains(suite(1, "--variant a=nowhere").err, "nowhere is no folder");
    assert_contains(suite(1, ONE_VARIANT " --report nowhere/table").err, "nowhere/table");
    logging_benchmarks("a/x/run-1");
    assert_contains(suite(1, ONE_VARIANT).err, "x/run-1 is named like a run of x");
    assert_string_equal(files(), "a\n");
}

TEST(other_peoples_files_are_not_harmed)
{
    logging_benchmarks("a/x b/x");
    write_file("out/a/x/run-1/thesis", "mine");
    assert_contains(suite(1, ONE_VARIANT).err, "neither an empty folder nor a suite's results");
    assert_string_equal(shell("find out -type f").out, "out/a/x/run-1/thesis\n");

    shell("mv out/a kept");
    suite(0, ONE_VARIANT);
    shell("mv kept out/b");
    assert_contains(suite(1, TWO_VARIANTS).err, "out/b is not a variant's results");
    assert_string_equal(content_of("out/b/x/run-1/thesis"), "mine\n");
}

TEST(resuming_does_only_what_is_new)
{
    logging_benchmarks("a/x b/x a/y b/y");
    suite(0, ONE_VARIANT " --only x --warm-up 1");
    assert_string_equal(take_log(), "a/x a/x");
    suite(0, ONE_VARIANT " --warm-up 1");
    assert_string_equal(take_log(), "a/y a/y");
    suite(0, TWO_VARIANTS " --repeat 2 --only y");
    assert_string_equal(take_log(), "b/y a/y b/y");
    assert_contains(suite(0, ONE_VARIANT " --format csv").out, "x,a,ok,");
    assert_string_equal(take_log(), "");
}

TEST(failed_runs_are_kept_until_a_retry)
{
    logging_benchmarks("a/x");
    benchmark("a/y", "exit 1");
    suite(1, ONE_VARIANT);
    logging_benchmarks("a/y");
    assert_contains(suite(1, ONE_VARIANT).err, "1 had failed; --retry");
    assert_string_equal(take_log(), "a/x");
    suite(0, ONE_VARIANT " --retry");
    assert_string_equal(take_log(), "a/y");
}

TEST(runs_of_different_things_are_not_mixed)
{
    logging_benchmarks("a/x b/x");
    suite(0, ONE_VARIANT);
    assert_contains(suite(1, "--variant a=b").err, "/a\", and now has \"dir = ");
    assert_contains(shell("PROFSHIM_SAMPLE_HZ=0 " SUITE " " ONE_VARIANT).err, "SAMPLE_HZ=0");
    shell("rm -r out/a");
    suite(0, "--variant a=b --repeat 1");
    assert_string_equal(take_log(), "a/x b/x");

    shell("sed -i 's/\"cpu\": \"/&Another /' out/suite.json");
    assert_contains(suite(1, "--variant a=b").err, "was measured with cpu Another ");
}

TEST(a_terminal_gets_a_bar)
{
    require(shell("command -v script").status == 0, "script, of util-linux");
    logging_benchmarks("a/x a/y");
    struct outcome run = shell("TERM=xterm script -qec '" SUITE " " ONE_VARIANT "' /dev/null");

    assert_int_equal(run.status, 0);
    assert_contains(run.out, "\r\033[K[##########----------] 1/2  ");
    assert_contains(run.out, "running a y run-1");
    assert_lacks(run.out, "[1/2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(benchmarks_are_paired_by_path_and_variants_take_turns),
        E2E_TEST(the_comparison_can_be_a_gate_and_go_to_a_file),
        E2E_TEST(output_is_kept_and_only_the_programs_are_timed),
        E2E_TEST(an_interpreter_line_is_honoured_and_a_program_will_do),
        E2E_TEST(a_missing_benchmark_is_shown_and_run_once_it_appears),
        E2E_TEST(a_dry_run_shows_what_filters_choose_and_changes_nothing),
        E2E_TEST(strange_names_reach_no_shell_and_no_pattern),
        E2E_TEST(bad_usage_is_refused_before_anything_is_written),
        E2E_TEST(other_peoples_files_are_not_harmed),
        E2E_TEST(resuming_does_only_what_is_new),
        E2E_TEST(failed_runs_are_kept_until_a_retry),
        E2E_TEST(runs_of_different_things_are_not_mixed),
        E2E_TEST(a_terminal_gets_a_bar),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
