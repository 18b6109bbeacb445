/* The kernels of real runs in $SAMPLES. */
#include "tests/support/harness.h"
#include "tools/support/memory.h"

static const char *path_of(const char *sample)
{
    return text("%s/nsight/%s.sqlite", getenv("SAMPLES"), sample);
}

static void assert_costliest_group(const char *sample, const char *group, double share_pct)
{
    json_t *first = json_array_get(table_of("kernel-groups", path_of(sample)), 0);

    assert_string_equal(string(first, "group"), group);
    assert_float_equal(real(first, "share_pct"), share_pct, 0.5);
}

TEST(groups_name_what_costs_most)
{
    assert_costliest_group("cloverleaf-a100", "advec_mom_kernel", 34);
    assert_costliest_group("pytorch-training-2gpu", "flash_fwd_kernel", 49);
    row(table_of("kernel-groups", path_of("pytorch-training-2gpu")), "group=MulFunctor|kernels=3");
}

TEST(short_names_tell_real_kernels_apart)
{
    static const char *const samples[] = {"cloverleaf-a100", "pytorch-copies-2xh100"};

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        json_t *kernels = table_of("kernels", path_of(samples[i]));
        size_t position = 0;
        json_t *kernel = NULL;
        json_array_foreach(kernels, position, kernel)
        {
            assert_int_equal(
                count_rows(kernels, text("short_name=%s", string(kernel, "short_name"))),
                count_rows(kernels, text("kernel=%s", string(kernel, "kernel"))));
        }
    }
}

static void assert_one_thread_comes_first(json_t *findings)
{
    json_t *first = json_array_get(findings, 0);

    assert_string_equal(string(first, "rule"), "small-grid");
    assert_contains(string(first, "message"), "as one thread on 108 multiprocessors");
    assert_in_range(number(first, "saves_ns") / 1000000, 20000, 25611);
}

TEST(one_thread_is_the_first_finding)
{
    const char *path = path_of("one-thread-uvm-a100");

    assert_one_thread_comes_first(table_of("findings", path));
    require_cuda("kernel-shapes");
    shell("mkdir profiles");
    profile(
        "PROFSHIM_OUTPUT=profiles LD_LIBRARY_PATH=$STANDIN $STANDIN/replay --longest-wait 20 '%s'",
        path);
    assert_one_thread_comes_first(table_of("findings", "profiles"));
}

/* The two PyTorch exports do not describe their GPUs, so each is given an H100's limits. */
TEST(tuned_kernels_get_no_finding)
{
    static const char *const samples[] = {"cloverleaf-a100", "pytorch-copies-2xh100",
                                          "pytorch-training-2gpu"};

    require(shell("command -v sqlite3").status == 0, "sqlite3");
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        shell(
            "cat '%s' >run.sqlite; sqlite3 run.sqlite 'CREATE TABLE IF NOT EXISTS TARGET_INFO_GPU "
            "AS SELECT column1 id, 9 computeMajor, 0 computeMinor, 132 smCount, 64 maxWarpsPerSm, "
            "32 maxBlocksPerSm, 65536 maxRegistersPerSm, 233472 maxShmemPerSm "
            "FROM (VALUES (0), (1))'",
            path_of(samples[i]));
        assert_int_equal(count_rows(table_of("kernels", "run.sqlite"), "occupancy_limit="), 0);
        json_t *findings = table_of("findings", "run.sqlite");
        assert_int_equal(count_rows(findings, "rule=small-grid"), 0);
        assert_int_equal(count_rows(findings, "rule=low-occupancy"), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(groups_name_what_costs_most),
        E2E_TEST(short_names_tell_real_kernels_apart),
        E2E_TEST(one_thread_is_the_first_finding),
        E2E_TEST(tuned_kernels_get_no_finding),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
