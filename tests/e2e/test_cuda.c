/*
 * Both routes to CUDA calls. On the stand-in, a kernel takes 1000 ns and 1 ns a thread; a copy or
 * set, 1000 ns and 1 ns for 16 bytes.
 */
#include "tests/support/harness.h"

#define STANDIN "LD_LIBRARY_PATH=$STANDIN"
#define SCALE "kernel=scale(float*, float)"
#define CLEAR "kernel=field::clear<float>(float*)"

static json_t *at(json_t *rows, const char *marker, const char *conditions)
{
    return row_at(rows, "kernels.cu", marker, conditions);
}

static void assert_basic_calls(void)
{
    json_t *sites = table("sites");

    at(sites, "malloc",
       "function=basic|kind=cuda|api=cudaMalloc|calls=1|errors=0|bytes=16384|via=");
    at(sites, "upload", "function=cudaUpload|api=cudaMemcpy|calls=1|bytes=16384");
    at(sites, "scale", "function=step|api=cudaLaunchKernel|calls=8|via=|" SCALE);
    at(sites, "synchronise", "function=step|api=cudaDeviceSynchronize|calls=8");
    at(sites, "overload", "function=scale|api=cudaLaunchKernel|calls=1");
    at(sites, "download", "api=cudaMemcpy|calls=1|bytes=16384");
    at(sites, "clear", "function=basic|api=cudaLaunchKernel|calls=1");
    at(sites, "free", "api=cudaFree|calls=1");
    /* A static cudart starts the driver before its first call can be seen. */
    assert_int_equal(count_rows(sites, "kind=cuda") - count_rows(sites, "api=cuInit"), 8);
    row(table("transfers"), "direction=h2d|cause=copy|count=1|bytes=16384");
    row(table("transfers"), "direction=d2h|cause=copy|count=1|bytes=16384");
    row(table("functions"), "function=cudaUpload|api_calls=1|bytes=16384");
}

static void assert_basic_gpu_times(void)
{
    json_t *kernels = table("kernels");

    at(kernels, "scale", SCALE "|function=step|calls=8|gpu_ns=40768|first_ns=5096");
    at(kernels, "overload", SCALE "|calls=1|gpu_ns=1064");
    at(kernels, "clear", CLEAR "|calls=1|gpu_ns=1200");
    at(table("sites"), "upload", "gpu_ns=2024");
    row(table("sites"), "api=steps|gpu_ns=40768");
    row(table("functions"), "function=step|api_calls=16|gpu_ns=40768");
    row(table("transfers"), "direction=h2d|gpu_ns=2024");
    row(table("processes"), "gpu_ns=47080");
}

TEST(each_kernels_gpu_time_is_at_the_line_that_launched_it)
{
    struct outcome run = on_standin("", *state, "basic");

    assert_string_equal(run.out, "result 256\n");
    assert_contains(run.err, "stand-in");
    assert_contains(run.err, text("step  kernels.cu:%d ", line_of("kernels.cu", "scale")));
    assert_contains(run.err, "launch scale ");
    assert_basic_calls();
    assert_basic_gpu_times();
}

TEST(without_debug_information_stubs_are_still_skipped)
{
    on_standin("", *state, "basic");
    json_t *sites = table("sites");

    row(sites, "function=step|api=cudaLaunchKernel|calls=8|gpu_ns=40768|line=");
    row(sites, "function=step|api=cudaDeviceSynchronize|calls=8");
    row(sites, "function=cudaUpload|api=cudaMemcpy");
    row(sites, "function=scale(float*)|gpu_ns=1064");
    row(sites, "function=basic|api=cudaMalloc");
    row(sites, "function=basic|gpu_ns=1200");
}

TEST(a_device_lambdas_kernel_is_at_its_launch)
{
    on_standin("", *state, "lambda");
    at(table("kernels"), "lambda", "function=lambda|calls=1|gpu_ns=1010");
}

TEST(a_stripped_static_cudart_keeps_call_sites_apart)
{
    on_standin("", "kernels-static-stripped", "basic");
    assert_int_equal(count_rows(table("sites"), "api=cudaMemcpy|calls=1"), 2);
}

TEST(awkward_records_change_nothing)
{
    on_standin(text("STANDIN_QUIRKS=%s", (char *)*state), "kernels-O2", "basic");
    assert_basic_calls();
    assert_basic_gpu_times();
    on_standin(text("STANDIN_QUIRKS=%s", (char *)*state), "kernels-static-O2", "basic");
    assert_basic_calls();
    assert_basic_gpu_times();
}

static void assert_host_side_only(const char *settings, const char *explanation)
{
    struct outcome run = on_standin(settings, "kernels-O2", "basic");

    assert_string_equal(run.out, "result 256\n");
    assert_contains(run.err, "gpu n/a");
    assert_contains(run.err, "stand-in");
    assert_contains(run.err, explanation);
    assert_basic_calls();
    at(table("kernels"), "scale", SCALE "|calls=8|gpu_ns=|first_ns=");
    row(table("transfers"), "direction=h2d|gpu_ns=");
    row(table("functions"), "function=step|gpu_ns=");
}

TEST(without_cupti_the_wrappers_give_host_times)
{
    assert_host_side_only("PROFSHIM_CUPTI_LIB=none", "PROFSHIM_CUPTI_LIB is none");
    assert_host_side_only("PROFSHIM_CUPTI_LIB=/no/libcupti.so", "correct PROFSHIM_CUPTI_LIB");
    assert_host_side_only("STANDIN_QUIRKS=occupied", "another tool is using CUPTI");
    assert_host_side_only("STANDIN_QUIRKS=no-activity", "cannot trace this GPU");
    assert_host_side_only("STANDIN_QUIRKS=no-injection", "driver was started without");
    assert_host_side_only("CUDA_INJECTION64_PATH=/other/tool.so", "names another tool");
}

TEST(a_static_cudart_without_cupti_is_explained)
{
    struct outcome run = on_standin("STANDIN_QUIRKS=occupied", "kernels-static-O2", "basic");

    assert_contains(run.err, "statically linked cudart is not seen");
    assert_int_equal(count_rows(table("sites"), "kind=cuda"), 0);
}

TEST(every_family_of_calls_is_counted)
{
    require_cuda(*state);
    profile_like_bare(STANDIN " $PROGRAMS/%s families", (char *)*state);
    json_t *sites = table("sites");

    at(sites, "managed", "api=cudaMallocManaged|bytes=8192");
    row(sites, "function=prefetch|api=cudaMemPrefetchAsync|errors=0|bytes=2048");
    row(sites, "api=cudaMallocPitch|bytes=3000");
    row(sites, "api=cudaMemcpy2D|errors=0|bytes=2000");
    at(sites, "set", "api=cudaMemsetAsync|bytes=1600|gpu_ns=1100");
    at(sites, "symbol", "api=cudaMemcpyToSymbol|bytes=64");
    row(sites, "api=cudaMallocAsync|bytes=512");
    row(sites, "api=cudaFreeAsync|errors=0");
    at(sites, "too_big", "calls=1|errors=1|bytes=0");
    at(sites, "bad_launch", "calls=1|errors=1|gpu_ns=");
    at(sites, "captured", "calls=1|gpu_ns=");
    at(sites, "graph", "api=cudaGraphLaunch|calls=3|gpu_ns=6900");
    row(sites, "api=cudaStreamSynchronize|calls=1");
    row(sites, "api=cudaDeviceReset|calls=1");
    at(table("kernels"), "graph", SCALE "|calls=3|gpu_ns=3300");
    at(table("kernels"), "graph", CLEAR "|calls=3|gpu_ns=3600");
    row(table("transfers"), "direction=d2d|count=1|bytes=320");
}

TEST(driver_calls_are_counted_once_and_libraries_passed_through)
{
    struct outcome run = on_standin(*state, "driver-calls", "");
    json_t *sites = table("sites");

    assert_string_equal(run.out, "last word 9\n");
    row(sites,
        text("api=cuMemAlloc|calls=1|bytes=4096|line=%d", line_of("driver_calls.c", "allocate")));
    row(sites, "api=cuMemsetD32|calls=1|bytes=400");
    row(sites, "api=cuCtxSynchronize|calls=1");
    json_t *launch = row(sites, text("function=main|api=cuLaunchKernel|calls=1|via=|line=%d",
                                     line_of("driver_calls.c", "launch")));
    row(sites, text("function=main|via=cublasSgemm|line=%d", line_of("driver_calls.c", "library")));
    row(table("transfers"), "direction=h2d|bytes=160");
    if (!strstr(*state, "none")) {
        assert_int_equal(number(launch, "gpu_ns"), 1300);
    }
}

TEST(lost_records_are_owned_up_to)
{
    struct outcome dropped = on_standin("STANDIN_QUIRKS=drop", "kernels-O2", "basic");

    assert_contains(dropped.err, "CUPTI dropped 2 GPU records");
    at(table("kernels"), "scale", "calls=6|gpu_ns=30576");

    struct outcome untimed = on_standin("STANDIN_QUIRKS=untimed", "kernels-O2", "basic");
    assert_contains(untimed.err, "2 GPU records came without times");
    at(table("kernels"), "scale", "calls=8|gpu_ns=30576");
}

TEST(many_launches_from_threads_all_keep_their_sites)
{
    on_standin("", "kernels-O2", "threads");

    at(table("kernels"), "many", "calls=300000|gpu_ns=307200000");
    at(table("kernels"), "scale", "calls=1");
    assert_int_equal(json_array_size(table("kernels")), 2);
}

TEST(work_that_nobody_waits_for_is_timed)
{
    on_standin("", "kernels-static-O2", *state);
    at(table("kernels"), "unsynchronised", "calls=1|gpu_ns=1500");
    assert_string_equal(files(), "p.json\n");
}

TEST(a_kernel_that_never_ends_does_not_keep_the_program)
{
    struct outcome run = on_standin("STANDIN_QUIRKS=hang", "kernels-O2", "unsynchronised");

    assert_contains(run.err, "still busy");
    at(table("kernels"), "unsynchronised", "calls=1|gpu_ns=");
}

TEST(a_killed_run_has_host_times_and_unknown_gpu_times)
{
    require_cuda("kernels-O2");
    struct outcome run = shell(STANDIN " $TOOL run -o p.json $PROGRAMS/kernels-O2 kill");

    assert_contains(run.err, "never delivered");
    assert_contains(run.err, "stand-in");
    assert_basic_calls();
    row(table("processes"), "exit=137|gpu_ns=");
}

TEST(plugins_reach_the_cudart_that_they_were_linked_with)
{
    require_cuda("kernels-cuda12.so");
    struct outcome run = profile_like_bare(STANDIN " KEEP=1 $PROGRAMS/loader $PROGRAMS/kernels.so "
                                                   "$PROGRAMS/kernels-cuda12.so");

    assert_int_equal(run.status, 0);
    at(table("sites"), "scale", "calls=16|errors=0|gpu_ns=81536");
}

TEST(the_real_cudart_without_a_driver_has_its_errors_counted)
{
    require_cuda("kernels-O2");
    /* Hides the GPUs of a machine that has some. */
    struct outcome run = profile_like_bare(
        "CUDA_VISIBLE_DEVICES= LD_LIBRARY_PATH=$REAL_CUDA_LIBRARIES $PROGRAMS/kernels-O2 basic");
    json_t *sites = table("sites");

    assert_lacks(run.err, "stand-in");
    at(sites, "malloc", "api=cudaMalloc|calls=1|errors=1|bytes=0");
    at(sites, "scale", "function=step|api=cudaLaunchKernel|calls=8|errors=8|gpu_ns=");
    at(sites, "synchronise", "calls=8|errors=8");
    assert_int_equal(json_array_size(table("kernels")), 0);
    assert_int_equal(json_array_size(table("transfers")), 0);
}

TEST(the_real_static_cudart_without_a_driver_is_explained)
{
    require_cuda("kernels-default");
    struct outcome run = profile_like_bare("CUDA_VISIBLE_DEVICES= $PROGRAMS/kernels-default basic");

    assert_contains(run.err, "CUDA calls are n/a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(each_kernels_gpu_time_is_at_the_line_that_launched_it, "kernels-O0"),
        E2E_TEST_OF(each_kernels_gpu_time_is_at_the_line_that_launched_it, "kernels-O2"),
        E2E_TEST_OF(each_kernels_gpu_time_is_at_the_line_that_launched_it, "kernels-per-thread"),
        E2E_TEST_OF(each_kernels_gpu_time_is_at_the_line_that_launched_it, "kernels-static-O0"),
        E2E_TEST_OF(each_kernels_gpu_time_is_at_the_line_that_launched_it, "kernels-static-O2"),
        E2E_TEST_OF(each_kernels_gpu_time_is_at_the_line_that_launched_it, "kernels-cuda12"),
        E2E_TEST_OF(without_debug_information_stubs_are_still_skipped, "kernels-no-g"),
        E2E_TEST_OF(without_debug_information_stubs_are_still_skipped, "kernels-static-no-g"),
        E2E_TEST_OF(awkward_records_change_nothing, "reorder,garbage-names,nested-launch"),
        E2E_TEST_OF(awkward_records_change_nothing, "driver-ids,old-records,launch-505"),
        E2E_TEST_OF(a_device_lambdas_kernel_is_at_its_launch, "kernels-O0"),
        E2E_TEST_OF(a_device_lambdas_kernel_is_at_its_launch, "kernels-O2"),
        E2E_TEST(a_stripped_static_cudart_keeps_call_sites_apart),
        E2E_TEST(without_cupti_the_wrappers_give_host_times),
        E2E_TEST(a_static_cudart_without_cupti_is_explained),
        E2E_TEST_OF(every_family_of_calls_is_counted, "kernels-O2"),
        E2E_TEST_OF(every_family_of_calls_is_counted, "kernels-per-thread"),
        E2E_TEST_OF(every_family_of_calls_is_counted, "kernels-static-O0"),
        E2E_TEST_OF(every_family_of_calls_is_counted, "kernels-cuda12"),
        E2E_TEST_OF(driver_calls_are_counted_once_and_libraries_passed_through,
                    "PROFSHIM_CUPTI_LIB="),
        E2E_TEST_OF(driver_calls_are_counted_once_and_libraries_passed_through,
                    "PROFSHIM_CUPTI_LIB=none"),
        E2E_TEST(lost_records_are_owned_up_to),
        E2E_TEST(many_launches_from_threads_all_keep_their_sites),
        E2E_TEST_OF(work_that_nobody_waits_for_is_timed, "unsynchronised"),
        E2E_TEST_OF(work_that_nobody_waits_for_is_timed, "at-exit"),
        E2E_TEST_OF(work_that_nobody_waits_for_is_timed, "fork"),
        E2E_TEST(a_kernel_that_never_ends_does_not_keep_the_program),
        E2E_TEST(a_killed_run_has_host_times_and_unknown_gpu_times),
        E2E_TEST(plugins_reach_the_cudart_that_they_were_linked_with),
        E2E_TEST(the_real_cudart_without_a_driver_has_its_errors_counted),
        E2E_TEST(the_real_static_cudart_without_a_driver_is_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
