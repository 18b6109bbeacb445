/* Our files and our report stay out of the program's way, and are not lost for that. */
#include "tests/support/harness.h"

#define HOST "$PROGRAMS/output-host"
#define STATE "$XDG_STATE_HOME/profshim"
#define EARLY_CALLS "api=before the end|calls=25"
/* Descriptor 3 becomes a pipe that is full, and that nobody reads. */
#define FULL_PIPE "mkfifo full; exec 3<>full; dd if=/dev/zero of=full oflag=nonblock 2>/dev/null\n"

static void assert_state_folder_is_empty(void)
{
    assert_string_equal(shell("ls -A " STATE).out, "");
}

TEST(a_program_finds_no_file_of_ours_in_its_folder)
{
    static const char *const ways[] = {"env LD_PRELOAD=$SHIM", "env TMPDIR=$PWD $TOOL run --",
                                       "$TOOL run -o p.json --",
                                       "env PROFSHIM_OUTPUT=. LD_PRELOAD=$SHIM"};

    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        assert_string_equal(shell("rm -f *; touch own; %s ls -A", ways[i]).out, "own\n");
        row(table_of("processes", "."), "command=ls -A|exit=0");
        assert_state_folder_is_empty();
    }
}

TEST(a_killed_run_is_fetched_by_a_report_on_its_folder)
{
    shell("mkdir a b; cd a; LD_PRELOAD=$SHIM $PROGRAMS/endings kill");
    assert_string_equal(shell("ls a; stat -c %%a " STATE " " STATE "/*").out, "700\n600\n");
    assert_contains(shell("$TOOL report b").err, "b holds no profiles");

    assert_contains(shell("ln -s a link; $TOOL report link").err, "recording to link/profshim.");
    row(table_of("sites", "a/profshim.endings.*.rec"), EARLY_CALLS);
    assert_state_folder_is_empty();
}

TEST(a_comparison_sees_a_killed_run_too)
{
    shell("mkdir a b; for run in 'a return' 'b return' 'b kill'; do\n"
          "(set $run; cd $1; LD_PRELOAD=$SHIM $PROGRAMS/endings $2); done");

    assert_contains(shell("$TOOL compare a b").err, "recording to b/profshim.endings.");
    assert_state_folder_is_empty();
}

TEST(a_running_program_is_read_where_it_is)
{
    struct outcome run =
        shell("mkfifo pipe; LD_PRELOAD=$SHIM $PROGRAMS/endings wait > pipe &\n"
              "head -n 2 pipe > /dev/null; $TOOL report .; kill -9 $!; wait; rm pipe");

    assert_contains(run.out, "before the end");
    assert_string_equal(files(), "");
}

TEST(a_new_folder_does_not_inherit_the_killed_runs_of_an_old_one)
{
    require(strtol(shell("stat -c %%W .").out, NULL, 10) > 0, "files that have a time of birth");
    shell("mkdir a; (cd a; LD_PRELOAD=$SHIM $PROGRAMS/endings kill); rmdir a; mkdir a\n"
          "cd a; LD_PRELOAD=$SHIM $PROGRAMS/endings exit");

    assert_int_equal(json_array_size(table_of("processes", "a")), 1);
    assert_contains(shell("$TOOL report a").err, "is older than the folder");
}

TEST(a_killed_run_does_not_keep_its_name_from_the_next)
{
    static const char *const names[][2] = {{"p.json", "p.json"}, {"%e.json", "endings.json"}};

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        shell("rm -rf *; mkdir tmp; mkfifo pipe\n"
              "TMPDIR=$PWD/tmp $TOOL run -o %s -- $PROGRAMS/endings wait > pipe &\n"
              "{ read line; read line; kill -9 $!; cat; } < pipe\n"
              "$TOOL run -o %s -- $PROGRAMS/endings exit",
              names[i][0], names[i][0]);

        row(table_of("processes", names[i][1]), "exit=3");
        row(table_of("sites", "."), "api=before the end|calls=50");
        assert_state_folder_is_empty();
    }
}

TEST(a_batch_job_in_the_home_folder_keeps_its_recording_there)
{
    shell("env -u XDG_STATE_HOME HOME=$PWD SLURM_JOB_ID=7 LD_PRELOAD=$SHIM $PROGRAMS/endings kill");
    row(table_of("sites", ".local/state/profshim"), EARLY_CALLS);
}

TEST(the_profile_follows_a_folder_that_is_renamed)
{
    shell("mkdir a; cd a; $TOOL run --report r.txt -- mv ../a ../b");

    row(table_of("processes", "b"), "command=mv ../a ../b");
    assert_contains(shell("cat b/r.txt").out, "Saved profshim.mv.");
    assert_state_folder_is_empty();
}

TEST(the_profile_of_a_folder_that_is_removed_is_saved_elsewhere)
{
    struct outcome run = shell("mkdir a; $TOOL run -o a/p.json -- rm -r a");

    assert_contains(run.err, text("Saved %s/profshim/p.json;", getenv("XDG_STATE_HOME")));
    assert_lacks(run.err, "Kept");
    row(table_of("processes", STATE), "command=rm -r a");
}

TEST(a_full_stderr_holds_up_neither_the_job_nor_its_profile)
{
    struct outcome run = shell(
        FULL_PIPE "(exec 2>&3; PROFSHIM_TYPO=1 LD_PRELOAD=$SHIM $PROGRAMS/endings exit)\n"
                  "echo $?; (exec $TOOL run -- $PROGRAMS/endings kill 2>&3); echo $?; rm full");

    assert_contains(run.out, "\n3\n");
    assert_contains(run.out, "137\n");
    row(table_of("sites", "."), "api=before the end|calls=50");
}

/* The report waits at a pipe, which is read only once the job is gone. */
TEST(sigterm_ends_a_job_during_its_report_which_then_comes_once)
{
    static const char *const ways[] = {"env LD_PRELOAD=$SHIM", "$TOOL run --"};

    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        struct outcome run =
            shell("rm -f *; mkfifo report; export PROFSHIM_OUTPUT=p.json PROFSHIM_REPORT=report\n"
                  "%s $PROGRAMS/endings exit > /dev/null &\n"
                  "until [ -e p.json ]; do sleep 0.01; done; kill $!; wait $!; echo $?; cat report",
                  ways[i]);
        assert_contains(run.out, "143\n\nprofshim  endings");
        assert_string_equal(files(), "p.json\nreport\n");
        row(table("sites"), EARLY_CALLS);
    }
}

TEST(run_makes_the_report_that_the_library_could_not)
{
    struct outcome run =
        shell("mkdir alone; cp $SHIM alone; $TOOL run -o p.json -- env -u LD_PRELOAD "
              "env LD_PRELOAD=$PWD/alone/libprofshim.so $PROGRAMS/endings exit");

    assert_contains(run.err, "no profshim tool beside the library");
    row(table_of("processes", "."), "exit=3");
    row(table_of("sites", "."), EARLY_CALLS);
    assert_state_folder_is_empty();
}

TEST(run_passes_every_signal_on)
{
    struct outcome run = shell("$TOOL run -o p.json -- " HOST " signals");

    assert_string_equal(run.out, "the last carried 42\n");
    assert_int_equal(run.status, 0);
}

/* cat ends only when the job has. */
TEST(killing_run_leaves_no_orphan)
{
    shell("mkdir tmp; mkfifo pipe; TMPDIR=$PWD/tmp $TOOL run -- $PROGRAMS/endings wait > pipe &\n"
          "{ read line; read line; kill -9 $!; cat; } < pipe");

    row(table_of("sites", "."), EARLY_CALLS);
}

TEST(a_childs_report_goes_to_the_runs_stderr_and_not_to_its_captor)
{
    struct outcome run = shell(
        "export PROFSHIM_OUTPUT=p.json; { LD_PRELOAD=$SHIM sh -c 'app=\"$PROGRAMS/endings exit\"\n"
        "echo \"[$(PROFSHIM_TYPO=1 $app 2>&1)]\"; $app 2>log; $app 2>/dev/null; true' > out; "
        "} 2>&1 | cat");

    assert_contains(shell("cat out").out, "[buffered output]\n");
    assert_string_equal(shell("cat log").out, "");
    assert_int_equal(occurrences(run.out, "profshim  endings"), 2);
    assert_int_equal(occurrences(run.out, "PROFSHIM_TYPO is not a setting"), 1);
    row(table_of("sites", "."), "api=before the end|calls=75");
}

TEST(a_child_without_descriptors_gets_a_profile_of_its_own)
{
    preload("sh -c '" HOST " no-descriptors; true'");

    row(table_of("sites", "."), "api=at the limit|calls=1");
    assert_int_equal(json_array_size(table_of("processes", ".")), 2);
}

TEST(the_report_never_goes_into_the_profile)
{
    static const char *const paths[] = {"./p.json", "p.rec", "link"};

    assert_int_equal(shell("$TOOL run -o p.json --report p.json -- touch ran").status, 2);
    assert_string_equal(files(), "");
    shell("ln -s p.json link");
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
        struct outcome run = preload("PROFSHIM_REPORT=%s $PROGRAMS/endings exit", paths[i]);
        assert_contains(run.err, "the profile needs that path; reporting to stderr");
        assert_contains(run.err, "before the end");
        row(table("sites"), EARLY_CALLS);
    }
}

TEST(a_report_is_emptied_through_a_link_but_a_shells_stream_is_not)
{
    shell("echo stale > target; ln -s target link; $TOOL run --report link -- true");
    assert_lacks(shell("cat target").out, "stale");
    assert_contains(shell("cat target").out, "profshim  true");

    assert_contains(shell("echo first; $TOOL run --report /dev/stdout -- true").out,
                    "first\n\nprofshim  true");
}

TEST(a_newline_in_the_programs_name_does_not_hide_its_functions)
{
    shell("cp $PROGRAMS/endings 'a\nb'; $TOOL run -o p.json -- './a\nb' exit");
    row(table("sites"), "api=before the end|function=empty_region");
}

TEST(a_program_may_forbid_the_cpus_clock)
{
    profile(HOST " no-cpu-clock");
    int64_t ns = number(row(table("sites"), "api=across|calls=1"), "total_ns");

    assert_in_range(ns, 50 * 1000 * 1000, number(row(table("processes"), ""), "wall_ns"));
    assert_in_range(ns, 0, (int64_t)120 * 1000 * 1000 * 1000);
}

TEST(under_valgrind_the_tools_answers_and_status_arrive)
{
    require(shell("command -v valgrind").status == 0, "valgrind");
    struct outcome run = preload("PROFSHIM_METRICS=faults-per-second valgrind -q --tool=none "
                                 "$PROGRAMS/endings exit");

    assert_lacks(run.err, "no report");
    assert_true(real(row(table_of("processes", "."), "exit=3"), "faults-per-second") > 0);
}

/* Many containers forbid namespaces, so a machine without them is not lacking anything. */
static bool may_mount(void)
{
    bool is_allowed = shell("mkdir small; unshare -Urm mount -t tmpfs none small").status == 0;

    if (!is_allowed) {
        print_message("left out, since mounting is not allowed here\n");
    }
    return is_allowed;
}

TEST(a_full_tmpdir_costs_no_report)
{
    if (may_mount()) {
        struct outcome run = shell(
            "unshare -Urm sh -c 'mount -t tmpfs -o size=8k none small; cat /dev/zero >small/x\n"
            "TMPDIR=$PWD/small $TOOL run -o p.json -- $PROGRAMS/endings kill'");
        assert_lacks(run.err, "did not load");
        row(table("processes"), "exit=137");
    }
}

TEST(without_proc_the_job_runs_and_hears_why_it_has_no_names)
{
    if (may_mount()) {
        struct outcome run = shell("mkdir kit; cp $SHIM $PLAIN_TOOL kit\n"
                                   "unshare -Urm sh -c 'mount -t tmpfs none /proc\n"
                                   "kit/profshim run -o p.json -- $PROGRAMS/endings exit'");
        assert_int_equal(run.status, 3);
        assert_contains(run.err, "/proc is not mounted");
        row(table("sites"), EARLY_CALLS);
    }
}

TEST(doctor_names_a_seccomp_filter)
{
    struct outcome run = shell(HOST " filtered $PLAIN_TOOL doctor");

    assert_contains(run.out, "seccomp filter");
    assert_lacks(run.out, "perf_event_paranoid=2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_program_finds_no_file_of_ours_in_its_folder),
        E2E_TEST(a_killed_run_is_fetched_by_a_report_on_its_folder),
        E2E_TEST(a_comparison_sees_a_killed_run_too),
        E2E_TEST(a_running_program_is_read_where_it_is),
        E2E_TEST(a_new_folder_does_not_inherit_the_killed_runs_of_an_old_one),
        E2E_TEST(a_killed_run_does_not_keep_its_name_from_the_next),
        E2E_TEST(a_batch_job_in_the_home_folder_keeps_its_recording_there),
        E2E_TEST(the_profile_follows_a_folder_that_is_renamed),
        E2E_TEST(the_profile_of_a_folder_that_is_removed_is_saved_elsewhere),
        E2E_TEST(a_full_stderr_holds_up_neither_the_job_nor_its_profile),
        E2E_TEST(sigterm_ends_a_job_during_its_report_which_then_comes_once),
        E2E_TEST(run_makes_the_report_that_the_library_could_not),
        E2E_TEST(run_passes_every_signal_on),
        E2E_TEST(killing_run_leaves_no_orphan),
        E2E_TEST(a_childs_report_goes_to_the_runs_stderr_and_not_to_its_captor),
        E2E_TEST(a_child_without_descriptors_gets_a_profile_of_its_own),
        E2E_TEST(the_report_never_goes_into_the_profile),
        E2E_TEST(a_report_is_emptied_through_a_link_but_a_shells_stream_is_not),
        E2E_TEST(a_newline_in_the_programs_name_does_not_hide_its_functions),
        E2E_TEST(a_program_may_forbid_the_cpus_clock),
        E2E_TEST(under_valgrind_the_tools_answers_and_status_arrive),
        E2E_TEST(a_full_tmpdir_costs_no_report),
        E2E_TEST(without_proc_the_job_runs_and_hears_why_it_has_no_names),
        E2E_TEST(doctor_names_a_seccomp_filter),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
