/* No file of ours holds a secret, and those with a run's data are for their owner alone. */
#include "tests/support/suite_folders.h"

#define SECRET "made-up-1234"

static void assert_no_file_holds_it(const char *paths)
{
    assert_string_equal(shell("grep -rl " SECRET " %s 2>&1", paths).out, "");
}

TEST(a_runs_files_are_private_and_hold_no_secret)
{
    shell(
        "umask 022; export PROFSHIM_TRACE=1\n"
        "$TOOL run -o p.json --report p.txt -- $PROGRAMS/endings exit --password=" SECRET " -n 4\n"
        "PROFSHIM_OUTPUT=k.json LD_PRELOAD=$SHIM $PROGRAMS/endings kill db://ann:" SECRET "@host\n"
        "$TOOL report --format html -o p.html p.json k.rec");

    assert_string_equal(shell("stat -c '%%n %%a' *").out,
                        "k.rec 600\nk.trace 600\np.html 644\np.json 600\np.trace 600\np.txt 644\n");
    assert_no_file_holds_it(".");
    assert_contains(string(row(table("processes"), ""), "command"), "exit --password=*** -n 4");
    assert_contains(string(row(table_of("processes", "k.rec"), ""), "command"),
                    "db://ann:***@host");
}

TEST(a_secret_at_the_end_of_a_long_command_is_not_kept_in_part)
{
    shell("$TOOL run -o p.json -- true --token $(printf %%08160d 0) db://ann:" SECRET SECRET
          "@host");

    assert_no_file_holds_it(".");
    row(table("processes"), "command=true --token ***");
}

TEST(imported_and_older_commands_lose_their_secrets)
{
    write_file("old/perf.txt", " Performance counter stats for './app --token " SECRET " -n 4':\n\n"
                               "             1,000      page-faults\n\n"
                               "       1.000000000 seconds time elapsed\n");
    shell("umask 022; mkdir new; $TOOL run -o old/p.json -- true --password=x\n"
          "sed -i 's/[*][*][*]/" SECRET "/' old/p.json\n"
          "$TOOL import old/perf.txt -o new/perf.json; $TOOL import old/p.json -o new/p.json\n"
          "$TOOL report old/perf.txt old/p.json --format html -o new/p.html");

    assert_no_file_holds_it("new");
    assert_string_equal(shell("stat -c %%a new/*").out, "644\n600\n600\n");
    row(table_of("processes", "new"), "command=./app --token *** -n 4");
    row(table_of("processes", "new"), "command=true --password=***");
}

static void write_suite_file(const char *size)
{
    write_file("suite.ini", text("[a]\ndir = a\nbuild = true TOKEN=" SECRET "\n"
                                 "env = API_KEY='" SECRET " b' N=2\n"
                                 "args = --password " SECRET " --size %s",
                                 size));
}

TEST(a_suite_keeps_no_secret_and_still_resumes)
{
    benchmark("a/x", "echo ran >>$LOG; $PROGRAMS/endings return \"$@\"");
    write_suite_file("4");
    assert_lacks(suite(0, "--file suite.ini --dry-run").out, SECRET);
    suite(0, "--file suite.ini --repeat 1");

    assert_string_equal(take_log(), "ran");
    assert_no_file_holds_it("out");
    assert_contains(content_of("out/a/variant.txt"),
                    "build = true TOKEN=***\nenv = 'API_KEY=***' N=2\n"
                    "args = --password '***' --size 4\n");

    /* As the first release saved it. */
    shell("sed -i \"s/'[*]*'/" SECRET "/; s/=[*]*'/=" SECRET " b'/; s/=[*][*]*$/=" SECRET "/\" "
          "out/a/variant.txt");
    write_suite_file("8");
    struct outcome refused = suite(1, "--file suite.ini --repeat 1");
    assert_contains(refused.err, "a was measured with");
    assert_lacks(refused.err, SECRET);

    write_suite_file("4");
    suite(0, "--file suite.ini --repeat 1");
    assert_string_equal(take_log(), "");
    assert_no_file_holds_it("out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_runs_files_are_private_and_hold_no_secret),
        E2E_TEST(a_secret_at_the_end_of_a_long_command_is_not_kept_in_part),
        E2E_TEST(imported_and_older_commands_lose_their_secrets),
        E2E_TEST(a_suite_keeps_no_secret_and_still_resumes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
