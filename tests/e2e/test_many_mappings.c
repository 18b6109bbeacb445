/* Long histories of mappings: they stay out of memory, and the sums outlast the history's limit. */
#include "tests/support/harness.h"

#define PROGRAM "$PROGRAMS/many-mappings"
#define SOURCE "many_mappings.c"
#define QUIET "PROFSHIM_EVENTS=none PROFSHIM_REPORT=none "

enum {
    /* Their records take 23 MiB. */
    MANY = 300000,
    MOST_GROWTH_KIB = 10 << 10,
};

static long peak_kib(const char *printed)
{
    long kib = strtol(printed, NULL, 10);

    assert_true(kib > 0);
    return kib;
}

static void assert_levels_off(const char *printed)
{
    long few = peak_kib(
        shell(QUIET "PROFSHIM_OUTPUT=few.json LD_PRELOAD=$SHIM " PROGRAM " repeat 10").out);

    assert_in_range(peak_kib(printed), 0, few + MOST_GROWTH_KIB);
}

static void assert_history_is_whole(void)
{
    assert_int_equal(column_sum(table("mapping-sites"), "count"), MANY);
    assert_int_equal(shell("grep -q '\"mapping_sums\":\\[\\]' p.json").status, 0);
}

TEST(a_long_history_stays_out_of_memory)
{
    assert_levels_off(profile(QUIET PROGRAM " %s %d", (char *)*state, MANY).out);
    assert_history_is_whole();
    assert_int_equal(count_rows(table("mapping-sites"), "name="), 0);
}

/* Once the tool opens the pipe it has been sent the recording, and the program is still there. */
TEST(even_without_a_file_and_while_it_is_sent_to_the_tool)
{
    struct outcome run =
        shell("mkfifo pipe; " QUIET "PROFSHIM_OUTPUT=pipe LD_PRELOAD=$SHIM " PROGRAM
              " repeat %d > /dev/null & "
              "{ sed -n 's/^VmHWM://p' /proc/$!/status; cat > p.json; } < pipe; wait",
              MANY);

    assert_levels_off(run.out);
    assert_history_is_whole();
}

/* Kept as cells or as a tree, these would take 100 MiB and more. A sanitized tool cannot be
 * limited. */
TEST(every_row_is_printed_in_little_memory)
{
    static const char *const formats[] = {"text", "csv", "json"};

    profile(QUIET PROGRAM " repeat 200000");
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        assert_string_equal(shell("(ulimit -v 100000; $PLAIN_TOOL report --table mappings "
                                  "--format %s p.json) | grep -c modelled",
                                  formats[i])
                                .out,
                            "200000\n");
    }
}

TEST(parts_of_arrays_keep_their_names)
{
    profile(QUIET PROGRAM " distinct 20000");
    row(table("mapping-sites"), "name=parts|count=10000|max_bytes=256");
    row(table("mapping-sites"), "name=neighbour|count=10000|max_bytes=8");

    shell("rm p.json");
    profile(QUIET PROGRAM " on-stack 40000");
    row(table("mapping-sites"), "name=first|count=20000");
    row(table("mapping-sites"), "name=second|count=20000");
}

TEST(past_the_limit_sites_and_findings_stay_exact)
{
    profile("PROFSHIM_MAX_MAPPINGS=%s " PROGRAM " repeat 1000", (char *)*state);

    row_at(table("mapping-sites"), SOURCE, "repeat",
           "name=same|count=1000|bytes=256000|max_bytes=256|h2d_bytes=256000|d2h_bytes=256000|"
           "left_bytes=0");
    assert_contains(string(row(table("findings"), "rule=remapped-in-loop"), "message"),
                    "copied 1,000 times: 500 KiB in all");
}

TEST(so_do_the_sums_of_ranges_that_never_repeat)
{
    struct outcome run = profile("PROFSHIM_MAX_MAPPINGS=5 " PROGRAM " distinct 30000");
    json_t *sites = table("mapping-sites");

    assert_int_equal(column_sum(sites, "count"), 30000);
    assert_int_equal(column_sum(sites, "h2d_bytes"), 7500 * (256 + 255) + 15000 * 8);
    assert_int_equal(json_array_size(table("findings")), 0);
    assert_lacks(run.err, "rows above");
}

TEST(and_those_of_a_killed_run)
{
    assert_int_equal(
        shell("PROFSHIM_MAX_MAPPINGS=5 $TOOL run -o p.json -- " PROGRAM " killed 100").status, 137);

    row_at(table("mapping-sites"), SOURCE, "repeat", "count=100|left_bytes=0");
    row_at(table("mapping-sites"), SOURCE, "left", "count=1|h2d_bytes=256|left_bytes=256");
}

TEST(what_is_left_at_exit_counts_once)
{
    profile("$PROGRAMS/mappings-O2 faulty");
    const char *whole = shell("$TOOL report --table mapping-sites p.json | sort; rm p.json").out;

    profile("PROFSHIM_MAX_MAPPINGS=0 $PROGRAMS/mappings-O2 faulty");
    assert_string_equal(shell("$TOOL report --table mapping-sites p.json | sort").out, whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(a_long_history_stays_out_of_memory, "distinct"),
        E2E_TEST_OF(a_long_history_stays_out_of_memory, "long-lived"),
        E2E_TEST(even_without_a_file_and_while_it_is_sent_to_the_tool),
        E2E_TEST(every_row_is_printed_in_little_memory),
        E2E_TEST(parts_of_arrays_keep_their_names),
        E2E_TEST_OF(past_the_limit_sites_and_findings_stay_exact, "0"),
        E2E_TEST_OF(past_the_limit_sites_and_findings_stay_exact, "7"),
        E2E_TEST(so_do_the_sums_of_ranges_that_never_repeat),
        E2E_TEST(and_those_of_a_killed_run),
        E2E_TEST(what_is_left_at_exit_counts_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
