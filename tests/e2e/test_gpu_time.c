/* Start-up, waiting, idle time and several GPUs, and what is done where records are missing. */
#include "tests/support/harness.h"

#define STANDIN "LD_LIBRARY_PATH=$STANDIN"
#define MS 1000000LL

static json_t *at(json_t *rows, const char *marker, const char *conditions)
{
    return row_at(rows, "gpu_time.cu", marker, conditions);
}

static const char *place(const char *marker)
{
    return text("odd_records.c:%d", line_of("odd_records.c", marker));
}

TEST(making_the_context_is_set_apart_in_the_call_that_did_it)
{
    struct outcome run = on_standin("STANDIN_CONTEXT_MS=40", *state, "first-call");
    json_t *first = at(table("sites"), "first", "api=cudaMalloc");

    assert_in_range(number(first, "startup_ns"), 40 * MS, number(first, "total_ns"));
    at(table("sites"), "second", "startup_ns=");
    assert_contains(run.err, "went on starting CUDA");

    on_standin("STANDIN_CONTEXT_MS=40", *state, "set-device");
    json_t *sites = table("sites");
    assert_true(number(at(sites, "make_context", "api=cudaSetDevice"), "startup_ns") >= 40 * MS);
    at(sites, "choose_again", "api=cudaSetDevice|calls=1|startup_ns=");
    at(sites, "first", "startup_ns=");
}

TEST(starting_the_driver_has_a_row_but_earns_a_child_no_report)
{
    on_standin("", "gpu-time", "count-gpus");
    at(table("sites"), "count", "api=cuInit|via=cudaGetDeviceCount|calls=1");

    on_standin("", "gpu-time-static", "poll");
    at(table("sites"), "launch", "api=cuInit|calls=1");

    on_standin("", "odd-records", "handles");
    row_at(table("sites"), "odd_records.c", "init", "api=cuInit|via=|calls=1");

    struct outcome run = profile(STANDIN " sh -c 'echo \"$($PROGRAMS/gpu-time count-gpus 2>&1)\"'");
    assert_string_equal(run.out, "1\n");
}

TEST(making_a_context_earns_a_child_no_report_but_is_in_one_that_it_earns)
{
    require_cuda(*state);
    const char *child = text("$PROGRAMS/%s", (char *)*state);

    assert_string_equal(profile(STANDIN " sh -c 'echo \"$(%s free-memory 2>&1)\"'", child).out,
                        "0\n");
    shell(STANDIN " LD_PRELOAD=$SHIM sh -c '%s set-device; true'", child);
    at(table_of("sites", "profshim.gpu-time*.json"), "make_context", "api=cudaSetDevice|calls=1");
}

TEST(polling_has_a_row_and_is_no_error)
{
    struct outcome run = on_standin("", *state, "poll");

    at(table("sites"), "poll", text("api=cudaStreamQuery|errors=0|calls=%s", run.out));
}

TEST(a_gpu_idles_only_while_no_stream_works)
{
    on_standin("STANDIN_QUIRKS=late-start", "gpu-time", "overlap");
    json_t *gpu = row(table("gpus"), "kernels=4|kernel_ns=350000000");

    /* Whether the third overlaps the long one depends on how soon the host got to it. */
    assert_in_range(number(gpu, "busy_ns"), 310 * MS, 331 * MS);
    assert_int_equal(number(gpu, "kernel_busy_ns"), number(gpu, "busy_ns"));
    assert_int_equal(number(gpu, "idle_ns"), number(gpu, "span_ns") - number(gpu, "busy_ns"));
    assert_true(number(gpu, "idle_ns") >= 50 * MS);
    assert_true(number(gpu, "span_ns") <= number(row(table("processes"), "exit=0"), "wall_ns"));
}

TEST(a_launch_that_waits_for_room_in_the_queue_says_so)
{
    struct outcome run = on_standin("STANDIN_QUIRKS=late-start", "gpu-time", "full-queue");
    json_t *launches = at(table("sites"), "queued", "calls=1100");

    assert_in_range(number(launches, "queue_wait_ns"), 199 * MS, number(launches, "total_ns"));
    at(table("sites"), "launch", "queue_wait_ns=");
    assert_contains(run.err, "whose queue was full");
}

TEST(a_copy_between_gpus_is_apart_from_those_within_one)
{
    on_standin(text("STANDIN_DEVICES=2 %s", (char *)*state), "gpu-time", "peers");
    row(table("transfers"), "direction=d2d|count=2|bytes=1048576");
    row(table("transfers"), "direction=peer|count=1|bytes=2097152");
    assert_contains(shell("$TOOL report p.json").out, "copy, device to device");
    assert_int_equal(count_rows(table("sites"), "api=cudaSetDevice|calls=1"), 2);
    if (!strstr(*state, "none")) {
        row(table("gpus"), "device=0|peer_sent_bytes=2097152|peer_received_bytes=");
        row(table("gpus"), "device=1|peer_sent_bytes=|peer_received_bytes=2097152");
    }
}

TEST(processes_that_each_call_their_gpu_0_have_a_row_for_each_gpu)
{
    require_cuda("gpu-time");
    for (int rank = 0; rank < 4; rank++) {
        shell(STANDIN " STANDIN_DEVICES=3 CUDA_VISIBLE_DEVICES=%d $TOOL run -o %d.json "
                      "$PROGRAMS/gpu-time twenty",
              rank % 3, rank);
    }
    json_t *gpus = table_of("gpus", "0.json 1.json 2.json 3.json");
    json_t *shared = row(gpus, "device=0|kernels=40|processes=2|busy_ns=|idle_ns=");

    assert_int_equal(json_array_size(gpus), 3);
    assert_int_equal(count_rows(gpus, "device=0|kernels=20|processes=1|busy_ns=40000"), 2);
    assert_int_equal(strlen(string(shared, "uuid")), strlen("GPU-") + 36);
    assert_contains(shell("$TOOL report ?.json").out, string(shared, "bus_id"));
}

TEST(without_records_what_a_graph_does_is_unknown_and_not_low)
{
    on_standin("", "gpu-time", "graph");
    at(table("kernels"), "replay", "calls=20");
    at(table("sites"), "instantiate", "calls=1");
    row(table("transfers"), "direction=h2d|count=20|bytes=20971520");

    on_standin("PROFSHIM_CUPTI_LIB=none", "gpu-time", "graph");
    at(table("kernels"), "captured", "calls=");
    at(table("kernels"), "replay", "kernel=[CUDA graph]|calls=");
    at(table("kernels"), "after_capture", "calls=1");
    row(table("transfers"), "direction=h2d|count=|bytes=");
    row(table("transfers"), "direction=d2h|count=1|bytes=64");
}

TEST(batches_arrays_and_volumes_have_their_counts_and_sizes)
{
    on_standin("", *state, "copies");
    row(table("transfers"),
        "direction=h2d|count=3|bytes=1200|mean_bytes=400|min_bytes=|max_bytes=");
    at(table("allocations"), "array", "bytes=40000");

    on_standin("PROFSHIM_CUPTI_LIB=none", "gpu-time", "copies");
    row(table("transfers"), "direction=d2h|count=1|bytes=500");
}

TEST(pools_and_handles_hold_the_kind_of_memory_that_they_were_made_for)
{
    on_standin("", *state, "pools");
    row(table("allocations"), "kind=pinned|bytes=1000");
    row(table("allocations"), "kind=managed|bytes=2000");
    row(table("allocations"), "kind=device|bytes=4000");

    on_standin("", "odd-records", "handles");
    row(table("allocations"), "kind=pinned|bytes=1000|leaked_bytes=0");
    row(table("allocations"), "kind=device|bytes=2000|leaked_bytes=2000");
}

TEST(an_exit_without_handlers_loses_no_records)
{
    struct outcome run = on_standin("", "gpu-time-static", *state);

    at(table("kernels"), "twenty", "calls=20|gpu_ns=40000");
    assert_contains(run.err, "stand-in");
    assert_lacks(run.err, "never delivered");
}

TEST(a_program_can_change_its_user_once_cuda_has_started)
{
    assert_int_equal(on_standin("", "gpu-time", "changes-id").status, 0);
}

/* Kills the program once a report on its recording has the pattern, or after a minute. */
static const char *kill_when(const char *scenario, const char *report, const char *pattern)
{
    require_cuda("gpu-time-static");
    return shell(STANDIN " LD_PRELOAD=$SHIM PROFSHIM_OUTPUT=p.json $PROGRAMS/gpu-time-static %s & "
                         "for i in $(seq 600); do sleep 0.1; "
                         "$PLAIN_TOOL report %s p.rec 2>&1 | grep -qE '%s' && break; done; "
                         "kill -9 $!; wait; $TOOL report p.rec",
                 scenario, report, pattern)
        .out;
}

TEST(a_kill_loses_nothing_once_the_gpu_has_been_idle_for_a_moment)
{
    const char *report = kill_when("idles", "--table gpus --format csv", ",[0-9]+,,,1$");

    at(table_of("kernels", "p.rec"), "twenty", "calls=20|gpu_ns=40000");
    assert_contains(report, "stand-in");
    assert_lacks(report, "never delivered");
}

TEST(a_kill_owns_up_to_lost_page_faults_however_long_the_gpu_has_been_idle)
{
    assert_contains(kill_when("faults-late", "--table unified-memory --format csv", "cpu-fault"),
                    "never delivered");
}

TEST(a_call_that_fails_after_the_last_flush_leaves_the_records_complete)
{
    assert_lacks(on_standin("", "odd-records", "late-failure").err, "never delivered");
    row(table("sites"), "api=cuLaunchGrid|errors=1");
    row(table("gpus"), "kernels=1|idle_ns=0");
}

TEST(records_come_while_the_gpu_is_never_idle_and_a_kill_owns_up_to_the_rest)
{
    const char *report = kill_when("never-idle", "--table gpus --format csv", "stand-in");
    json_t *gpu = row(table_of("gpus", "p.rec"), "idle_ns=");
    int64_t kernels = number(gpu, "kernels");

    assert_in_range(kernels, 1, 599);
    assert_int_equal(number(gpu, "kernel_ns"), kernels * 100 * MS);
    assert_contains(report, text("the last %d launches", 600 - (int)kernels));
}

TEST(records_keep_coming_when_kernels_become_slow)
{
    kill_when("slows-down", "--table kernels --format csv", ",200000000,");
    json_t *slow = at(table_of("kernels", "p.rec"), "launch", "first_ns=200000000");

    assert_in_range(number(slow, "calls"), 1, 100);
}

TEST(a_cupti_that_detaches_leaves_no_count_that_is_low)
{
    struct outcome run = on_standin("STANDIN_QUIRKS=fatal-error", "gpu-time", "twenty");

    assert_contains(run.err, "CUPTI stopped in mid-run");
    at(table("kernels"), "twenty", "calls=20|gpu_ns=");
    row(table("allocations"), "count=1|leaked_bytes=0");

    run = on_standin("STANDIN_QUIRKS=fatal-error PROFSHIM_TRACE=1", "gpu-time-static", "twenty");
    assert_contains(run.err, "CUPTI stopped in mid-run");
    assert_int_equal(count_rows(table("sites"), "api=cudaLaunchKernel"), 0);
    assert_int_equal(json_array_size(table("kernels")), 0);
    assert_int_equal(json_array_size(table("allocations")), 0);
    assert_int_equal(shell("$TOOL export --to perfetto p.json").status, 0);
}

static void assert_kernels_are_uncounted(struct outcome run, const char *reason)
{
    assert_contains(run.err, reason);
    row(table("gpus"), "kernels=|idle_ns=");
    row(table("kernels"), "kernel=[launched on the GPU]|calls=");
}

TEST(work_that_cupti_cannot_see_makes_the_count_unknown)
{
    assert_kernels_are_uncounted(on_standin("", "odd-records", "device-graph"),
                                 "may be launched from the GPU");
    assert_kernels_are_uncounted(
        on_standin("STANDIN_QUIRKS=old-records", "odd-records", "conditional"),
        "conditional nodes");
    assert_kernels_are_uncounted(on_standin("", "child-kernels", ""), "can launch others");

    on_standin("", "odd-records", "conditional");
    row(table("gpus"), "kernels=1|idle_ns=0");
}

TEST(bad_records_are_counted_and_noted)
{
    assert_contains(on_standin("", "odd-records", "bad-times").err,
                    "2 GPU records came without times");
    row(table("gpus"), "kernels=3|kernel_ns=500|idle_ns=");

    assert_contains(on_standin("", "odd-records", "untimed-migration").err, "without times");
    row(table("gpus"), "kernels=1|idle_ns=");

    assert_contains(on_standin("", "odd-records", "unknown-kinds").err,
                    "1 of CUPTI's buffers could not be read");
    row(table("gpus"), "kernels=1|kernel_ns=500|idle_ns=");
}

TEST(decompression_is_work_of_its_call)
{
    on_standin("", "odd-records", "decompress");
    row(table("sites"), "api=cuMemBatchDecompressAsync|gpu_ns=700");
    row(table("gpus"), "busy_ns=700|kernel_busy_ns=0");
}

TEST(allocations_that_share_pages_are_all_named)
{
    on_standin("", "odd-records", "packed");
    json_t *allocations = table("allocations");
    const char *first_two = text("%s, %s", place("flag"), place("small"));

    row_at(allocations, "odd_records.c", "flag",
           text("h2d_bytes=1024|gpu_faults=1|shares_pages_with=%s, %s", place("small"),
                place("large")));
    row_at(allocations, "odd_records.c", "small", "h2d_bytes=3072|gpu_faults=3");
    row_at(allocations, "odd_records.c", "large", "h2d_bytes=520192|gpu_faults=0");
    row_at(allocations, "odd_records.c", "apart", "h2d_bytes=4096|shares_pages_with=");
    row(table("paging"), text("allocation=%s|gpu_faults=4", first_two));
    row(table("paging"), text("allocation=%s, %s|h2d_bytes=524288", first_two, place("large")));
    assert_contains(string(row(table("findings"), "rule=demand-paging"), "message"),
                    place("large"));
}

TEST(a_profiler_that_looked_cupti_up_before_cuda_started_gets_it)
{
    struct outcome run = on_standin("", "odd-records", "late-profiler");

    assert_string_equal(run.out, "0 \n");
    assert_contains(run.err, "the program uses CUPTI itself");
}

TEST(a_profiler_that_finds_cupti_taken_is_told_by_whom)
{
    struct outcome run = on_standin("UNSEEN=1", "odd-records", "late-profiler");

    assert_contains(run.out, "39 CUPTI for profshim (PROFSHIM_CUPTI_LIB=none");
    assert_contains(run.err, "odd-records can use CUPTI itself");
    assert_lacks(on_standin("", "gpu-time-static", "twenty").err, "CUPTI");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(making_the_context_is_set_apart_in_the_call_that_did_it, "gpu-time"),
        E2E_TEST_OF(making_the_context_is_set_apart_in_the_call_that_did_it, "gpu-time-static"),
        E2E_TEST(starting_the_driver_has_a_row_but_earns_a_child_no_report),
        E2E_TEST_OF(making_a_context_earns_a_child_no_report_but_is_in_one_that_it_earns,
                    "gpu-time"),
        E2E_TEST_OF(making_a_context_earns_a_child_no_report_but_is_in_one_that_it_earns,
                    "gpu-time-static"),
        E2E_TEST_OF(polling_has_a_row_and_is_no_error, "gpu-time"),
        E2E_TEST_OF(polling_has_a_row_and_is_no_error, "gpu-time-static"),
        E2E_TEST(a_gpu_idles_only_while_no_stream_works),
        E2E_TEST(a_launch_that_waits_for_room_in_the_queue_says_so),
        E2E_TEST_OF(a_copy_between_gpus_is_apart_from_those_within_one, "PROFSHIM_CUPTI_LIB="),
        E2E_TEST_OF(a_copy_between_gpus_is_apart_from_those_within_one, "PROFSHIM_CUPTI_LIB=none"),
        E2E_TEST(processes_that_each_call_their_gpu_0_have_a_row_for_each_gpu),
        E2E_TEST(without_records_what_a_graph_does_is_unknown_and_not_low),
        E2E_TEST_OF(batches_arrays_and_volumes_have_their_counts_and_sizes, "gpu-time"),
        E2E_TEST_OF(batches_arrays_and_volumes_have_their_counts_and_sizes, "gpu-time-static"),
        E2E_TEST_OF(pools_and_handles_hold_the_kind_of_memory_that_they_were_made_for, "gpu-time"),
        E2E_TEST_OF(pools_and_handles_hold_the_kind_of_memory_that_they_were_made_for,
                    "gpu-time-static"),
        E2E_TEST_OF(an_exit_without_handlers_loses_no_records, "_exit"),
        E2E_TEST_OF(an_exit_without_handlers_loses_no_records, "handler"),
        E2E_TEST(a_program_can_change_its_user_once_cuda_has_started),
        E2E_TEST(a_kill_loses_nothing_once_the_gpu_has_been_idle_for_a_moment),
        E2E_TEST(a_kill_owns_up_to_lost_page_faults_however_long_the_gpu_has_been_idle),
        E2E_TEST(a_call_that_fails_after_the_last_flush_leaves_the_records_complete),
        E2E_TEST(records_come_while_the_gpu_is_never_idle_and_a_kill_owns_up_to_the_rest),
        E2E_TEST(records_keep_coming_when_kernels_become_slow),
        E2E_TEST(a_cupti_that_detaches_leaves_no_count_that_is_low),
        E2E_TEST(work_that_cupti_cannot_see_makes_the_count_unknown),
        E2E_TEST(bad_records_are_counted_and_noted),
        E2E_TEST(decompression_is_work_of_its_call),
        E2E_TEST(allocations_that_share_pages_are_all_named),
        E2E_TEST(a_profiler_that_looked_cupti_up_before_cuda_started_gets_it),
        E2E_TEST(a_profiler_that_finds_cupti_taken_is_told_by_whom),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
