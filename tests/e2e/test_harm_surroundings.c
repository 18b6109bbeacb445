/* With little room, few rights or parts missing, the program runs, and hears what was lost. */
#include "tests/support/unharmed.h"

#define WORK "$KIT/confined-host work"
#define THREAD "$KIT/confined-host thread"
#define FULL_DISK "s|LD_PRELOAD=[^ ]*|&:$KIT/full-disk.so|"
#define AS_USER "$([ $(id -u) = 0 ] && echo setpriv --reuid=65534 --regid=65534 --clear-groups) "

/*
 * Runs a command from copies in $KIT that any user can reach. Their tool is not sanitized, which
 * no limit would allow. `edit` is a script for sed, to change $UNDER with.
 */
static struct outcome confined(void **state, const char *edit, const char *command)
{
    shell("[ -d kit ] || { mkdir kit; cp $SHIM $PLAIN_TOOL $PROGRAMS/confined-host "
          "$PROGRAMS/fake-pmu.so $PROGRAMS/full-disk.so kit; chmod -R a+rX ..; chmod 777 .; }");
    struct outcome run = unharmed(
        state,
        text("chmod 777 .; KIT=${PWD%%/*}/kit; UNDER=$(echo $UNDER | sed \"s|$PROGRAMS|$KIT|; "
             "s|$SHIM|$KIT/libprofshim.so|; %s\")\n%s",
             edit, command));

    assert_int_equal(run.status, 0);
    assert_contains(run.out, "wrote ");
    return run;
}

static void assert_all_calls_in(const char *input)
{
    row(table_of("sites", input), "api=work|calls=2000");
}

static void assert_all_calls_printed(const char *report)
{
    assert_contains(report, "profshim  confined-host");
    assert_contains(report, " 2,000 ");
}

static int64_t size_of(const char *file)
{
    return strtol(shell("wc -c < %s", file).out, NULL, 10);
}

TEST(a_disk_that_is_full_from_the_start)
{
    struct outcome run = confined(state, FULL_DISK, "$UNDER FULL_DISK_BYTES=0 " WORK);

    assert_int_equal(occurrences(run.err, "no space left; a killed run would leave no report"), 1);
    assert_lacks(files(), ".rec");
    assert_all_calls_in("p.json");
}

TEST(a_disk_that_fills_up_meanwhile)
{
    struct outcome run = confined(state, FULL_DISK, "$UNDER FULL_DISK_BYTES=100000 " WORK);

    assert_all_calls_in("p.json");
    if (has_every_feature(state)) {
        assert_contains(run.err, "the trace ends early: no space left");
        assert_int_equal(shell("$TOOL export --to perfetto p.json -o trace.out").status, 0);
    }
}

TEST(our_files_leave_half_of_the_disk)
{
    confined(state, FULL_DISK,
             "rm -f $KIT/profshim; $UNDER FULL_DISK_BYTES=200000 FULL_DISK_SHOWS=1 " WORK);

    assert_in_range(size_of("p.rec"), 1, 100000);
    if (has_every_feature(state)) {
        assert_in_range(size_of("p.trace"), 1, 100000);
    }
}

TEST(a_disk_that_is_full_for_the_profile_and_the_report)
{
    struct outcome run =
        confined(state, "", "$UNDER PROFSHIM_OUTPUT=/dev/full PROFSHIM_REPORT=/dev/full " WORK);

    assert_contains(run.err, "cannot save /dev/full: No space left");
    assert_all_calls_printed(run.err);
}

TEST(a_read_only_folder)
{
    struct outcome run = confined(
        state, "",
        "chmod 555 .; " AS_USER "$UNDER PROFSHIM_OUTPUT=p.json XDG_STATE_HOME=$KIT/../state " WORK);

    assert_contains(run.err, "permission denied; check PROFSHIM_OUTPUT");
    assert_all_calls_in("state/profshim");
    assert_all_calls_printed(run.err);
}

TEST(a_limit_on_file_size_raises_no_signal)
{
    static const char *const commands[] = {
        "prlimit --fsize=7 $UNDER " THREAD,
        "prlimit --fsize=70000 $UNDER " THREAD,
        "$UNDER $KIT/confined-host file-size",
    };

    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        confined(state, "",
                 text("(%s; echo status $?) 2>&1 | tee ../log | grep -E '^(wrote|status)'",
                      commands[i]));
        const char *log = shell("cat log").out;
        assert_contains(log, "status 0");
        assert_contains(log, "File too large");
        assert_all_calls_printed(log);
    }
}

TEST(a_limit_on_descriptors)
{
    assert_contains(confined(state, "", "prlimit --nofile=4 $UNDER " THREAD).err,
                    "too many open files");
    for (int limit = 8; limit <= 32; limit *= 2) {
        confined(state, "", text("prlimit --nofile=%d $UNDER " THREAD, limit));
        assert_all_calls_in("p.json");
    }
}

TEST(a_limit_on_address_space)
{
    confined(state, "", "ulimit -s 8192; ulimit -v 64000; $UNDER " THREAD);
    assert_all_calls_in("p.json");
    assert_contains(
        confined(state, "", "ulimit -v 200000; $UNDER $KIT/confined-host address-space").err,
        "calls are not counted");
    row(table("sites"), "api=first|calls=1");
}

TEST(a_limit_on_processes)
{
    struct outcome run = confined(state, "", AS_USER "prlimit --nproc=1 $UNDER " WORK);

    assert_contains(run.err, "no report: the profshim tool did not finish; run `profshim report");
    assert_all_calls_in("p.rec");
}

TEST(a_limit_on_timers)
{
    assert_contains(confined(state, "", "prlimit --sigpending=0 $UNDER " THREAD).err,
                    "no timer could be made; raise `ulimit -i`");
    assert_all_calls_in("p.json");
}

TEST(counters_are_forbidden)
{
    struct outcome run = confined(state, "s|\\(libprofshim.so\\)[^ ]*|\\1:$KIT/fake-pmu.so|",
                                  "$UNDER FAKE_PMU=forbidden " THREAD);

    assert_contains(run.err, "perf_event_paranoid");
    assert_true(is_null(row(table("sites"), "api=work|calls=2000"), "cycles"));
}

TEST(a_user_other_than_root)
{
    confined(state, "", AS_USER "$UNDER " THREAD);
    assert_all_calls_in("p.json");
    row(table("functions"), "function=work");
    assert_string_not_equal(shell("stat -c %%u p.json").out, "0\n");
}

TEST(a_program_that_gives_up_root)
{
    assert_all_calls_printed(confined(state, "", "$UNDER $KIT/confined-host setuid").err);
    assert_all_calls_in("p.json");
}

TEST(the_tool_is_missing)
{
    assert_contains(confined(state, "", "rm -f $KIT/profshim; $UNDER " THREAD).err,
                    "no report: no profshim tool beside the library; run `profshim report");
    assert_all_calls_in("p.rec");
}

TEST(libunwind_is_missing)
{
    struct outcome run = confined(
        state, "", "touch $KIT/libunwind-$(uname -m).so.8; LD_LIBRARY_PATH=$KIT $UNDER " THREAD);

    assert_int_equal(occurrences(run.err, "profshim: call sites are unknown"), 1);
    assert_all_calls_in("p.json");
}

TEST(our_variables_leave_the_environment_laid_out_as_usual)
{
    struct outcome run = unharmed(state, "$UNDER $PROGRAMS/environment-host");

    assert_int_equal(run.status, 0);
    row(table("sites"), "api=titled|calls=1");
    assert_int_equal(occurrences(run.err, "\nprofshim  environment-host  pid "), 2);

    /* A descendant's variables are replaced rather than added. */
    assert_int_equal(unharmed(state, "$UNDER timeout 600 $PROGRAMS/environment-host").status, 0);
    row(table_of("sites", "p.*.json"), "api=titled|calls=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(a_disk_that_is_full_from_the_start),
        E2E_TEST_BOTH_WAYS(a_disk_that_fills_up_meanwhile),
        E2E_TEST_BOTH_WAYS(our_files_leave_half_of_the_disk),
        E2E_TEST_BOTH_WAYS(a_disk_that_is_full_for_the_profile_and_the_report),
        E2E_TEST_BOTH_WAYS(a_read_only_folder),
        E2E_TEST_BOTH_WAYS(a_limit_on_file_size_raises_no_signal),
        E2E_TEST_BOTH_WAYS(a_limit_on_descriptors),
        E2E_TEST_BOTH_WAYS(a_limit_on_address_space),
        E2E_TEST_BOTH_WAYS(a_limit_on_processes),
        E2E_TEST_BOTH_WAYS(a_limit_on_timers),
        E2E_TEST_BOTH_WAYS(counters_are_forbidden),
        E2E_TEST_BOTH_WAYS(a_user_other_than_root),
        E2E_TEST_BOTH_WAYS(a_program_that_gives_up_root),
        E2E_TEST_BOTH_WAYS(the_tool_is_missing),
        E2E_TEST_BOTH_WAYS(libunwind_is_missing),
        E2E_TEST_BOTH_WAYS(our_variables_leave_the_environment_laid_out_as_usual),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
