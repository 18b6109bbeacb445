/* An output that ends in a slash is a folder, which is made if need be. */
#include "tests/support/harness.h"

#define APP "$PROGRAMS/endings exit"

TEST(run_makes_the_folder_with_its_parents)
{
    struct outcome run = shell("$TOOL run -o new/%%e/ --report new/endings/screen -- " APP);

    assert_int_equal(run.status, 3);
    assert_string_equal(run.err, "");
    row(table_of("sites", "new/endings/profshim.endings.*.json"), "api=before the end");
    assert_contains(shell("cat new/endings/screen").out, "before the end");
}

TEST(a_killed_program_has_its_profile_there_too)
{
    shell("$TOOL run -o new/ -- $PROGRAMS/endings kill");
    row(table_of("sites", "new/*.json"), "api=before the end");
}

TEST(ranks_may_race_to_make_it_under_preloading_alone)
{
    struct outcome run = shell("for rank in $(seq 0 15); do PMI_RANK=$rank PROFSHIM_REPORT=none "
                               "PROFSHIM_OUTPUT=a/b/c/ LD_PRELOAD=$SHIM " APP " & done; wait");

    assert_string_equal(run.err, "");
    assert_string_equal(files(), "a\n");
    assert_int_equal(count_rows(table_of("processes", "a/b/c"), ""), 16);
}

TEST(a_folder_that_cannot_be_made_costs_no_profile)
{
    shell("touch file");
    assert_contains(preload("PROFSHIM_OUTPUT=file/new/ " APP).err, "check PROFSHIM_OUTPUT");
    row(table_of("sites", "profshim.endings.*.json"), "api=before the end");

    struct outcome run = shell("$TOOL report -o file/new/ profshim.endings.*.json");
    assert_int_equal(run.status, 1);
    assert_contains(run.err, "cannot make the folder file/new/");
}

TEST(other_commands_name_a_file_in_it_after_their_input)
{
    profile("PROFSHIM_TRACE=1 $PROGRAMS/named-regions r");
    struct outcome run = shell("set -e; echo '1000,,cycles,1,100.00,,' > perf.csv\n"
                               "$TOOL report -o a/b/ p.json\n"
                               "$TOOL report -o a/b --table sites --format csv p.json\n"
                               "$TOOL compare -o a/b/ --format html p.json p.json\n"
                               "$TOOL export -o a/c/ --to perfetto p.json\n"
                               "$TOOL import -o a/d/ perf.csv\n"
                               "find a -type f -size +0 | LC_ALL=C sort | xargs");

    assert_string_equal(run.out, "a/b/p.compare.html a/b/p.report.txt a/b/p.sites.csv "
                                 "a/c/p.perfetto.json a/d/perf.csv.json\n");
}

TEST(a_suites_report_may_go_to_a_new_folder)
{
    struct outcome run = shell("mkdir -p v/x; echo '$PROGRAMS/named-regions r' > v/x/run\n"
                               "$TOOL suite --variant v=v --repeat 1 -o results --report new/\n"
                               "ls new");

    assert_string_equal(run.out, "results.compare.txt\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(run_makes_the_folder_with_its_parents),
        E2E_TEST(a_killed_program_has_its_profile_there_too),
        E2E_TEST(ranks_may_race_to_make_it_under_preloading_alone),
        E2E_TEST(a_folder_that_cannot_be_made_costs_no_profile),
        E2E_TEST(other_commands_name_a_file_in_it_after_their_input),
        E2E_TEST(a_suites_report_may_go_to_a_new_folder),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
