/* The program ends, forks and behaves as it would alone, and still gets its report. */
#include "tests/support/harness.h"
#include "tests/support/interface.h"

TEST(output_and_status_are_untouched)
{
    struct outcome run = profile_like_bare("$PROGRAMS/endings %s", (char *)*state);

    assert_contains(run.err, "profshim  endings  pid ");
    assert_string_equal(files(), "p.json\n");
    row(table("processes"), text("exit=%d", run.status));
    row(table("sites"), "api=before the end|calls=25");
    row(table("sites"), "kind=main|calls=1");
}

TEST(calls_outside_main_count_and_the_report_comes_last)
{
    struct outcome run = profile("$PROGRAMS/endings return 2>&1");

    assert_contains(run.out, "buffered output\nfrom the exit handler\n\nprofshim  endings");
    row(table("sites"), "api=constructor|calls=1");
    row(table("sites"), "api=atexit|calls=1");
    row(table("sites"), "api=destructor|calls=1");
}

TEST(after_kill_9_the_recording_yields_a_report)
{
    assert_int_equal(profile_like_bare("$PROGRAMS/endings kill").status, 137);
    assert_string_equal(files(), "p.rec\n");
    const char *report = shell("$TOOL report .").out;
    json_t *process = row(table_of("processes", "p.rec"), "exit=");

    assert_contains(report, "wall at least");
    assert_contains(report,
                    text("region cut short at endings.c:%d", line_of("endings.c", "cut_short")));
    assert_true(number(process, "wall_ns") > 140e6);
    assert_true(number(process, "cpu_ns") > 0);
    row(table_of("sites", "p.rec"), "api=before the end|calls=25");
    row(table_of("sites", "p.rec"), "api=cut short|calls=0|unfinished=1|total_ns=");
    row(table_of("functions", "p.rec"), "function=work_before_the_end");
    assert_string_equal(files(), "p.rec\n");
}

TEST(a_killed_run_without_samples_has_no_cpu_time)
{
    preload("PROFSHIM_SAMPLE_HZ=0 $PROGRAMS/endings kill");
    row(table_of("processes", "p.rec"), "cpu_ns=|page-faults=");
}

TEST(run_finishes_the_recording_of_a_program_that_died)
{
    struct outcome killed = shell("$TOOL run -o killed.json -- $PROGRAMS/endings kill");
    struct outcome crashed = shell("$TOOL run -o crashed.json -- $PROGRAMS/endings crash");

    assert_int_equal(killed.status, 137);
    assert_contains(killed.err, "killed by signal 9");
    assert_int_equal(crashed.status, 139);
    assert_string_equal(files(), "crashed.json\nkilled.json\n");
    row(table_of("processes", "killed.json"), "exit=137");
    row(table_of("sites", "crashed.json"), "api=before the end|calls=25");
}

TEST(run_finishes_a_crash_that_a_script_hides)
{
    struct outcome run = shell("$TOOL run -- sh -c \"$PROGRAMS/endings crash; true\"");

    assert_int_equal(run.status, 0);
    assert_lacks(files(), ".rec");
    row(table_of("sites", "."), "api=before the end|calls=25");
}

TEST(a_running_program_can_be_read_and_run_passes_signals_on)
{
    struct outcome run = shell("mkfifo pipe; $TOOL run -o p.json $PROGRAMS/endings wait > pipe &\n"
                               "head -n 2 pipe > /dev/null; $TOOL report p.rec; kill $!; wait $!");

    assert_contains(run.out, "before the end");
    assert_contains(run.out, "still running");
    assert_int_equal(run.status, 143);
    row(table("processes"), "exit=143");
}

TEST(quiet_descendants_leave_nothing)
{
    shell("echo 'ls / > /dev/null; (true); $PROGRAMS/endings exit; rm -f x' > script");
    struct outcome run = shell("LD_PRELOAD=$SHIM sh script");

    assert_int_equal(occurrences(run.err, "profshim  "), 2);
    assert_string_equal(shell("ls | cut -d. -f2").out, "endings\nsh\nscript\n");
}

TEST(a_descendant_earns_a_report_by_cpu_time)
{
    shell("LD_PRELOAD=$SHIM sh -c 'cd /; $PROGRAMS/compute-O2 burn; true'");
    json_t *functions = table_of("functions", "profshim.compute-O2.*.json");

    /* The samples from before it had done enough are there too. */
    assert_true(number(row(functions, "function=heavy"), "cpu_total_ns") > 550e6);
}

TEST(a_launcher_that_execs_leaves_only_the_programs_profile)
{
    struct outcome run = preload("env nice $PROGRAMS/endings exit");

    assert_int_equal(occurrences(run.err, "profshim  "), 1);
    assert_string_equal(files(), "p.json\n");
    row(table("sites"), "api=before the end");
}

TEST(forks_beside_busy_threads_do_not_hang)
{
    profile("PROFSHIM_REPORT=none $PROGRAMS/endings forks-beside-threads");
    row(table_of("sites", "."), "api=child|calls=40");
    assert_int_equal(json_array_size(table_of("processes", ".")), 41);
}

TEST(other_threads_stand_still_during_the_report)
{
    assert_lacks(profile("$PROGRAMS/endings beside-a-thread").out, "outlived");
    row(table("processes"), "exit=0");
}

TEST(a_librarys_fork_handler_may_wait_for_its_threads)
{
    assert_string_equal(profile("$PROGRAMS/pool-user").out, "forked\n");
}

TEST(a_shell_can_use_the_numbers_of_our_descriptors)
{
    shell(
        "echo 'for n in $(seq 1024 1030); do eval \"exec $n>>file; echo $n >&$n\"; done' > script");
    profile("bash -c 'ulimit -n 4096; exec bash script'");
    assert_string_equal(shell("xargs < file").out, "1024 1025 1026 1027 1028 1029 1030\n");
}

TEST(the_program_sees_no_difference)
{
    assert_int_equal(profile_like_bare("$PROGRAMS/host %s", (char *)*state).status, 0);
    row(table("processes"), "exit=0");
}

TEST(sampling_goes_on_beside_the_programs_own_handlers)
{
    profile("$PROGRAMS/host own-signals");
    json_t *burn = row(table("functions"), "function=burn_with_handlers");

    assert_true(number(burn, "cpu_total_ns") > 300e6);
}

TEST(exceptions_work_in_a_plugin_of_a_c_program)
{
    struct outcome run = profile_like_bare("$PROGRAMS/loader $PROGRAMS/classes.so");

    assert_string_equal(run.out, "destroyed\ncaught\ndestroyed\n");
    row(table("sites"), "api=thrown through|calls=1");
}

TEST(the_library_needs_only_libc)
{
    struct outcome needed =
        shell("readelf -d $SHIM | sed -n 's/.*NEEDED.*\\[\\(.*\\)\\]/\\1/p' | grep -v ld-linux");

    assert_string_equal(needed.out, "libc.so.6\n");
}

/* Besides libc's names, only those by which a runtime or the compiler's code looks for a tool. */
TEST(no_function_of_a_runtime_is_exported)
{
    struct outcome foreign =
        shell("names() { nm -D --defined-only \"$1\" | cut -d' ' -f3 | cut -d@ -f1; }; "
              "names $(gcc -print-file-name=libc.so.6) >libc; "
              "names $SHIM | grep -vxFf libc | grep -vx -e InitializeInjection -e PROFSHIM | "
              "LC_ALL=C sort | xargs");

    assert_string_equal(foreign.out, "InitializeInjectionNvtx2 InitializeInjectionNvtxExtension "
                                     "__asan_default_options __gmon_start__ acc_register_library "
                                     "profshim_region_begin profshim_region_end\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(output_and_status_are_untouched, "small-signal-stack"),
        E2E_TEST_OF(output_and_status_are_untouched, "other-stdout"),
        E2E_TEST(other_threads_stand_still_during_the_report),
        E2E_TEST(a_librarys_fork_handler_may_wait_for_its_threads),
        E2E_TEST(a_shell_can_use_the_numbers_of_our_descriptors),
        E2E_TEST_OF(the_program_sees_no_difference, "strict-signal"),
        E2E_TEST_OF(the_program_sees_no_difference, "address-space"),
        E2E_TEST_OF(the_program_sees_no_difference, "conversions"),
        E2E_TEST(calls_outside_main_count_and_the_report_comes_last),
        E2E_TEST(after_kill_9_the_recording_yields_a_report),
        E2E_TEST(a_killed_run_without_samples_has_no_cpu_time),
        E2E_TEST(run_finishes_the_recording_of_a_program_that_died),
        E2E_TEST(run_finishes_a_crash_that_a_script_hides),
        E2E_TEST(a_running_program_can_be_read_and_run_passes_signals_on),
        E2E_TEST(quiet_descendants_leave_nothing),
        E2E_TEST(a_descendant_earns_a_report_by_cpu_time),
        E2E_TEST(a_launcher_that_execs_leaves_only_the_programs_profile),
        E2E_TEST(forks_beside_busy_threads_do_not_hang),
        E2E_TEST_OF(the_program_sees_no_difference, "error-state"),
        E2E_TEST_OF(the_program_sees_no_difference, "descriptor-numbers"),
        E2E_TEST_OF(the_program_sees_no_difference, "own-signals"),
        E2E_TEST_OF(the_program_sees_no_difference, "children"),
        E2E_TEST_OF(the_program_sees_no_difference, "small-stack"),
        E2E_TEST(sampling_goes_on_beside_the_programs_own_handlers),
        E2E_TEST(exceptions_work_in_a_plugin_of_a_c_program),
        E2E_TEST(the_library_needs_only_libc),
        E2E_TEST(no_function_of_a_runtime_is_exported),
    };

    if (!export_source_folder()) {
        return EXIT_FAILURE;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
