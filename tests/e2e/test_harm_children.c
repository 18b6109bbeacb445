/* A child counts only its own calls, and leaves its parent's counters and pipes alone. */
#include "tests/support/unharmed.h"

#define PARENTS_CALLS "api=shared|calls=10"
#define CHILDS_CALLS "api=shared|calls=7"
#define CHILDRENS_PROFILES "p.*.json"

enum {
    PAGES_AFTERWARDS = 300,
    /* A sample's frame may touch a new page of the stack. */
    SPARE_PAGES = 10,
};

static void assert_measured_afterwards(const char *inputs)
{
    json_t *region = row(table_of("sites", inputs), "api=afterwards|calls=1");
    json_t *function = row(table_of("functions", inputs), "function=work_afterwards");

    assert_in_range(number(region, "page-faults"), PAGES_AFTERWARDS,
                    PAGES_AFTERWARDS + SPARE_PAGES);
    assert_true(number(function, "cpu_total_ns") > 0);
}

static void run_and_check_parent(void **state, const char *scenario)
{
    assert_int_equal(unharmed(state, text("$UNDER $PROGRAMS/children %s", scenario)).status, 0);
    assert_lacks(files(), ".rec");
    row(table("processes"), "exit=0");
    row(table("sites"), PARENTS_CALLS);
    assert_measured_afterwards("p.json");
}

TEST(each_kind_of_child_has_its_own_profile)
{
    static const char *const ways[] = {"fork",   "_Fork", "vfork",         "posix_spawn",
                                       "system", "popen", "fork-work-exec"};

    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        run_and_check_parent(state, ways[i]);
        row(table_of("sites", CHILDRENS_PROFILES), CHILDS_CALLS);
    }
}

TEST(a_busy_child_prints_only_to_the_stderr_of_the_run)
{
    static const char *const script =
        "echo \"[$($PROGRAMS/compute-O2 fill 2>&1)]\"; $PROGRAMS/compute-O2 fill 2>err; "
        "$PROGRAMS/compute-O2 fill; true";
    struct outcome run = unharmed(state, text("$UNDER sh -c '%s'", script));

    assert_int_equal(occurrences(run.err, "profshim  compute-O2"), 1);
    assert_string_equal(shell("ls " CHILDRENS_PROFILES " | wc -l").out, "3\n");
}

/* Its counters get the number on which its parent keeps the pipe. */
TEST(a_child_that_redirects_a_piped_stderr_is_still_measured)
{
    unharmed(state, "$UNDER $PROGRAMS/children redirects 2>&1 > out | cat >&2");
    assert_measured_afterwards(CHILDRENS_PROFILES);
}

TEST(a_child_of_a_bare_clone_is_not_measured)
{
    for (const char *const *way = (const char *[]){"clone", "system-call", NULL}; *way; way++) {
        run_and_check_parent(state, *way);
        assert_int_equal(occurrences(files(), ".json"), 1);
    }
}

TEST(a_vforked_child_that_calls_exit_leaves_the_report_to_its_parent)
{
    run_and_check_parent(state, "vfork-exit");
}

TEST(forks_find_other_threads_in_the_library)
{
    run_and_check_parent(state, "beside-threads");
    json_t *sites = table_of("sites", CHILDRENS_PROFILES);

    assert_int_equal(count_rows(table_of("processes", CHILDRENS_PROFILES), "exit=3"), 12);
    row(sites, "api=shared|calls=84");
    assert_int_equal(count_rows(sites, "kind=region"), 1);
}

TEST(a_child_may_return_from_the_signal_handler_that_forked_it)
{
    run_and_check_parent(state, "handler");
}

TEST(run_leaves_a_child_alone_whose_first_thread_has_ended)
{
    struct outcome run =
        shell("mkfifo go; { { $TOOL run -o p.json -- $PROGRAMS/children loses-first-thread < go; "
              "ls $XDG_STATE_HOME/profshim; } | cat 4> go; } 3>&1 | cat");

    assert_contains(run.out, ".rec\n");
    assert_lacks(run.err, "unfinished");
    row(table_of("processes", CHILDRENS_PROFILES), "exit=0");
}

/*
 * The daemon goes on only once its output's reader has seen the end, which a descriptor of ours
 * would prevent. It keeps descriptor 3, so the last cat waits for its report.
 */
TEST(a_daemon_lets_go_of_its_pipes_and_both_sides_are_reported)
{
    for (const char *const *way = (const char *[]){"daemon", "double-fork", NULL}; *way; way++) {
        struct outcome run = unharmed(
            state,
            text("mkfifo go; { $UNDER $PROGRAMS/children %s < go 2>&1 | cat 4> go > ../log; }"
                 " 3>&1 | cat; rm go; head -n 1 ../log",
                 *way));
        assert_string_equal(run.out, "before the child\n");
        assert_lacks(files(), ".rec");
        row(table("processes"), "exit=0");
        row(table("sites"), PARENTS_CALLS);
        row(table_of("processes", CHILDRENS_PROFILES), "exit=3");
        row(table_of("sites", CHILDRENS_PROFILES), CHILDS_CALLS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_BOTH_WAYS(each_kind_of_child_has_its_own_profile),
        E2E_TEST_OF(a_busy_child_prints_only_to_the_stderr_of_the_run, DEFAULT_SETTINGS),
        E2E_TEST_BOTH_WAYS(a_child_that_redirects_a_piped_stderr_is_still_measured),
        E2E_TEST_BOTH_WAYS(a_child_of_a_bare_clone_is_not_measured),
        E2E_TEST_BOTH_WAYS(a_vforked_child_that_calls_exit_leaves_the_report_to_its_parent),
        E2E_TEST_BOTH_WAYS(forks_find_other_threads_in_the_library),
        E2E_TEST_BOTH_WAYS(a_child_may_return_from_the_signal_handler_that_forked_it),
        E2E_TEST(run_leaves_a_child_alone_whose_first_thread_has_ended),
        E2E_TEST_BOTH_WAYS(a_daemon_lets_go_of_its_pipes_and_both_sides_are_reported),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
