/* The tool's commands, formats and errors. */
#include "tests/support/harness.h"

static void assert_fails(const char *arguments, int status, const char *message)
{
    struct outcome run = shell("$TOOL %s", arguments);

    assert_contains(run.err, message);
    assert_int_equal(run.status, status);
    assert_int_equal(occurrences(run.err, "\n"), 1);
    assert_string_equal(run.out, "");
}

TEST(tables_begin_with_their_promised_columns)
{
    static const char *const headers[][2] = {
        {"processes", "command,host,pid,rank,wall_ns,cpu_ns,exit"},
        {"threads", "pid,tid,name,threads,cpu_ns"},
        {"functions", "function,file,cpu_self_ns,cpu_total_ns,api_calls,api_ns,gpu_ns,bytes"},
        {"sites", "function,file,line,kind,api,calls,errors,total_ns,mean_ns,std_pct,min_ns,"
                  "max_ns,bytes,gpu_ns"},
        {"paths", "path,api,calls,total_ns,cpu_self_ns"},
        {"kernels", "kernel,function,file,line,calls,gpu_ns,first_ns"},
        {"transfers", "direction,cause,count,bytes,gpu_ns"},
        {"allocations", "function,file,line,kind,count,bytes,peak_bytes,leaked_bytes,h2d_bytes,d2h_"
                        "bytes,gpu_faults,cpu_faults"},
        {"findings", "rule,file,line,message,saves_ns"},
    };

    profile("$PROGRAMS/regions-O2 paths");
    for (size_t i = 0; i < sizeof headers / sizeof headers[0]; i++) {
        const char *csv = shell("$TOOL report --table %s --format csv p.json", headers[i][0]).out;
        assert_string_equal(text("%.*s", (int)strlen(headers[i][1]), csv), headers[i][1]);
        assert_int_equal(occurrences(csv, "\n"), 1 + json_array_size(table(headers[i][0])));
        assert_int_equal(shell("$TOOL report --table %s p.json", headers[i][0]).status, 0);
    }
    assert_contains(shell("$TOOL report --table sites --format csv p.json").out,
                    ",cycles,instructions,page-faults");
}

TEST(a_saved_profile_gives_the_same_report_without_its_program)
{
    shell("cp $PROGRAMS/regions-O2 app");
    struct outcome run = profile("./app paths");
    struct outcome later = shell("rm app; $TOOL report -o report.txt p.json; cat report.txt");

    assert_contains(later.out, "regions.c:");
    assert_contains(run.err, later.out);
}

TEST(odd_names_stay_plain_text_within_one_screen)
{
    const char *report = profile("$PROGRAMS/regions-O2 odd-names").err;

    assert_lacks(report, "\x1b");
    for (const char *line = report; *line; line += strcspn(line, "\n") + 1) {
        assert_in_range(strcspn(line, "\n"), 0, 100);
    }
    row(table("sites"), "api=bad ? byte, escape \x1b[31m");
    assert_contains(shell("$TOOL report --table sites --format csv p.json").out,
                    ",\"comma, \"\"quote\"\"\nnewline\",1,0,");
}

TEST(json_without_a_table_has_them_all)
{
    profile("$PROGRAMS/regions-O2 unbalanced");
    json_t *all = json_loads(shell("$TOOL report --format json p.json").out, 0, NULL);

    assert_true(json_equal(json_object_get(all, "sites"), table("sites")));
    assert_true(json_array_size(json_object_get(all, "notes")) >= 2);
    json_decref(all);
}

TEST(several_inputs_are_merged)
{
    shell("mkdir runs; cd runs; $TOOL run $PROGRAMS/endings exit; "
          "PROFSHIM_EVENTS=none LD_PRELOAD=$SHIM $PROGRAMS/endings crash");

    row(table_of("sites", "runs"), "api=before the end|calls=50|page-faults=");
    row(table_of("sites", "runs/*.json runs/*.json"), "api=before the end|calls=50");
    assert_contains(shell("$TOOL report runs").out, "profshim  2 processes");
}

TEST(a_bad_file_in_a_folder_is_named_and_the_rest_shown)
{
    profile("$PROGRAMS/regions-O2 paths");
    struct outcome run = shell("echo '{}' > other.json; $TOOL report .");

    assert_int_equal(run.status, 1);
    assert_contains(run.err, "other.json");
    assert_contains(run.out, "regions.c:");
}

TEST(bad_profiles_get_clear_errors)
{
    profile("$PROGRAMS/regions-O2 paths");
    shell(
        "head -c 900 p.json > cut.json; : > empty.json; echo '[1, 2]' > foreign.json; mkdir none\n"
        "sed 's/\"version\":3/\"version\":99/' p.json > newer.json\n"
        "sed 's/\"frame\":0/\"frame\":9999/' p.json > wild.json");

    assert_fails("report cut.json", 1, "cut.json: truncated profile");
    assert_fails("report empty.json", 1, "is empty");
    assert_fails("report foreign.json", 1, "not a profshim profile");
    assert_fails("report /bin/sh", 1, "not a profshim profile");
    assert_fails("report newer.json", 1, "format 99 is newer than this profshim");
    assert_fails("report wild.json", 1, "a \"frame\" is missing or wrong");
    assert_fails("report missing.json", 1, "No such file");
    assert_fails("report none", 1, "holds no profiles");
    assert_fails("report -o /no/folder/x p.json", 1, "cannot write /no/folder/x");
    assert_fails("report p.json > /dev/full", 1, "No space left");
}

TEST(bad_recordings_get_clear_errors)
{
    preload("$PROGRAMS/endings crash");
    shell("head -c 20 p.rec > header.rec; head -c 600 p.rec > cut.rec; cp p.rec newer.rec\n"
          "printf c | dd of=newer.rec bs=1 seek=8 conv=notrunc");

    assert_fails("report header.rec", 1, "truncated recording");
    assert_fails("report cut.rec", 1, "truncated recording");
    assert_fails("report newer.rec", 1, "format 99 is newer than this profshim");
}

TEST(bad_usage_exits_with_2)
{
    shell("echo precious > p.json");
    assert_fails("frobnicate", 2, "no command \"frobnicate\"");
    assert_fails("report", 2, "name a profile");
    assert_fails("report --table nope p.json", 2, "no table \"nope\"");
    assert_fails("report --format xml p.json", 2, "no format \"xml\"");
    assert_fails("report --table", 2, "--table needs a value");
    assert_fails("report -o p.json p.json", 2, "would overwrite");
    assert_fails("run", 2, "name a command");
    assert_fails("run --bogus true", 2, "no option --bogus");
    assert_fails("run -x true", 2, "no option -x");
    assert_fails("list", 2, "events");
    assert_fails("doctor now", 2, "no arguments");
    assert_int_equal(shell("$TOOL").status, 2);
}

TEST(every_command_has_help)
{
    struct outcome run =
        shell("for c in '' run report list doctor; do $TOOL $c --help || exit; done");

    assert_int_equal(run.status, 0);
    assert_int_equal(occurrences(run.out, "Usage: profshim"), 5);
    assert_contains(run.out, "PROFSHIM_SAMPLE_HZ");
}

TEST(run_sets_variables_and_passes_input_through)
{
    struct outcome run = shell("echo input | $TOOL run --output p.json --report none --events "
                               "minor-faults --sample-hz=50 -- cat -n");

    assert_string_equal(run.out, "     1\tinput\n");
    assert_string_equal(run.err, "");
    assert_true(number(row(table("processes"), "command=cat -n"), "minor-faults") > 0);
    assert_contains(shell("$TOOL report p.json").out, "50 Hz");
}

TEST(run_explains_what_it_cannot_profile)
{
    assert_fails("run ./missing", 127, "cannot run ./missing");
    assert_fails("run /etc/passwd", 126, "Permission denied");
    assert_fails("run $PROGRAMS/regions-static paths", 0, "did not load the library");
}

TEST(the_tool_works_from_a_moved_tree_with_a_space)
{
    shell("mkdir -p 'my tree/bin' 'my tree/lib'; cp $TOOL 'my tree/bin'; cp $SHIM 'my tree/lib'");
    assert_int_equal(shell("'my tree/bin/profshim' run -o p.json $PROGRAMS/endings exit").status,
                     3);
    row(table("sites"), "api=before the end");
}

TEST(list_events_says_what_counts_and_why_the_rest_does_not)
{
    const char *forbidden = "LD_PRELOAD=$PROGRAMS/fake-pmu.so FAKE_PMU=forbidden "
                            "ASAN_OPTIONS=verify_asan_link_order=0";
    const char *csv = shell("%s $TOOL list events --format csv", forbidden).out;

    assert_contains(csv, "\npage-faults,getrusage,Page faults,\n");
    assert_contains(csv, "\ncycles,,CPU cycles,not permitted");
    assert_contains(shell("%s $TOOL list events", forbidden).out, "Not available: not permitted");
    assert_contains(shell("$TOOL list events --all").out, "\npage-faults ");
}

TEST(doctor_gives_a_remedy_for_whatever_does_not_work)
{
    struct outcome run = shell("PROFSHIM_PAPI_LIB=/no/libpapi.so $TOOL doctor");

    assert_int_equal(run.status, 0);
    assert_contains(run.out, "ok  trial run");
    assert_contains(run.out, "ok  CPU sampling");
    assert_contains(run.out, "no  PAPI");
    assert_int_equal(occurrences(run.out, "\nno  "), occurrences(run.out, "to mend: "));
    assert_string_equal(files(), "");
    assert_int_equal(shell("cp $TOOL .; ./profshim doctor").status, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(tables_begin_with_their_promised_columns),
        E2E_TEST(a_saved_profile_gives_the_same_report_without_its_program),
        E2E_TEST(odd_names_stay_plain_text_within_one_screen),
        E2E_TEST(json_without_a_table_has_them_all),
        E2E_TEST(several_inputs_are_merged),
        E2E_TEST(a_bad_file_in_a_folder_is_named_and_the_rest_shown),
        E2E_TEST(bad_profiles_get_clear_errors),
        E2E_TEST(bad_recordings_get_clear_errors),
        E2E_TEST(bad_usage_exits_with_2),
        E2E_TEST(every_command_has_help),
        E2E_TEST(run_sets_variables_and_passes_input_through),
        E2E_TEST(run_explains_what_it_cannot_profile),
        E2E_TEST(the_tool_works_from_a_moved_tree_with_a_space),
        E2E_TEST(list_events_says_what_counts_and_why_the_rest_does_not),
        E2E_TEST(doctor_gives_a_remedy_for_whatever_does_not_work),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
