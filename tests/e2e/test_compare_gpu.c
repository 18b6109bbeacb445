/* Unified memory against explicit copies: in results of format 1, and in nvprof's files. */
#include "tests/support/compared_runs.h"

#define SMALL_UVM "results/uvm/small/run-1/profiles/scale.json"
#define SMALL_EXPLICIT "results/explicit/small/run-1/profiles/scale.json"
#define NVPROF_START                                                                               \
    "==7== NVPROF is profiling process 7, command: ./app\n==7== Profiling result:\n"

static int set_up(void **state)
{
    char *fixture = realpath("tests/fixtures/results-1", NULL);
    int status = harness_set_up(state);

    status |= shell("cp -r %s results", fixture).status;
    free(fixture);
    return status;
}

#define GPU_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, harness_tear_down)

static void write_summary(const char *path, const char *kernel, int kernel_ms, const char *rest)
{
    write_foreign(path, text(NVPROF_START
                             "\"Type\",\"Time(%%)\",\"Time\",\"Calls\",\"Avg\",\"Min\",\"Max\","
                             "\"Name\"\n,%%,ms,,ms,ms,ms,\n"
                             "\"GPU activities\",50.0,%d.0,1,%d.0,%d.0,%d.0,\"%s\"\n%s",
                             kernel_ms, kernel_ms, kernel_ms, kernel_ms, kernel, rest));
}

TEST(results_of_format_1_open)
{
    json_t *rows = compared("benchmarks", "results", 1);

    assert_int_equal(count_rows(rows, "status=ok|runs=2"), 5);
    assert_int_equal(count_rows(rows, "benchmark=crashes|variant=uvm|status=failed"), 1);
    assert_int_equal(number(row(compared("means", "results", 1), "of=gpu_ratio"), "pairs"), 2);

    const char *screen = shell("$TOOL compare results").out;
    assert_contains(screen, "GPU: profshim stand-in GPU");
    assert_contains(screen, "crashes, uvm: failed: scale was killed by signal 11");
    assert_contains(screen, "Kernel+transfer");
    assert_fits_the_screen(screen);
    assert_fits_the_screen(shell("$TOOL compare results/explicit/small results/uvm/small").out);
    assert_contains(shell("$TOOL compare --table quantities results").out, "outside kernels");
}

TEST(migrations_inside_kernels_are_counted_once)
{
    json_t *rows = compared("benchmarks", "results", 1);
    json_t *uvm = row(rows, "benchmark=small|variant=uvm");
    json_t *copies = row(rows, "benchmark=small|variant=explicit");
    int64_t kernel_ns = column_sum(table_of("kernels", SMALL_UVM), "gpu_ns");
    json_t *transfers = table_of("transfers", SMALL_UVM);
    int64_t inward_ns = number(row(transfers, "direction=h2d"), "gpu_ns");
    int64_t outward_ns = number(row(transfers, "direction=d2h"), "gpu_ns");

    assert_int_equal(number(uvm, "kernel_ns"), kernel_ns);
    assert_int_equal(number(uvm, "transfer_ns"), inward_ns + outward_ns);
    assert_int_equal(number(uvm, "overlap_ns"), inward_ns);
    assert_int_equal(number(uvm, "gpu_ns"), kernel_ns + outward_ns);
    assert_int_equal(number(uvm, "migration_bytes"), (4 << 20) + (64 << 10));
    assert_int_equal(number(uvm, "gpu_faults"), 64);
    assert_true(is_null(uvm, "copy_bytes_per_s") && number(uvm, "migration_bytes_per_s") > 0);

    assert_int_equal(number(copies, "gpu_ns"),
                     number(copies, "kernel_ns") + number(copies, "copy_ns"));
    assert_int_equal(number(copies, "copy_bytes"), 8 << 20);
    assert_int_equal(number(copies, "migration_ns"), 0);
}

TEST(the_first_launch_is_apart_and_unmatched_calls_show)
{
    json_t *scale = row(compared("kernels", "results", 1), "benchmark=small|kernel=scale");

    assert_int_equal(number(scale, "first_ns") - number(scale, "base_first_ns"),
                     number(scale, "difference_ns"));
    assert_int_equal(number(scale, "later_mean_ns"), number(scale, "base_later_mean_ns"));
    assert_int_equal(number(scale, "block_threads"), 256);

    json_t *sites = compared("sites", SMALL_EXPLICIT " " SMALL_UVM, 0);
    assert_int_equal(number(row(sites, "api=cudaMemcpy"), "base_calls"), 2);
    assert_true(is_null(row(sites, "api=cudaMemcpy"), "calls"));
    assert_true(is_null(row(sites, "api=cudaMallocManaged"), "base_calls"));
    assert_true(is_null(row(sites, "api=cudaLaunchKernel"), "only_in"));
}

TEST(migrations_that_were_not_counted_are_not_zero)
{
    shell("sed -E 's/\"paging_seen\":true/\"paging_seen\":false/; "
          "s/\"(kernel_)?paging\":\\[/\"ignored\\1\":[/g' " SMALL_UVM " > blind.json");

    json_t *blind = row(compared("benchmarks", SMALL_EXPLICIT " blind.json", 0), "variant=blind");
    assert_true(number(blind, "kernel_ns") > 0);
    assert_true(is_null(blind, "transfer_ns") && is_null(blind, "gpu_ns"));
    assert_true(is_null(blind, "gpu_faults") && is_null(blind, "migration_pct"));
}

TEST(gpu_metrics_come_from_their_own_run_and_times_do_not)
{
    int64_t wall_ns = number(row(table_of("processes", SMALL_UVM), "exit=0"), "wall_ns");

    assert_true(real(row(compared("quantities", "results", 1), "quantity=ipc"), "value") > 0);
    json_t *scale = row(compared("kernels", "results", 1), "benchmark=small");
    assert_true(number(scale, "dram_read_bytes") > 0 && number(scale, "base_dram_read_bytes") > 0);

    shell("mkdir both; cp " SMALL_UVM " both/timed.json; "
          "cp results/uvm/small/gpu-metrics/profiles/scale.json both/metrics.json");
    json_t *both = row(compared("benchmarks", SMALL_UVM " both", 0), "variant=both|runs=1");
    assert_int_equal(number(both, "wall_ns"), wall_ns);
    assert_contains(shell("$TOOL compare both both/metrics.json").out,
                    "metrics: its only times are of runs that collected GPU metrics");
}

TEST(a_folder_of_nvprofs_results_compares_by_gpu_time)
{
    static const char copies[] = "\"GPU activities\",50.0,10.0,1,10.0,10.0,10.0,"
                                 "\"[CUDA memcpy HtoD]\"\n";
    static const char migrations[] =
        "\n==7== Unified Memory profiling result:\nDevice \"Titan (0)\"\n"
        "   Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name\n"
        "       2  1.0000MB  1.0000MB  1.0000MB  2.000000MB  20.00000ms  Host To Device\n";

    shell("mkdir -p old/monday old/tuesday");
    write_summary("old/monday/2D_conv_1_11_summary_non_UVM.csv", "f(float*)", 10, copies);
    write_summary("old/monday/2D_conv_1_12_summary_UVM.csv", "f(float const *)", 30, migrations);
    write_summary("old/monday/lone_13_summary_UVM", "g(int)", 30, "");
    write_foreign("old/tuesday/2D_conv_1_14_metric_UVM.csv",
                  NVPROF_START "==7== Metric result:\n\"Device\",\"Kernel\",\"Invocations\","
                               "\"Metric Name\",\"Metric Description\",\"Min\",\"Max\",\"Avg\"\n"
                               "\"Titan (0)\",\"f(float*)\",1,\"ipc\",\"IPC\",0.5,0.5,0.5\n");

    json_t *rows = compared("benchmarks", "old", 1);
    json_t *uvm = row(rows, "benchmark=2D_conv_1|variant=UVM|baseline=non_UVM|runs=1");
    assert_true(is_null(uvm, "wall_ns") && is_null(uvm, "first_ns"));
    assert_string_equal(string(uvm, "basis"), "gpu_ns");
    assert_int_equal(number(uvm, "transfer_ns"), 20 * MS);
    assert_about(real(uvm, "ratio"), 1.5);
    assert_int_equal(count_rows(rows, "benchmark=lone|variant=non_UVM|status=missing"), 1);
    assert_about(real(row(compared("kernels", "old", 1), "kernel=f"), "ipc"), 0.5);

    const char *screen = shell("$TOOL compare old").out;
    assert_contains(screen, "UVM against non_UVM, by kernel + transfer time");
    assert_contains(screen, "where a run has no wall time, the ratio is of GPU time");
    assert_contains(screen, "may be too low");
}

TEST(nvprofs_names_match_a_live_runs)
{
    write_summary("nvprof.csv", "void scale<int=4, bool=1>(float const *)", 1,
                  "\"API calls\",50.0,9.0,3,3.0,3.0,3.0,\"cudaLaunchKernel\"\n");
    shell("sed 's/scale(float\\*)/scale<4, true>(float const*)/g' " SMALL_UVM " > live.json");

    json_t *kernels = compared("kernels", "nvprof.csv live.json", 0);
    assert_int_equal(json_array_size(kernels), 1);
    assert_int_equal(number(row(kernels, "kernel=scale<4, true>"), "base_time_ns"), MS);
    json_t *launch = row(compared("sites", "nvprof.csv live.json", 0), "api=cudaLaunchKernel");
    assert_int_equal(number(launch, "base_calls"), number(launch, "calls"));
}

TEST(a_run_that_could_not_show_a_row_adds_no_zero)
{
    static const char calls[] = "\"API calls\",50.0,8.0,1,8.0,8.0,8.0,\"cudaFree\"\n";

    shell("mkdir old");
    write_summary("old/x_1_summary_non_UVM.csv", "f(int)", 10, calls);
    write_summary("old/x_2_summary_UVM.csv", "f(int)", 10, calls);
    write_summary("old/x_3_summary_UVM.csv", "f(int)", 10, "");

    assert_int_equal(number(row(compared("sites", "old", 0), "api=cudaFree"), "time_ns"), 8 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GPU_TEST(results_of_format_1_open),
        GPU_TEST(migrations_inside_kernels_are_counted_once),
        GPU_TEST(the_first_launch_is_apart_and_unmatched_calls_show),
        GPU_TEST(migrations_that_were_not_counted_are_not_zero),
        GPU_TEST(gpu_metrics_come_from_their_own_run_and_times_do_not),
        GPU_TEST(a_folder_of_nvprofs_results_compares_by_gpu_time),
        GPU_TEST(nvprofs_names_match_a_live_runs),
        GPU_TEST(a_run_that_could_not_show_a_row_adds_no_zero),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
