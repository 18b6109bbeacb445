/* `profshim report` on many ranks' profiles, written here with known times. */
#include "tests/support/harness.h"

#include <limits.h>

/* rank FILE RANK REGION NS [FIELDS]: one region, one function's samples and one kernel. */
#define RANK_FUNCTION                                                                              \
    "rank() { printf %%s '{\"format\":\"profshim-profile\",\"version\":1,\"processes\":[{"         \
    "\"program\":\"model\",\"rank\":'$2',\"wall_ns\":'$4',\"cpu_ns\":'$4',\"finished\":true,"      \
    "\"exit\":0,\"sample_hz\":200,\"gpu_tracing\":\"complete\","                                   \
    "\"notes\":[{\"text\":\"about '$1'\"}],"                                                       \
    "\"frames\":[{\"function\":\"'$3'\",\"file\":\"model.c\",\"line\":5}],"                        \
    "\"paths\":[{\"frame\":0}],"                                                                   \
    "\"calls\":[{\"path\":0,\"kind\":\"region\",\"api\":\"'$3'\",\"calls\":1,\"errors\":0,"        \
    "\"unfinished\":0,\"bytes\":0,\"total_ns\":'$4',\"min_ns\":'$4',\"max_ns\":'$4',"              \
    "\"events\":[]}],"                                                                             \
    "\"samples\":[{\"path\":0,\"samples\":1,\"cpu_ns\":'$4',\"events\":[]}],"                      \
    "\"gpu_work\":[{\"call\":0,\"kind\":\"kernel\",\"kernel\":\"'$3'\",\"count\":1,"               \
    "\"untimed\":0,\"bytes\":0,\"gpu_ns\":'$4'}]'$5'}]}' >$1.json; }; "

static void assert_spread(const char *name, const char *key, const char *expected)
{
    json_t *found = row(table_of(name, "."), key);

    assert_string_equal(text("%s of %ld: %ld %ld %ld, rank %ld", string(found, "rank_time"),
                             number(found, "ranks"), number(found, "rank_min_ns"),
                             number(found, "rank_mean_ns"), number(found, "rank_max_ns"),
                             number(found, "slowest_rank")),
                        expected);
}

TEST(a_ranks_processes_add_up_and_others_stay_out)
{
    shell(RANK_FUNCTION "rank a 1 solve 400; rank b 0 solve 200; rank c 2 solve 600; "
                        "rank d 1 solve 600; rank e null solve 5000");

    assert_spread("sites", "api=solve", "total_ns of 3: 200 600 1000, rank 1");
    assert_spread("functions", "function=solve", "cpu_self_ns of 3: 200 600 1000, rank 1");
    assert_spread("kernels", "kernel=solve", "gpu_ns of 3: 200 600 1000, rank 1");
    assert_int_equal(number(row(table_of("sites", "."), "api=solve"), "total_ns"), 6800);
    assert_contains(shell("$TOOL report --table sites --format csv .").out,
                    ",rank_time,ranks,rank_min_ns,rank_mean_ns,rank_max_ns,slowest_rank\n");
    assert_lacks(shell("$TOOL report --table sites --format csv a.json d.json").out, "rank");
}

TEST(a_missing_row_is_zero_only_where_it_would_have_been_measured)
{
    shell(RANK_FUNCTION "rank a 0 solve 600; rank b 1 other 10; "
                        "rank c 2 other 10 ',\"sample_hz\":0,\"samples\":[]'; "
                        "rank d 3 other 10 ',\"finished\":false'");

    assert_spread("sites", "api=solve", "total_ns of 3: 0 200 600, rank 0");
    assert_spread("functions", "function=solve", "cpu_self_ns of 2: 0 300 600, rank 0");
    assert_spread("functions", "function=other", "cpu_self_ns of 3: 0 6 10, rank 1");
}

TEST(a_thousand_ranks_fit_one_screen)
{
    shell(RANK_FUNCTION "for r in $(seq 0 1000); do rank p$r $r solve 1000000; done; rm p5.json; "
                        "rank p737 737 solve 9000000 ',\"exit\":3'");
    const char *report = shell("$TOOL report . | tr -s ' '").out;

    assert_in_range(occurrences(report, "\n"), 1, 40);
    assert_contains(report, "profshim 1000 ranks");
    assert_contains(report, "Whole rank wall 1.00 ms 1.01 ms 9.00 ms 8.93 rank 737\n");
    assert_contains(report, "solve model.c:5 total 1.00 ms 1.01 ms 9.00 ms 8.93 rank 737\n");
    assert_contains(report, "Ranks without a profile: 5\n");
    assert_contains(report, "Ranks that failed or did not finish: 737\n");
}

/* Beyond the first megabytes, processes go to a temporary file, unless no file may grow. */
TEST(results_are_the_same_with_and_without_the_temporary_file)
{
    static const char *const commands[] = {
        "report",
        "report --format json",
        "report --format json --metrics 'twice=2*{page-faults}'",
        "export --to folded --weight api",
    };
    char fixtures[PATH_MAX];

    assert_non_null(realpath("tests/fixtures", fixtures));
    shell("mkdir in; for r in 0 1 2; do for f in format-1 format-1-memory; do "
          "sed \"s/\\\"pid\\\"/\\\"rank\\\":$r,&/\" %s/$f.json >in/$r$f.json; done; "
          "PMI_RANK=$r $TOOL run -o in -- $PROGRAMS/named-regions r$r; done; "
          "head -c 3000000 /dev/zero | tr '\\0' ' ' >>in/0format-1.json; echo '{' >in/2.json",
          fixtures);
    for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
        struct outcome spilled = shell("TMPDIR=. $TOOL %s in", commands[i]);
        assert_int_equal(spilled.status, 1);
        assert_contains(spilled.out, "migrate");
        assert_string_equal(shell("(ulimit -f 0; $TOOL %s in 2>/dev/null) | cat", commands[i]).out,
                            spilled.out);
    }
    assert_string_equal(files(), "in\n");
}

TEST(a_corrupt_profile_is_named_and_skipped)
{
    static const char *const damages[] = {
        "head -c 200 a.json",
        "true",
        "printf '\\377\\001\\033[2J'",
        "sed 's/\"path\":0/\"path\":9/' a.json",
    };

    for (size_t i = 0; i < sizeof damages / sizeof damages[0]; i++) {
        shell(RANK_FUNCTION "rank a 0 solve 100; rank c 2 solve 300; %s >b.json", damages[i]);
        struct outcome report = shell("$TOOL report --table sites --format csv .");
        struct outcome export = shell("$TOOL export --to folded .");
        assert_int_equal(report.status, 1);
        assert_contains(report.err, "b.json");
        assert_lacks(report.err, "\033");
        assert_contains(report.out, ",total_ns,2,100,200,300,2\n");
        assert_int_equal(export.status, 1);
        assert_contains(export.err, "b.json");
        assert_string_equal(export.out, "solve 400\n");
    }
    assert_contains(shell("$TOOL report .").out, "Note: ./b.json could not be read");
    assert_contains(shell("$TOOL report --format json .").out, "./b.json could not be read");
}

TEST(a_functions_name_is_plain_in_folded_stacks)
{
    shell(RANK_FUNCTION "rank a 0 'a;\\u001b[2J\\u009b\\u202eb' 100");

    assert_string_equal(shell("$TOOL export --to folded .").out, "a ?[2J??b 100\n");
}

#define AT(ns) " ',\"start_unix_ns\":" #ns "'; "

TEST(a_ranks_times_are_those_of_one_run)
{
    shell(RANK_FUNCTION
          "rank a 0 solve 100" AT(1000) "rank b 1 solve 300" AT(1000) "rank c 0 solve 200" AT(
              5000) "rank d 1 solve 400" AT(5000) "rank child 1 solve 100" AT(5100));
    const char *report = shell("$TOOL report . | tr -s ' '").out;

    assert_spread("sites", "api=solve", "total_ns of 2: 150 275 400, rank 1");
    assert_contains(report, "Whole rank wall 150 ns 250 ns 350 ns");
    assert_contains(report, "Whole rank CPU 150 ns 275 ns 400 ns");
    assert_contains(report, "The inputs hold 2 runs");

    /* Two programs in a row are no repeat. */
    shell("sed -i 's/\"model\"/\"post\"/' c.json d.json");
    assert_spread("sites", "api=solve", "total_ns of 2: 300 550 800, rank 1");
    assert_lacks(shell("$TOOL report .").out, "runs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_ranks_processes_add_up_and_others_stay_out),
        E2E_TEST(a_missing_row_is_zero_only_where_it_would_have_been_measured),
        E2E_TEST(a_thousand_ranks_fit_one_screen),
        E2E_TEST(results_are_the_same_with_and_without_the_temporary_file),
        E2E_TEST(a_corrupt_profile_is_named_and_skipped),
        E2E_TEST(a_functions_name_is_plain_in_folded_stacks),
        E2E_TEST(a_ranks_times_are_those_of_one_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
