/*
 * PROFSHIM_GPU_METRICS on the stand-in, whose values are made up by rule: occupancy is threads over
 * 8192, and a kernel takes 1000 ns and 1 ns a thread. Each thread of saxpy reads 8 bytes.
 */
#include "tests/support/harness.h"

#define SAXPY "kernel=saxpy()"
#define NINE_INPUTS "default,flop_count_sp"

static struct outcome measure_in(const char *program, const char *settings, const char *metrics,
                                 const char *scenario)
{
    require_cuda(program);
    struct outcome run =
        profile_like_bare("LD_LIBRARY_PATH=$STANDIN %s PROFSHIM_GPU_METRICS='%s' $PROGRAMS/%s %s",
                          settings, metrics, program, scenario);

    assert_int_equal(run.status, 0);
    return run;
}

static struct outcome measure(const char *settings, const char *metrics, const char *scenario)
{
    return measure_in("gpu-metrics", settings, metrics, scenario);
}

static json_t *at(const char *marker, const char *conditions)
{
    return row_at(table("kernels"), "gpu_metrics.cu", marker, conditions);
}

static void assert_metric(json_t *kernel, const char *name, double expected)
{
    double error = real(kernel, name) / expected - 1;

    if (error > 1e-5 || error < -1e-5) {
        stop_test("%s is %.9g, not %.9g", name, real(kernel, name), expected);
    }
}

/* The report wraps its notes. */
static const char *unwrapped(const char *report)
{
    char *line = (char *)text("%s", report);
    size_t length = 0;

    for (const char *next = report; *next; next++) {
        if (!strchr(" \n", *next)) {
            line[length++] = *next;
        } else if (length > 0 && line[length - 1] != ' ') {
            line[length++] = ' ';
        }
    }
    line[length] = '\0';
    return line;
}

static void assert_says(struct outcome run, const char *words)
{
    assert_contains(unwrapped(run.err), words);
}

TEST(each_launch_site_has_its_own_values)
{
    struct outcome run =
        measure_in(*state, "", "flop_count_sp,achieved_occupancy,dram__bytes_read.sum", "basic");
    json_t *repeated = at("launch", SAXPY "|calls=3|gpu_ns=15288");
    json_t *single = at("elsewhere", SAXPY "|calls=1");

    assert_metric(repeated, "flop_count_sp", 3 * 2 * 4096);
    assert_metric(repeated, "achieved_occupancy", 0.5);
    assert_metric(repeated, "dram__bytes_read.sum", 3 * 8 * 4096);
    assert_metric(single, "flop_count_sp", 2 * 1024);
    assert_metric(single, "achieved_occupancy", 0.125);
    assert_metric(single, "dram__bytes_read.sum", 8 * 1024);
    assert_says(run, "flop_count_sp");
}

TEST(the_default_set_needs_no_replay)
{
    struct outcome run = measure("", "default", "basic");
    json_t *kernel = at("launch", SAXPY);

    assert_metric(kernel, "achieved_occupancy", 0.5);
    assert_metric(kernel, "ipc", 0.5);
    assert_metric(kernel, "sm_efficiency", 50);
    assert_metric(kernel, "dram_read_bytes", 3 * 8 * 4096);
    assert_metric(kernel, "dram_write_bytes", 3 * 4 * 4096);
    assert_says(run, "kernels were serialised");
    assert_lacks(run.err, "replayed");
}

TEST(replay_is_said_to_distort_times_and_faults)
{
    struct outcome run = measure("", NINE_INPUTS, "basic");

    assert_says(run, "replayed in 2 passes");
    assert_says(run, "distorts times and page faults");
    assert_metric(at("launch", SAXPY "|calls=3"), "flop_count_sp", 3 * 2 * 4096);
}

TEST(without_the_setting_nothing_is_collected)
{
    struct outcome run = measure("STANDIN_QUIRKS=no-counters", *state, "basic");

    assert_lacks(run.err, "GPU metric");
    assert_null(json_object_get(at("launch", SAXPY "|calls=3"), "ipc"));
}

TEST(rates_are_weighted_by_duration)
{
    measure("", "achieved_occupancy,dram_read_throughput", "two-sizes");
    json_t *kernel = at("launch", SAXPY "|calls=2");

    assert_metric(kernel, "achieved_occupancy", (0.125 * 2024 + 1.0 * 9192) / (2024 + 9192));
    assert_metric(kernel, "dram_read_throughput", 8 * (1024 + 8192) * 1e9 / (2024 + 9192));
}

TEST(kernels_from_one_site_are_kept_apart)
{
    measure("", "dram_read_bytes", "two-kernels");
    assert_metric(at("either", SAXPY "|calls=2"), "dram_read_bytes", 2 * 8 * 128);
    assert_metric(at("either", "kernel=idle()|calls=1"), "dram_read_bytes", 128);
}

TEST(a_cooperative_launch_is_measured)
{
    measure("", "dram_read_bytes", "cooperative");
    assert_metric(at("cooperative", SAXPY), "dram_read_bytes", 8 * 512);
}

TEST(driver_and_library_launches_are_measured)
{
    measure_in("driver-calls", "", "inst_executed", "");
    json_t *kernels = table("kernels");

    assert_metric(row(kernels, text("line=%d", line_of("driver_calls.c", "launch"))),
                  "inst_executed", 300);
    assert_metric(row(kernels, text("line=%d", line_of("driver_calls.c", "library"))),
                  "inst_executed", 77);
}

TEST(the_chip_chooses_the_formula)
{
    struct outcome run =
        measure("STANDIN_CHIP=GB202", "dram_read_bytes,stall_constant_memory_dependency", "basic");

    assert_metric(at("launch", SAXPY), "dram_read_bytes", 3 * 8 * 4096);
    assert_true(is_null(at("launch", SAXPY), "stall_constant_memory_dependency"));
    assert_says(run, "stall_constant_memory_dependency is n/a");
}

TEST(a_refusal_names_the_fix_once)
{
    struct outcome run = measure("STANDIN_QUIRKS=no-counters", "default", "basic");
    json_t *kernel = at("launch", SAXPY "|calls=3|gpu_ns=15288");

    assert_int_equal(occurrences(run.err, "NVreg_RestrictProfilingToAdminUsers=0"), 1);
    assert_lacks(run.err, "serialised");
    assert_true(is_null(kernel, "ipc"));
    assert_true(is_null(kernel, "dram_read_bytes"));
}

TEST(an_unknown_chip_leaves_them_na)
{
    struct outcome run = measure("STANDIN_CHIP=XY900", "ipc", "basic");

    assert_says(run, "does not know the chip");
    assert_true(is_null(at("launch", SAXPY "|calls=3"), "ipc"));
}

TEST(without_cupti_they_are_said_to_be_na)
{
    assert_says(measure("STANDIN_QUIRKS=occupied", "ipc", "basic"), "GPU metrics are n/a");
    assert_says(measure("STANDIN_QUIRKS=no-injection", "ipc", "basic"), "GPU metrics are n/a");
}

TEST(bad_names_are_explained_and_the_others_work)
{
    struct outcome run =
        measure("", "ipx, cf_issued,sm__nothing.sum,dram__bytes_read,dram_read_bytes", "basic");
    json_t *kernel = at("launch", SAXPY);

    assert_says(run, "there is no metric \"ipx\"; see `profshim list gpu-metrics`");
    assert_says(run, "cf_issued is n/a");
    assert_says(run, "sm__nothing.sum is n/a: CUPTI does not offer it");
    assert_says(run, "dram__bytes_read is n/a: a Perfworks name needs an ending");
    assert_true(is_null(kernel, "cf_issued"));
    assert_true(is_null(kernel, "sm__nothing.sum"));
    assert_metric(kernel, "dram_read_bytes", 3 * 8 * 4096);
}

TEST(only_unknown_names_leave_the_kernels_alone)
{
    struct outcome run = measure("", "ipx", "basic");

    assert_int_equal(occurrences(run.err, "\"ipx\""), 1);
    assert_lacks(run.err, "serialised");
    at("launch", SAXPY "|calls=3");
}

TEST(values_need_no_kernel_records)
{
    measure("STANDIN_QUIRKS=metrics-stop-tracing", "dram_read_bytes", "basic");
    assert_metric(at("launch", SAXPY), "dram_read_bytes", 3 * 8 * 4096);
}

TEST(threads_do_not_mix_their_values)
{
    measure("", "dram_read_bytes", "threads");
    assert_metric(at("launch", SAXPY "|calls=200"), "dram_read_bytes",
                  50 * (1 + 2 + 3 + 4) * 256 * 8);
}

TEST(measuring_goes_on_after)
{
    measure("", "dram_read_bytes", *state);
    assert_metric(at("launch", SAXPY "|calls=2"), "dram_read_bytes", 2 * 8 * 4096);
}

TEST(one_launch_keeps_its_value_despite)
{
    measure("", "dram_read_bytes", *state);
    assert_metric(at("launch", SAXPY), "dram_read_bytes", 8 * 4096);
}

TEST(several_gpus_add_up)
{
    measure("STANDIN_DEVICES=2", "dram_read_bytes", "two-devices");
    assert_metric(at("launch", SAXPY "|calls=4"), "dram_read_bytes", 4 * 8 * 4096);
}

/* Before CUDA 13.1 by leaving the availability image out, and then by asking for them in it. */
TEST(counters_of_the_whole_device_are_collected)
{
    measure(*state, "pcie_total_data_received,nvlrx__bytes.sum", "basic");
    assert_metric(at("launch", SAXPY), "pcie_total_data_received", 3 * 4096);
    assert_metric(at("launch", SAXPY), "nvlrx__bytes.sum", 3 * 4096);
}

static struct outcome measure_beside_green_context(const char *settings)
{
    struct outcome run = measure_in("green-contexts", settings, "inst_executed", "");
    json_t *kernels = table("kernels");

    assert_metric(row_at(kernels, "green_contexts.c", "primary", "calls=3"), "inst_executed", 300);
    row_at(kernels, "green_contexts.c", "green", "calls=3|inst_executed=");
    return run;
}

TEST(green_contexts_are_passed_over)
{
    struct outcome run = measure_beside_green_context("");

    assert_says(run, "kernels in green contexts have no GPU metrics");
    assert_lacks(run.err, "GPU metrics are n/a");
}

/* This version is trusted with green contexts, but the stand-in refuses them all the same. */
TEST(a_failure_in_one_context_leaves_the_others_measured)
{
    struct outcome run = measure_beside_green_context("STANDIN_CUPTI_VERSION=130300");

    assert_int_equal(occurrences(run.err, "GPU metrics are n/a"), 1);
}

TEST(kernels_in_a_graph_are_na)
{
    assert_says(measure("", "dram_read_bytes", "graph"), "CUDA graphs have no GPU metrics");
    assert_true(is_null(at("graph", "kernel=idle()|calls=1"), "dram_read_bytes"));
}

TEST(nothing_is_measured_while_a_stream_is_captured)
{
    measure("", "dram_read_bytes", "beside-capture");
    assert_true(is_null(at("launch", SAXPY "|calls=1"), "dram_read_bytes"));
    assert_metric(at("elsewhere", SAXPY "|calls=2"), "dram_read_bytes", 2 * 8 * 1024);
}

TEST(only_kernels_in_the_capture_window_count)
{
    measure("PROFSHIM_CAPTURE=cuda-profiler", "dram_read_bytes", "window");
    assert_metric(at("launch", SAXPY "|calls=1"), "dram_read_bytes", 8 * 4096);
}

TEST(a_total_that_misses_a_launch_is_na)
{
    struct outcome run = measure("", "dram_read_bytes,achieved_occupancy", "exit-handler");
    json_t *kernel = at("elsewhere", SAXPY "|calls=2");

    assert_says(run, "after the end of main have no GPU metrics");
    assert_true(is_null(kernel, "dram_read_bytes"));
    assert_metric(kernel, "achieved_occupancy", 0.125);
}

TEST(without_a_chip_or_cupti_the_formulas_are_still_listed)
{
    struct outcome no_chip = shell("$TOOL list gpu-metrics");
    struct outcome no_cupti = shell("PROFSHIM_CUPTI_LIB=none $TOOL list gpu-metrics --chip GB202");

    assert_int_equal(no_chip.status, 0);
    assert_contains(no_chip.out, "= dram__bytes_read.sum\n");
    assert_contains(no_chip.err, "passes are n/a: name a chip");
    assert_int_equal(no_cupti.status, 0);
    assert_contains(no_cupti.out, "= dram__bytes_op_read.sum\n");
    assert_contains(no_cupti.err, "passes are n/a");
}

TEST(unknown_chips_and_names_are_bad_usage)
{
    struct outcome chip = shell("$TOOL list gpu-metrics --chip H100");
    struct outcome name = shell("$TOOL list gpu-metrics ipx");

    assert_int_equal(chip.status, 2);
    assert_contains(chip.err, " GH100 ");
    assert_int_equal(name.status, 2);
    assert_contains(name.err, "there is no GPU metric \"ipx\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(each_launch_site_has_its_own_values, "gpu-metrics"),
        E2E_TEST_OF(each_launch_site_has_its_own_values, "gpu-metrics-static"),
        E2E_TEST_OF(each_launch_site_has_its_own_values, "gpu-metrics-per-thread"),
        E2E_TEST_OF(each_launch_site_has_its_own_values, "gpu-metrics-cuda12"),
        E2E_TEST(the_default_set_needs_no_replay),
        E2E_TEST(replay_is_said_to_distort_times_and_faults),
        E2E_TEST_OF(without_the_setting_nothing_is_collected, ""),
        E2E_TEST_OF(without_the_setting_nothing_is_collected, "none"),
        E2E_TEST(rates_are_weighted_by_duration),
        E2E_TEST(kernels_from_one_site_are_kept_apart),
        E2E_TEST(a_cooperative_launch_is_measured),
        E2E_TEST(driver_and_library_launches_are_measured),
        E2E_TEST(the_chip_chooses_the_formula),
        E2E_TEST(a_refusal_names_the_fix_once),
        E2E_TEST(an_unknown_chip_leaves_them_na),
        E2E_TEST(without_cupti_they_are_said_to_be_na),
        E2E_TEST(bad_names_are_explained_and_the_others_work),
        E2E_TEST(only_unknown_names_leave_the_kernels_alone),
        E2E_TEST(values_need_no_kernel_records),
        E2E_TEST(threads_do_not_mix_their_values),
        E2E_TEST_OF(measuring_goes_on_after, "reset"),
        E2E_TEST_OF(measuring_goes_on_after, "fork"),
        E2E_TEST_OF(measuring_goes_on_after, "graph"),
        E2E_TEST_OF(one_launch_keeps_its_value_despite, "refused-launch"),
        E2E_TEST_OF(one_launch_keeps_its_value_despite, "refused-capture"),
        E2E_TEST_OF(one_launch_keeps_its_value_despite, "exit-while-launching"),
        E2E_TEST_OF(one_launch_keeps_its_value_despite, "abrupt-end"),
        E2E_TEST(several_gpus_add_up),
        E2E_TEST_OF(counters_of_the_whole_device_are_collected, ""),
        E2E_TEST_OF(counters_of_the_whole_device_are_collected, "STANDIN_CUPTI_VERSION=130101"),
        E2E_TEST(green_contexts_are_passed_over),
        E2E_TEST(a_failure_in_one_context_leaves_the_others_measured),
        E2E_TEST(kernels_in_a_graph_are_na),
        E2E_TEST(nothing_is_measured_while_a_stream_is_captured),
        E2E_TEST(only_kernels_in_the_capture_window_count),
        E2E_TEST(a_total_that_misses_a_launch_is_na),
        E2E_TEST(without_a_chip_or_cupti_the_formulas_are_still_listed),
        E2E_TEST(unknown_chips_and_names_are_bad_usage),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
