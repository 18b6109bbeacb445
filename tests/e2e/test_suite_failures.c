/* `profshim suite`: crashes that scripts hide, timeouts, and interruptions. */
#include "tests/support/suite_folders.h"

/* Leaves a process in another session that ignores SIGTERM, and whose parent is gone. */
#define ESCAPE                                                                                     \
    "(setsid sh -c 'trap \"\" TERM; echo $$ >$LOG.pid; exec sleep 1000' &)\n"                      \
    "until [ -s $LOG.pid ]; do sleep 0.05; done\n"
#define AWAIT_ESCAPE "until [ -s log.pid ]; do sleep 0.05; done\n"

static void assert_escaped_is_gone(void)
{
    assert_int_equal(shell("[ -s log.pid ] && [ ! -d /proc/$(cat log.pid) ]").status, 0);
}

static void check_hidden_failures(const char *first_line)
{
    static const struct {
        const char *command;
        const char *message;
    } cases[] = {
        {"$PROGRAMS/endings crash", "endings was killed by signal 11"},
        {"$PROGRAMS/endings kill", "endings was killed by signal 9"},
        {"$PROGRAMS/endings exit", "endings exited with 3"},
        {"$PROGRAMS/endings exit | cat", "endings exited with 3"},
        {"$PROGRAMS/endings exit & wait", "endings exited with 3"},
        {"($PROGRAMS/endings crash &) | cat", "endings was killed by signal 11"},
        {"sh -c 'kill -SEGV $$' 2>/dev/null", "sh was killed by signal 11"},
        {"sh -c 'exit 7'", "sh exited with 7"},
        {"printf '#!/bin/sh\\nexit 5' >sort; chmod +x sort; ./sort", "sort exited with 5"},
        {"./not-built 2>/dev/null", "not found"},
        {"no-such-command", "not found"},
        {"cat <no-such-input", "no-such-input"},
    };
    size_t count = sizeof cases / sizeof cases[0];

    for (size_t i = 0; i < count; i++) {
        benchmark(text("a/%zu", i), text("%s\n%s\nrm -f *.txt", first_line, cases[i].command));
    }
    benchmark("a/last", "exit 9");
    struct outcome run = suite(1, ONE_VARIANT " --format csv");
    for (size_t i = 0; i < count; i++) {
        assert_run(text("a/%zu/run-1", i), "failed", cases[i].message);
    }
    assert_run("a/last/run-1", "failed", "the script exited with 9");
    assert_contains(run.out, "\n0,a,failed,,");
    row(processes_of("a/0/run-1"), "exit=139");
    row(table_of("sites", "out/a/1/run-1/profiles"), "api=before the end|calls=25");
}

TEST(failures_that_sh_hides_are_found)
{
    check_hidden_failures("");
}

TEST(failures_that_bash_hides_are_found)
{
    check_hidden_failures("#!/bin/bash");
}

TEST(harmless_helpers_fail_nothing)
{
    benchmark("a/x", "grep nothing run.h; echo a | grep b; diff run /dev/null; rm no-such-file\n"
                     "yes | head -n 1; x=$(exit 1); (exit 2); sleep 1000 & kill $!; wait\n"
                     "echo 'input: not found' >&2; env $PROGRAMS/endings return");
    benchmark("a/y", "$PROGRAMS/endings exit; $PROGRAMS/regions-static; :");
    suite(1, ONE_VARIANT);
    assert_run("a/x/run-1", "ok", NULL);
    assert_run("a/y/run-1", "failed", NULL);

    benchmark("a/y", "$PROGRAMS/endings exit; :");
    suite(0, ONE_VARIANT " --retry --helper endings");
}

TEST(what_a_script_leaves_running_is_ended)
{
    benchmark("a/helper", ESCAPE);
    benchmark("a/program", "$PROGRAMS/endings wait &");
    suite(1, ONE_VARIANT);

    assert_run("a/helper/run-1", "ok", NULL);
    assert_run("a/program/run-1", "failed", "endings was still running");
    assert_escaped_is_gone();
}

TEST(a_timeout_ends_the_whole_tree_and_the_suite_goes_on)
{
    benchmark("a/x", "$PROGRAMS/endings wait &\n" ESCAPE "wait");
    benchmark("a/y", ":");

    assert_contains(suite(1, ONE_VARIANT " --timeout 5 --format csv").out, "x,a,timeout,,");
    assert_run("a/y/run-1", "ok", NULL);
    assert_escaped_is_gone();
    row(processes_of("a/x/run-1"), "exit=143");
}

static void three_benchmarks_of_which_one_hangs(void)
{
    benchmark("a/x", "echo x >>$LOG");
    benchmark("a/y", ESCAPE "sleep 1000");
    benchmark("a/z", "echo z >>$LOG");
}

static void check_interruption(const char *signal, const char *target, int status)
{
    three_benchmarks_of_which_one_hangs();
    struct outcome run =
        shell("setsid env " SUITE " " ONE_VARIANT " &\n" AWAIT_ESCAPE "kill -s %s -- %s; wait $!",
              signal, target);

    assert_int_equal(run.status, status);
    assert_int_equal(shell("flock out/.lock true").status, 0);
    assert_escaped_is_gone();
    assert_string_equal(shell("find out -name result.json").out, "out/a/x/run-1/result.json\n");
    assert_string_equal(take_log(), "x");

    benchmark("a/y", "echo y >>$LOG");
    suite(0, ONE_VARIANT);
    assert_string_equal(take_log(), "y z");
    assert_int_equal(json_array_size(processes_of("a/y/run-1")), 1);
}

TEST(ctrl_c_loses_no_finished_run)
{
    check_interruption("INT", "-$!", 130);
}

TEST(sigterm_loses_no_finished_run)
{
    check_interruption("TERM", "$!", 143);
}

TEST(a_killed_suite_leaves_nothing_running)
{
    check_interruption("KILL", "-$!", 137);
}

TEST(a_second_suite_on_the_folder_is_refused)
{
    three_benchmarks_of_which_one_hangs();
    struct outcome run = shell(SUITE " " ONE_VARIANT " &\n" AWAIT_ESCAPE SUITE " " ONE_VARIANT
                                     "; echo $?; kill $!; wait");

    assert_string_equal(run.out, "1\n");
    assert_contains(run.err, "another suite is running");
    assert_string_equal(take_log(), "x");
}

TEST(time_that_no_profile_holds_is_named)
{
    benchmark("a/x", "$PROGRAMS/endings return; ./nap 1; sleep 0.1; env $PROGRAMS/endings return");
    shell("ln -s $(command -v sleep) a/x/nap");

    assert_contains(suite(0, ONE_VARIANT).out, "too low: nap took a while");
    assert_lacks(suite(0, "--variant b=a --repeat 1 --helper nap").out, "nap");
}

TEST(damaged_runs_are_done_again)
{
    benchmark("a/x", "echo x >>$LOG");
    benchmark("a/y", "echo y >>$LOG");
    suite(0, ONE_VARIANT);
    shell("rm log; truncate -s 30 out/a/x/run-1/result.json out/a/y/run-1/profiles/*");

    suite(1, ONE_VARIANT);
    assert_string_equal(take_log(), "x");
    suite(0, ONE_VARIANT " --retry");
    assert_string_equal(take_log(), "y");
}

TEST(only_its_own_files_are_deleted)
{
    benchmark("a/x", "exit 3");
    benchmark("b/x", ":");
    suite(1, ONE_VARIANT);
    shell("mv out/a/x/run-1 saved; ln -s $PWD/saved out/a/x/run-1");
    write_file("out/a/notes/result.json", "{}");

    suite(1, ONE_VARIANT " --retry");
    suite(0, "--variant a=b --repeat 1");
    assert_contains(content_of("saved/result.json"), "exited with 3");
    assert_string_equal(content_of("out/a/notes/result.json"), "{}\n");
}

TEST(a_report_can_go_into_new_results_however_they_are_spelt)
{
    benchmark("a/x", ":");

    assert_int_equal(shell("$TOOL suite -o ./new/ --report new/r.txt " ONE_VARIANT).status, 0);
    assert_contains(content_of("new/r.txt"), "1 benchmark");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(failures_that_sh_hides_are_found),
        E2E_TEST(failures_that_bash_hides_are_found),
        E2E_TEST(harmless_helpers_fail_nothing),
        E2E_TEST(what_a_script_leaves_running_is_ended),
        E2E_TEST(a_timeout_ends_the_whole_tree_and_the_suite_goes_on),
        E2E_TEST(ctrl_c_loses_no_finished_run),
        E2E_TEST(sigterm_loses_no_finished_run),
        E2E_TEST(a_killed_suite_leaves_nothing_running),
        E2E_TEST(a_second_suite_on_the_folder_is_refused),
        E2E_TEST(time_that_no_profile_holds_is_named),
        E2E_TEST(damaged_runs_are_done_again),
        E2E_TEST(only_its_own_files_are_deleted),
        E2E_TEST(a_report_can_go_into_new_results_however_they_are_spelt),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
