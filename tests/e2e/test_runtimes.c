/* Runtimes that plug in, calls that nest, and PROFSHIM_RUNTIMES. */
#include "tests/support/harness.h"

#define ON_HOST "ACC_DEVICE_TYPE=host "

static struct outcome with_toy(const char *settings, const char *scenario)
{
    struct outcome run = shell("rm -f p.*; " ON_HOST "%s PROFSHIM_OUTPUT=p.json "
                               "LD_PRELOAD=$PROGRAMS/with-toy/libprofshim.so $PROGRAMS/toy %s",
                               settings, scenario);

    assert_int_equal(run.status, 0);
    return run;
}

static json_t *toy_site(const char *marker, const char *conditions)
{
    return row_at(table("sites"), "toy/toy.c", marker, conditions);
}

TEST(a_new_runtime_shows_in_every_table_and_export)
{
    struct outcome run = with_toy("PROFSHIM_TRACE=1", "calls");

    assert_contains(run.err, "toy_send");
    assert_contains(run.err, "the toy saw main end");
    assert_true(number(toy_site("send", "kind=toy|api=toy_send|calls=3|bytes=3000"), "total_ns") >
                3e6);
    row(table("functions"), "function=calls|api_calls=6");
    row(table("paths"), "path=main;run_scenario;calls|api=toy_run|calls=3");
    assert_int_equal(json_array_size(table("transfers")), 0);
    assert_contains(shell("$TOOL export --to folded --weight api p.json").out, "calls;toy_send ");
    assert_int_equal(occurrences(shell("$TOOL export --to perfetto p.json").out, "\"toy_run\""), 3);
    assert_contains(shell("$TOOL report --format html -o p.html p.json; cat p.html").out,
                    "toy_run");
    assert_contains(shell("$TOOL compare --table sites p.json p.json").out, "toy_send");
}

TEST(a_scope_holds_other_runtimes_calls_and_a_leaf_does_not)
{
    with_toy("", "calls");
    json_t *inner = toy_site("inner", "kind=openacc|api=acc_free|calls=3");
    int64_t outer_ns = number(toy_site("run", "calls=3"), "total_ns") +
                       number(toy_site("send", "calls=3"), "total_ns");

    /* toy_send makes six, but is a measured call itself only three times, outside toy_run. */
    row(table("sites"), "function=toy_send|kind=openacc|calls=3");
    assert_int_equal(count_rows(table("sites"), "kind=toy"), 2);
    assert_int_equal(number(row(table("functions"), "function=body"), "api_ns"),
                     number(inner, "total_ns"));
    /* Each instant counts once, but for rounding. */
    assert_in_range(column_sum(table("functions"), "api_ns"), outer_ns - 3, outer_ns + 3);
}

TEST(a_jump_out_of_a_scope_ends_it)
{
    with_toy("", "jumps");
    row(table("sites"), "function=jumps|api=toy_run|calls=1");
    toy_site("run", "calls=3");
}

TEST(a_construct_on_the_host_holds_cuda_calls)
{
    static const char *const ways[] = {ON_HOST "$PROGRAMS/nested-cuda",
                                       "$PROGRAMS/nested-cuda if-false"};

    require_cuda("nested-cuda");
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        profile("LD_LIBRARY_PATH=$STANDIN %s", ways[i]);
        row_at(table("sites"), "nested_cuda.c", "allocate", "api=cudaMalloc|calls=5|bytes=20480");
        row_at(table("sites"), "nested_cuda.c", "construct", "kind=openacc|calls=1");
        assert_int_equal(count_rows(table("sites"), "kind=cuda"), 2);
    }
}

TEST(a_runtime_can_be_left_out)
{
    struct outcome run = with_toy("PROFSHIM_RUNTIMES=-toy", "calls");

    assert_contains(run.err, "not followed, as PROFSHIM_RUNTIMES says: toy\n");
    assert_lacks(run.err, "the toy saw");
    assert_int_equal(count_rows(table("sites"), "kind=toy"), 0);
    row(table("sites"), "function=toy_send|api=acc_free|calls=6");

    with_toy("PROFSHIM_RUNTIMES=toy PROFSHIM_WRAP=usleep", "calls");
    toy_site("send", "calls=3");
    assert_int_equal(count_rows(table("sites"), "kind=openacc"), 0);
    assert_int_equal(count_rows(table("sites"), "kind=wrap"), 0);
}

TEST(one_that_is_left_out_is_not_offered_anything)
{
    const char *offered = profile("env").out;
    const char *none = profile("PROFSHIM_RUNTIMES=none env").out;

    assert_contains(offered, "ACC_PROFLIB=");
    assert_contains(offered, "NVTX_INJECTION64_PATH=");
    assert_lacks(none, "ACC_PROFLIB=");
    assert_lacks(none, "_INJECTION64_PATH=");
}

TEST(cuda_can_be_left_out_of_a_child)
{
    require_cuda("nested-cuda");
    profile(ON_HOST "LD_LIBRARY_PATH=$STANDIN env PROFSHIM_RUNTIMES=-cuda $PROGRAMS/nested-cuda");
    assert_int_equal(count_rows(table("sites"), "kind=cuda"), 0);
    assert_true(is_null(row(table("processes"), ""), "gpu_ns"));
    row(table("sites"), "kind=openacc");
}

TEST(an_unknown_runtime_changes_nothing)
{
    assert_contains(with_toy("PROFSHIM_RUNTIMES=-toy,cdua", "calls").err, "cdua is none of ");
    toy_site("send", "calls=3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(a_new_runtime_shows_in_every_table_and_export),
        E2E_TEST(a_scope_holds_other_runtimes_calls_and_a_leaf_does_not),
        E2E_TEST(a_jump_out_of_a_scope_ends_it),
        E2E_TEST(a_construct_on_the_host_holds_cuda_calls),
        E2E_TEST(a_runtime_can_be_left_out),
        E2E_TEST(one_that_is_left_out_is_not_offered_anything),
        E2E_TEST(cuda_can_be_left_out_of_a_child),
        E2E_TEST(an_unknown_runtime_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
