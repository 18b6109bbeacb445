/* Why a kernel is slow: its grid, its occupancy and its bound; and where a graph's kernels count.
 */
#include "tests/support/harness.h"
#include "tools/support/memory.h"

#include <limits.h>

#define SOURCE "kernel_shapes.cu"
#define KERNEL_TABLE "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET "

enum {
    MS = 1000 * 1000
};

static int count_kernel_findings(json_t *findings)
{
    return count_rows(findings, "rule=small-grid") + count_rows(findings, "rule=low-occupancy");
}

static void assert_no_finding(const char *settings, const char *scenario)
{
    shell("rm -f p.json");
    on_standin(settings, "kernel-shapes", scenario);
    assert_int_equal(count_kernel_findings(table("findings")), 0);
}

/* The GPU starts when the host waits, so that a busy machine takes nothing off the saving. */
static json_t *trip(const char *scenario, const char *marker, const char *rule)
{
    on_standin("STANDIN_QUIRKS=late-start", "kernel-shapes", scenario);
    assert_int_equal(count_kernel_findings(table("findings")), 1);
    return row_at(table("findings"), SOURCE, marker, text("rule=%s", rule));
}

TEST(one_block_leaves_three_of_four_multiprocessors_idle)
{
    json_t *finding = trip("small-grid", "small-grid", "small-grid");

    assert_contains(string(finding, "message"),
                    "work ran for 40.0 ms as one block of 256 threads on 4 multiprocessors.");
    assert_in_range(number(finding, "saves_ns"), 29 * MS, 30 * MS);
    json_t *kernel = row(table("kernels"), "multiprocessors=4|occupancy_limit=warps|bound=");
    assert_true(real(kernel, "occupancy_pct") == 100);
    assert_float_equal(real(kernel, "waves"), 1.0 / 32, 0.01);
    assert_no_finding("MENDED=1", "small-grid");
}

TEST(shared_memory_leaves_room_for_few_warps)
{
    json_t *finding = trip("low-occupancy", "low-occupancy", "low-occupancy");

    assert_contains(string(finding, "message"), "64 threads has 40.0 KiB of shared memory");
    assert_in_range(number(finding, "saves_ns"), 19 * MS, 20 * MS);
    json_t *kernel = row(table("kernels"), "shared_bytes=40960|occupancy_limit=shared-memory");
    assert_float_equal(real(kernel, "occupancy_pct"), 12.5, 0.01);
    assert_no_finding("MENDED=1", "low-occupancy");
}

TEST(tiny_blocks_waste_their_warps)
{
    assert_contains(string(trip("tiny-blocks", "tiny-blocks", "low-occupancy"), "message"),
                    "in blocks of 2 threads, where a warp has 32. Launch blocks of 128");
}

TEST(the_launches_that_took_the_time_are_judged)
{
    trip("changing-grid", "launch", "small-grid");
    row(table("kernels"), "calls=5|blocks=64|typical_blocks=1");
    assert_no_finding("MENDED=1", "changing-grid");
    row(table("kernels"), "calls=5|blocks=1|typical_blocks=64");
}

TEST(streams_may_fill_the_gpu_together)
{
    assert_no_finding("STANDIN_QUIRKS=late-start", "filled-by-streams");
}

TEST(a_kernel_that_nobody_waits_for_costs_no_wall_time)
{
    on_standin("", "kernel-shapes", "host-is-slower");
    json_t *findings = table("findings");

    /* It would be 150 ms if the host waited. */
    assert_true(count_kernel_findings(findings) == 0 ||
                number(row(findings, "rule=small-grid"), "saves_ns") < 75 * MS);
}

TEST(metrics_tell_memory_from_arithmetic)
{
    struct outcome run =
        on_standin("PROFSHIM_GPU_METRICS=default,flop_count_sp", "kernel-shapes", "bounds");
    json_t *kernels = table("kernels");
    json_t *memory = row_at(kernels, SOURCE, "memory", "bound=memory");

    assert_float_equal(real(memory, "memory_pct"), 75, 0.01);
    assert_float_equal(real(memory, "arithmetic_pct"), 25, 0.01);
    assert_float_equal(
        real(row_at(kernels, SOURCE, "arithmetic", "bound=arithmetic"), "memory_pct"), 25, 0.01);
    assert_true(is_null(row_at(kernels, SOURCE, "neither", ""), "bound"));
    assert_contains(run.err, "memory 75%");
    /* Their grids are small, but a larger one could gain little. */
    assert_int_equal(count_kernel_findings(table("findings")), 0);
}

TEST(a_graphs_kernels_count_where_they_were_captured)
{
    on_standin(*state, "kernel-shapes", "graph");
    json_t *kernels = table("kernels");
    int first = line_of(SOURCE, "captured-first");
    int second = line_of(SOURCE, "captured-second");

    row_at(kernels, SOURCE, "graph-launch", text("captured_line=%d|calls=5|gpu_ns=10000", first));
    json_t *kernel = row_at(kernels, SOURCE, "graph-launch",
                            text("captured_line=%d|calls=5|gpu_ns=15000|first_ns=3000", second));
    assert_contains(string(kernel, "captured_file"), "/" SOURCE);
    assert_true(is_null(kernel, "bound"));
    row_at(kernels, SOURCE, "direct", "captured_line=|calls=1");
    row(table("kernel-groups"), text("group=brief|calls=11|sites=3|line=%d", second));
    row_at(table("sites"), SOURCE, "graph-launch", "gpu_ns=25000");
    row_at(table("lines"), SOURCE, "captured-first", "gpu_ns=10000");
    row_at(table("lines"), SOURCE, "captured-second", "gpu_ns=15000");
    row_at(table("lines"), SOURCE, "graph-launch", "gpu_ns=0");
}

/* Returns the findings. */
static json_t *import_with(const char *change)
{
    char fixture[PATH_MAX];

    require(shell("command -v sqlite3").status == 0, "sqlite3");
    assert_non_null(realpath("tests/fixtures/nvidia/kernels.sql", fixture));
    assert_int_equal(
        shell("rm -f k.sqlite; sqlite3 -bail k.sqlite '.read %s' \"%s\"", fixture, change).status,
        0);
    return table_of("findings", "k.sqlite");
}

TEST(an_imported_kernel_is_judged_by_the_files_gpu)
{
    json_t *finding = row(import_with(""), "rule=low-occupancy|saves_ns=3995000");

    assert_contains(string(finding, "message"), "occupancy, since each thread has 200 registers");
    row(table_of("kernels", "k.sqlite"), "multiprocessors=108|occupancy_limit=registers|bound=");
    assert_contains(
        string(row(import_with(KERNEL_TABLE "gridX = 1, gridY = 1, blockX = 1"), "rule=small-grid"),
               "message"),
        "force ran for 8.00 ms as one thread on 108 multiprocessors");
    import_with(KERNEL_TABLE "end = start + 3000");
    row(table_of("kernels", "k.sqlite"), "bound=launch");
}

TEST(harmless_low_occupancy_is_no_finding)
{
    static const char *const changes[] = {
        KERNEL_TABLE "registersPerThread = 64",
        KERNEL_TABLE "dynamicSharedMemory = 32768",
        KERNEL_TABLE "gridY = 2",
        KERNEL_TABLE "end = start + 15000",
        "UPDATE StringIds SET value = 'ampere_sgemm_128x64_nn' WHERE id = 3",
        KERNEL_TABLE "gridX = 1; UPDATE StringIds SET value = 'ncclDevKernel_Send' WHERE id = 3",
    };

    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        assert_int_equal(count_kernel_findings(import_with(changes[i])), 0);
    }
}

TEST(without_a_believable_gpu_occupancy_is_unknown)
{
    static const char *const changes[] = {
        "DROP TABLE TARGET_INFO_GPU",
        "UPDATE TARGET_INFO_GPU SET smCount = 0, maxWarpsPerSm = 0",
        "UPDATE TARGET_INFO_GPU SET maxRegistersPerSm = 9e18, smCount = 'many'",
        KERNEL_TABLE "registersPerThread = 1 << 62, staticSharedMemory = 1 << 62, blockX = 1 << 62",
    };

    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        assert_int_equal(count_kernel_findings(import_with(changes[i])), 0);
        assert_true(
            is_null(row(table_of("kernels", "k.sqlite"), "occupancy_limit="), "occupancy_pct"));
    }
}

TEST(directives_show_what_they_really_copied)
{
    require_program("scalars-offload", "gcc-offload-nvptx and the CUDA 13 toolkit");
    struct outcome run = on_standin("", "scalars-offload", "");
    json_t *finding = row_at(table("findings"), "scalars.cpp", "along-x", "rule=tiny-copies");

    assert_contains(string(finding, "message"), "120 copies of 20 B on average");
    assert_true(number(finding, "saves_ns") > 0);
    /* The reduction's result has to be copied each time. */
    assert_int_equal(count_rows(table("findings"), "rule=tiny-copies"), 2);
    row(table("kernels"),
        "kernel=relax_the_field_along_z()$_omp_fn$0|group=relax_the_field_along_z");
    row_at(table("sites"), "scalars.cpp", "along-x", "bytes=3933120");
    assert_lacks(run.err, "3.75 MiB");
    assert_contains(run.err, "2.34 KiB");
    assert_contains(run.err, text("_z  scalars.cpp:%d  GOACC", line_of("scalars.cpp", "along-z")));

    shell("rm p.json");
    on_standin("MENDED=1", "scalars-offload", "");
    assert_int_equal(count_rows(table("findings"), "rule=tiny-copies"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(one_block_leaves_three_of_four_multiprocessors_idle),
        E2E_TEST(shared_memory_leaves_room_for_few_warps),
        E2E_TEST(tiny_blocks_waste_their_warps),
        E2E_TEST(the_launches_that_took_the_time_are_judged),
        E2E_TEST(streams_may_fill_the_gpu_together),
        E2E_TEST(a_kernel_that_nobody_waits_for_costs_no_wall_time),
        E2E_TEST(metrics_tell_memory_from_arithmetic),
        E2E_TEST_OF(a_graphs_kernels_count_where_they_were_captured, ""),
        E2E_TEST_OF(a_graphs_kernels_count_where_they_were_captured,
                    "STANDIN_QUIRKS=driver-ids,reorder"),
        E2E_TEST(an_imported_kernel_is_judged_by_the_files_gpu),
        E2E_TEST(harmless_low_occupancy_is_no_finding),
        E2E_TEST(without_a_believable_gpu_occupancy_is_unknown),
        E2E_TEST(directives_show_what_they_really_copied),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
