/* Settings, good and bad, and surroundings that leave no room for files. */
#include "tests/support/harness.h"

#define APP "$PROGRAMS/endings exit"

/* One line with cause and remedy, and the program runs on to its report. */
static void assert_one_warning(const char *settings, const char *cause, const char *remedy)
{
    struct outcome run = preload("%s " APP, settings);

    assert_int_equal(run.status, 3);
    assert_string_equal(run.out, "buffered output\n");
    assert_int_equal(occurrences(run.err, "profshim: "), 1);
    assert_int_equal(occurrences(run.err, cause), 1);
    assert_contains(text("%.*s", (int)strcspn(run.err, "\n"), run.err), remedy);
    assert_contains(run.err, "before the end");
}

TEST(an_unknown_event_is_named_and_the_rest_counted)
{
    assert_one_warning("PROFSHIM_EVENTS=no-such-event,page-faults",
                       "no-such-event: ", "profshim list events");
    assert_true(is_null(row(table("processes"), ""), "no-such-event"));
    assert_true(number(row(table("processes"), ""), "page-faults") > 0);
}

TEST(malformed_settings_fall_back_to_their_defaults)
{
    assert_one_warning("PROFSHIM_SAMPLE_HZ=fast", "=fast is not a whole number", "using 200");
    assert_one_warning("PROFSHIM_SAMPLE_HZ=-1", "=-1 is not a whole number", "from 0 to 10000");
    assert_one_warning("PROFSHIM_OUTPUT=%z.json", "after % must come", "default name");
    assert_one_warning("PROFSHIM_OUTPUT='%q{UNSET}'", "is not set", "default name");
    assert_one_warning("PROFSHIM_PAPI_LIB=/no/libpapi.so", "/no/libpapi.so", "without PAPI");
    assert_one_warning("PROFSHIM_PAPI_LIB=libm.so.6", "is not PAPI", "without PAPI");
}

TEST(a_misspelt_variable_gets_a_suggestion)
{
    assert_one_warning("PROFSHIM_EVENT=cycles", "PROFSHIM_EVENT is not", "mean PROFSHIM_EVENTS?");
    assert_one_warning("PROFSHIM_COLOUR=1", "PROFSHIM_COLOUR is not", "profshim run --help");
}

TEST(a_scripts_commands_do_not_repeat_a_warning)
{
    struct outcome run = preload("PROFSHIM_OUPUT=x sh -c 'ls; " APP "; ls'");

    assert_int_equal(occurrences(run.err, "PROFSHIM_OUPUT"), 1);
}

TEST(an_unwritable_profile_goes_to_the_default_name)
{
    assert_one_warning("PROFSHIM_OUTPUT=/no/folder/p.json", "cannot write /no/folder/p.json",
                       "check PROFSHIM_OUTPUT");
    row(table_of("sites", "profshim.endings.*.json"), "api=before the end");
}

TEST(with_an_unwritable_folder_the_profile_goes_to_the_state_folder)
{
    struct outcome run = shell("cd /proc; LD_PRELOAD=$SHIM " APP);

    assert_int_equal(run.status, 3);
    assert_contains(run.err, "cannot save /proc/profshim.endings.");
    assert_contains(run.err, "before the end");
    row(table_of("sites", "$XDG_STATE_HOME/profshim/*.json"), "api=before the end");
}

TEST(a_recording_that_cannot_grow_loses_nothing)
{
    struct outcome run = shell("(ulimit -f 200; PROFSHIM_OUTPUT=p.json LD_PRELOAD=$SHIM "
                               "$PROGRAMS/regions-O2 many-names; echo status $?) 2>&1 | cat");

    assert_contains(run.out, "status 0");
    assert_contains(run.out, "and 2992 more");
    assert_contains(run.out, "cannot save");
    assert_contains(run.out, "Kept p.rec, which is partial");
    assert_string_equal(files(), "p.rec\n");
    assert_contains(shell("$TOOL report p.rec").out, "could not grow on disk");
}

TEST(the_output_pattern_is_expanded)
{
    struct outcome run = shell("JOB=j7 PMIX_RANK=3 PROFSHIM_OUTPUT='%%e-%%h-%%r-%%q{JOB}-%%%%-%%p' "
                               "LD_PRELOAD=$SHIM " APP "; uname -n");
    json_t *process = row(table_of("processes", "endings-*"), "rank=3");

    assert_contains(run.out, string(process, "host"));
    assert_string_equal(files(), text("endings-%s-3-j7-%%-%d\n", string(process, "host"),
                                      (int)number(process, "pid")));
}

TEST(no_profile_is_overwritten)
{
    shell(
        "$TOOL run -o p.json $PROGRAMS/endings exit; $TOOL run -o p.json $PROGRAMS/endings _exit");
    json_t *second = row(table_of("processes", "."), "exit=4");

    row(table("processes"), "exit=3");
    assert_string_equal(files(), text("p.%d.json\np.json\n", (int)number(second, "pid")));
}

TEST(the_profile_may_go_to_a_folder_or_a_device)
{
    shell("mkdir out; $TOOL run -o out " APP);
    row(table_of("processes", "out/profshim.endings.*.json"), "exit=3");

    assert_contains(shell("$TOOL run -o /dev/null " APP).err, "before the end");
    assert_int_equal(shell("test -c /dev/null").status, 0);
    assert_string_equal(files(), "out\n");
}

TEST(the_report_goes_where_it_is_told)
{
    assert_string_equal(preload("PROFSHIM_REPORT=none " APP).err, "");
    for (int turn = 0; turn < 2; turn++) {
        assert_string_equal(preload("PROFSHIM_REPORT=%%e.txt " APP).err, "");
        assert_int_equal(occurrences(shell("cat endings.txt").out, "profshim  endings"), 1);
    }
    assert_one_warning("PROFSHIM_REPORT=/no/folder/report", "cannot write /no/folder/report",
                       "check PROFSHIM_REPORT");
}

TEST(without_the_tool_the_recording_is_kept)
{
    struct outcome run =
        shell("cp $SHIM .; PROFSHIM_OUTPUT=p.json LD_PRELOAD=./libprofshim.so " APP);

    assert_int_equal(run.status, 3);
    assert_int_equal(occurrences(run.err, "\n"), 1);
    assert_contains(run.err, "profshim report ");
    row(table_of("processes", "p.rec"), "exit=3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(an_unknown_event_is_named_and_the_rest_counted),
        E2E_TEST(malformed_settings_fall_back_to_their_defaults),
        E2E_TEST(a_misspelt_variable_gets_a_suggestion),
        E2E_TEST(a_scripts_commands_do_not_repeat_a_warning),
        E2E_TEST(an_unwritable_profile_goes_to_the_default_name),
        E2E_TEST(with_an_unwritable_folder_the_profile_goes_to_the_state_folder),
        E2E_TEST(a_recording_that_cannot_grow_loses_nothing),
        E2E_TEST(the_output_pattern_is_expanded),
        E2E_TEST(no_profile_is_overwritten),
        E2E_TEST(the_profile_may_go_to_a_folder_or_a_device),
        E2E_TEST(the_report_goes_where_it_is_told),
        E2E_TEST(without_the_tool_the_recording_is_kept),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
