/* NVTX ranges, capture windows, graphs and streams. */
#include "tests/support/harness.h"

static json_t *at(const char *name, const char *marker, const char *conditions)
{
    return row_at(table(name), "phases.cu", marker, conditions);
}

static void run_ranges(const char *scenario)
{
    require_cuda("nvtx-ranges");
    profile_like_bare("$PROGRAMS/nvtx-ranges %s", scenario);
}

TEST(nvtx_ranges_are_regions_without_a_gpu)
{
    run_ranges("names");
    json_t *sites = table("sites");

    row_at(sites, "nvtx_ranges.c", "outer", "kind=region|api=outer|function=names|calls=1");
    row(sites, "api=wide \u00e9|calls=1");
    row(sites, "api=registered|calls=1");
    row(sites, "api=part 0|calls=2");
    row(sites, "api=part 1|calls=2");
    assert_int_equal(count_rows(sites, "kind=region"), 6);
    row(table("paths"), "api=part 1|regions=outer");
}

TEST(ranges_may_overlap_and_end_in_another_thread)
{
    run_ranges("overlapping");
    json_t *sites = table("sites");

    row(sites, "api=early|calls=1|unfinished=0");
    assert_true(number(row(sites, "api=late|calls=1"), "total_ns") >= 19000000);
    row(sites, "api=handed over|calls=1|unfinished=0");
    row(table("paths"), "api=afterwards|regions=");
}

TEST(a_range_may_outlive_its_thread)
{
    run_ranges("orphans");
    assert_true(number(row(table("sites"), "kind=region|calls=2|unfinished=1"), "min_ns") >=
                19000000);
}

TEST(endless_names_share_a_row)
{
    run_ranges("numbered");
    row(table("sites"), "api=step 19999|calls=1");
    row(table("sites"), "api=(more names)|calls=4000");
    assert_contains(shell("$TOOL report p.json").out, "past the first 20000 names");
}

static json_t *run_payloads(const char *program, const char *scenario)
{
    require_cuda(program);
    assert_lacks(profile_like_bare("$PROGRAMS/%s %s", program, scenario).err, "Note: an nvtx");
    return table("sites");
}

TEST(a_payload_ends_a_range_that_began_without_one)
{
    json_t *sites = run_payloads("nvtx-payloads-O2", "mixed-ends");

    row(sites, "api=ncclCommInitRank|calls=5|unfinished=0");
    row(sites, "api=ncclAllReduce|calls=5|unfinished=0");
    row(sites, "api=started|calls=1|unfinished=0");
    row(table("paths"), "api=afterwards|regions=");
    assert_int_equal(count_rows(sites, "kind=region"), 4);
}

TEST(payloads_name_their_ranges)
{
    json_t *sites = run_payloads(*state, "names");

    row_at(sites, "nvtx_payloads.c", "push", "api=registered|function=push_and_pop|calls=1");
    row_at(sites, "nvtx_payloads.c", "start", "api=pointed to|calls=1|unfinished=0");
    row(sites, "api=full|calls=1");
    row(sites, "api=packed \u00e9|calls=1");
    row(sites, "api=trailing|calls=1");
    row(sites, "api=plain|calls=1");
    row(sites, "api=overrides|calls=1");
    assert_int_equal(count_rows(sites, "kind=region"), 7);
}

TEST(a_message_that_cannot_be_found_leaves_the_range_unnamed)
{
    json_t *sites = run_payloads("nvtx-payloads-O2", "unreadable");

    row(sites, "kind=region|api=(unnamed)|calls=6|unfinished=0");
}

TEST(other_extensions_and_versions_are_left_alone)
{
    row(run_payloads("nvtx-payloads-O2", "other-extensions"), "kind=region|api=plain|calls=1");

    shell("rm p.json");
    struct outcome run = profile("$PROGRAMS/nvtx-payloads-O2 versions");
    assert_string_equal(run.out, "0x103, 2 slots: 1 set\n0x103, 63 slots: 5 set\n"
                                 "0x200, 63 slots: 0 set\n");
    assert_int_equal(occurrences(run.err, "unknown version 0x200"), 1);
}

TEST(no_faults_after_a_warm_up_is_a_true_zero)
{
    assert_lacks(on_standin("PROFSHIM_CAPTURE=cuda-profiler", "phases", "warmed-up").err,
                 "page faults are n/a");
    row(table("kernels"), "calls=1|gpu_faults=0");
}

TEST(a_range_has_the_gpu_work_launched_inside_it)
{
    on_standin("", "phases", "ranges");
    at("sites", "step", "kind=region|api=step|function=ranges|calls=3|gpu_ns=3300");
    at("sites", "solve", "api=solve|calls=1|gpu_ns=4400");
    row(table("paths"), "api=cudaLaunchKernel|regions=solve;step|calls=3");
    row(table("processes"), "gpu_ns=5407");
}

TEST(when_asked_only_the_marked_parts_count)
{
    struct outcome run = on_standin("PROFSHIM_CAPTURE=cuda-profiler", "phases", "capture");

    at("kernels", "captured", "calls=2|gpu_ns=7296|gpu_faults=1");
    assert_int_equal(json_array_size(table("kernels")), 1);
    assert_int_equal(count_rows(table("sites"), "api=cudaLaunchKernel"), 1);
    row(table("sites"), "api=cudaDeviceSynchronize|calls=2");
    at("allocations", "before-capture",
       "count=1|h2d_bytes=65536|gpu_faults=1|cpu_faults=0|leaked_bytes=0");
    assert_contains(run.err, "between cudaProfilerStart and Stop");
}

TEST(unasked_everything_counts)
{
    on_standin("", "phases", "capture");
    at("kernels", "warm-up", "calls=1");
    at("kernels", "between", "calls=2");
    at("allocations", "before-capture", "h2d_bytes=196608|cpu_faults=3");
}

TEST(a_capture_that_never_starts_is_explained)
{
    struct outcome run = on_standin("PROFSHIM_CAPTURE=cuda-profiler", "phases", "ranges");

    assert_contains(run.err, "never called cudaProfilerStart");
    assert_int_equal(json_array_size(table("kernels")), 0);
}

TEST(a_graphs_kernels_are_at_the_graphs_launch)
{
    on_standin("", "phases", "graph");
    // The kernel was captured at two lines, and has a row for each.
    at("kernels", "graph", "calls=3|gpu_ns=3030|first_ns=1010");
    at("kernels", "graph", "calls=3|gpu_ns=3060|first_ns=1020");
    at("sites", "graph", "api=cudaGraphLaunch|calls=3|gpu_ns=6090");
    at("sites", "node", "calls=1|gpu_ns=");
    assert_int_equal(json_array_size(table("kernels")), 2);
}

TEST(a_fault_during_two_kernels_is_charged_once_and_noted)
{
    struct outcome run = on_standin("STANDIN_QUIRKS=late-start", "phases", "streams");

    assert_int_equal(column_sum(table("kernels"), "gpu_faults"), 2);
    at("kernels", "short", "gpu_faults=1");
    assert_contains(run.err, "kernels overlapped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(nvtx_ranges_are_regions_without_a_gpu),
        E2E_TEST(ranges_may_overlap_and_end_in_another_thread),
        E2E_TEST(a_range_may_outlive_its_thread),
        E2E_TEST(endless_names_share_a_row),
        E2E_TEST(a_payload_ends_a_range_that_began_without_one),
        E2E_TEST_OF(payloads_name_their_ranges, "nvtx-payloads-O0"),
        E2E_TEST_OF(payloads_name_their_ranges, "nvtx-payloads-O2"),
        E2E_TEST(a_message_that_cannot_be_found_leaves_the_range_unnamed),
        E2E_TEST(other_extensions_and_versions_are_left_alone),
        E2E_TEST(no_faults_after_a_warm_up_is_a_true_zero),
        E2E_TEST(a_range_has_the_gpu_work_launched_inside_it),
        E2E_TEST(when_asked_only_the_marked_parts_count),
        E2E_TEST(unasked_everything_counts),
        E2E_TEST(a_capture_that_never_starts_is_explained),
        E2E_TEST(a_graphs_kernels_are_at_the_graphs_launch),
        E2E_TEST(a_fault_during_two_kernels_is_charged_once_and_noted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
