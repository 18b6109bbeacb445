/* Whatever a program does with descriptors, its files stay its own, and it gets its report. */
#include "tests/support/unharmed.h"

#define HOST "$UNDER $PROGRAMS/descriptor-host"
#define WITH_ROOM "ulimit -Sn 2048; "

static void assert_all_calls_in(const char *inputs)
{
    json_t *sites = table_of("sites", inputs);

    row(sites, "api=before|calls=3000");
    row(sites, "api=after|calls=3000");
}

static void assert_whole_trace(void **state)
{
    if (has_every_feature(state)) {
        struct outcome trace = shell("$TOOL export --to perfetto p.json -o trace.out && "
                                     "grep -o '\"after\"' trace.out | wc -l");
        assert_lacks(trace.err, "ends early");
        assert_string_equal(trace.out, "3000\n");
    }
}

static void assert_faults_counted(void)
{
    assert_in_range(number(row(table("sites"), "api=pages"), "page-faults"), 400, 410);
}

TEST(closing_every_descriptor_loses_nothing)
{
    static const char *const ways[] = {"loop", "closefrom", "close_range", "listed"};

    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        struct outcome run = unharmed(state, text(WITH_ROOM HOST " close %s", ways[i]));
        assert_string_equal(run.out, "next descriptor 3\n");
        assert_all_calls_in("p.json");
        assert_faults_counted();
    }
}

TEST(files_on_our_former_numbers_are_left_alone)
{
    static const char *const ways[] = {"loop", "raw", "raw-dup"};

    require_counters(WITHOUT_PAPI);
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        struct outcome run = unharmed(state, text(WITH_ROOM HOST " reuse %s", ways[i]));
        assert_string_equal(run.out, "child: 1197 intact, position 0, size 65536\n"
                                     "parent: 1197 intact, position 0, size 65536\n");
        /* Page faults alone need no descriptor, and so outlast the loss. */
        assert_int_equal(is_null(row(table("sites"), "api=after"), "page-faults"),
                         strstr(run.err, "some events are n/a") != NULL);
        assert_all_calls_in("p.json");
        assert_whole_trace(state);
    }
}

TEST(a_vfork_childs_descriptors_are_not_its_parents)
{
    assert_lacks(unharmed(state, WITH_ROOM HOST " vfork").err, "could not open or keep");
    assert_all_calls_in("p.json");
    assert_faults_counted();
}

TEST(a_program_gets_all_of_its_soft_limit_and_then_a_report)
{
    assert_contains(unharmed(state, "ulimit -Sn 256; " HOST " exhaust").out, "the last is 255");
    assert_all_calls_in("p.json");
}

TEST(none_of_ours_survive_an_exec)
{
    assert_int_equal(unharmed(state, HOST " exec").status, 0);
    assert_all_calls_in(".");
}

TEST(chdir_moves_no_file_of_ours)
{
    unharmed(state, "$UNDER PROFSHIM_OUTPUT=../p.json PROFSHIM_REPORT=../p.txt "
                    "$PROGRAMS/descriptor-host chdir");
    assert_string_equal(files(),
                        has_every_feature(state) ? "p.json\np.trace\np.txt\n" : "p.json\np.txt\n");
    assert_contains(shell("cat p.txt").out, "profshim  descriptor-host");
    assert_all_calls_in("p.json");
    assert_whole_trace(state);
}

TEST(the_report_stays_out_of_a_reused_stderr)
{
    assert_contains(unharmed(state, "$UNDER $PROGRAMS/host reuse-stderr").err, "profshim  host");
    row(table("processes"), "exit=0");
}

TEST(closed_standard_numbers_stay_free)
{
    struct outcome run = unharmed(state, HOST " standard <&- >&- 2>&-; cat own");

    assert_string_equal(run.out, "descriptor 0\ndescriptor 1\ndescriptor 2\n");
    assert_all_calls_in("p.json");
}

TEST(a_pipe_ends_when_the_program_lets_go_of_it)
{
    struct outcome run = unharmed(state, HOST " detach 2>&1 | (grep ready; touch answer); cat log");

    assert_string_equal(run.out, "ready\nanswered 1\n");
    assert_all_calls_in("p.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(closing_every_descriptor_loses_nothing),
        E2E_TEST_BOTH_WAYS(files_on_our_former_numbers_are_left_alone),
        E2E_TEST_BOTH_WAYS(a_vfork_childs_descriptors_are_not_its_parents),
        E2E_TEST_BOTH_WAYS(a_program_gets_all_of_its_soft_limit_and_then_a_report),
        E2E_TEST_BOTH_WAYS(none_of_ours_survive_an_exec),
        E2E_TEST_BOTH_WAYS(chdir_moves_no_file_of_ours),
        E2E_TEST_BOTH_WAYS(the_report_stays_out_of_a_reused_stderr),
        E2E_TEST_BOTH_WAYS(closed_standard_numbers_stay_free),
        E2E_TEST_BOTH_WAYS(a_pipe_ends_when_the_program_lets_go_of_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
