/* Each rule has a scenario of its name in findings.cu, which marks the line with that name too. */
#include "tests/support/harness.h"

#define SMALL_GPU "STANDIN_MEMORY_MIB=1"

enum {
    GRANULE_NS = 5096
};

/* On a crowded machine, the stand-in may take as long to start as a real GPU does. */
static size_t finding_count(void)
{
    json_t *findings = table("findings");

    return json_array_size(findings) - (size_t)count_rows(findings, "rule=start-up");
}

static json_t *trip(const char *rule)
{
    on_standin(SMALL_GPU, "findings", rule);
    return row_at(table("findings"), "findings.cu", rule, text("rule=%s", rule));
}

TEST(a_rule_trips_alone_and_its_advice_mends_it)
{
    assert_contains(string(trip(*state), "file"), "/findings.cu");
    assert_int_equal(finding_count(), 1);

    struct outcome mended = on_standin(SMALL_GPU " MENDED=1", "findings", *state);
    assert_int_equal(finding_count(), 0);
    assert_lacks(mended.err, "Findings");
}

TEST(a_loop_may_allocate_in_one_thread_after_another)
{
    on_standin("", "findings", "allocations-in-threads");
    json_t *finding =
        row_at(table("findings"), "findings.cu", "in-a-thread", "rule=allocation-in-loop");

    assert_contains(string(finding, "message"), "called 40 times. Allocate once");
}

TEST(demand_paging_names_the_kernel_and_its_launch)
{
    json_t *finding = trip("demand-paging");

    assert_contains(string(finding, "message"),
                    "1.00 MiB reached the GPU by page faults inside increment.");
    assert_contains(string(finding, "message"),
                    text("launch at findings.cu:%d.", line_of("findings.cu", "faulting-launch")));
    assert_int_equal(number(finding, "saves_ns"), 16 * GRANULE_NS);
}

TEST(ping_pong_names_the_line_in_the_loop_though_another_faults_more)
{
    json_t *finding = trip("ping-pong");
    int64_t fault_ns = column_sum(table("allocations"), "gpu_fault_ns");

    assert_contains(string(finding, "message"),
                    text("the CPU at findings.cu:%d.", line_of("findings.cu", "touch")));
    assert_int_equal(number(finding, "saves_ns"), fault_ns + 7 * (int64_t)GRANULE_NS);
}

TEST(eviction_is_a_transfer_of_its_own)
{
    assert_int_equal(number(trip("eviction"), "saves_ns"), 16 * GRANULE_NS);
    row(table("transfers"), "direction=d2h|cause=eviction|count=16|bytes=1048576");
    row_at(table("allocations"), "findings.cu", "eviction", "evicted_bytes=1048576");
}

static json_t *only_finding(const char *settings, const char *scenario, const char *rule)
{
    on_standin(settings, "findings", scenario);
    assert_int_equal(finding_count(), 1);
    return row(table("findings"), text("rule=%s", rule));
}

TEST(demand_paging_has_all_the_faults_that_nothing_else_explains)
{
    json_t *finding = only_finding("ROUNDS=4 PREFETCH=cpu", "rounds", "demand-paging");

    assert_int_equal(number(finding, "saves_ns"), 4 * 32 * GRANULE_NS);
    assert_contains(string(only_finding("ROUNDS=2", "rounds", "demand-paging"), "message"),
                    "4.00 MiB");
    assert_contains(string(only_finding("BARELY_FILLED=1", "rounds", "demand-paging"), "message"),
                    "32 page faults");
}

TEST(ping_pong_is_seen_though_one_way_is_prefetched_or_both_ends_are_gpus)
{
    assert_int_equal(
        number(only_finding("ROUNDS=4 PREFETCH=gpu", "rounds", "ping-pong"), "saves_ns"),
        3 * 32 * GRANULE_NS);
    assert_contains(
        string(only_finding("STANDIN_DEVICES=2", "between-gpus", "ping-pong"), "message"),
        "between GPUs");
}

TEST(reading_evicted_results_is_no_ping_pong)
{
    on_standin(SMALL_GPU " ROUNDS=2", "findings", "rounds");
    row(table("findings"), "rule=eviction");
    assert_int_equal(count_rows(table("findings"), "rule=ping-pong"), 0);
}

TEST(overlapping_streams_do_not_hide_waits)
{
    only_finding("STANDIN_QUIRKS=late-start", "waits-for-streams", "sync-in-loop");
}

TEST(a_call_cannot_save_more_than_it_took)
{
    int64_t saves_ns = number(trip(*state), "saves_ns");
    json_t *site = row_at(table("sites"), "findings.cu", *state, "kind=cuda");

    assert_in_range(saves_ns, 1, number(site, "total_ns"));
}

TEST(findings_are_ranked_and_the_report_shows_the_best)
{
    struct outcome run = on_standin("", "findings", "all");
    json_t *findings = table("findings");

    assert_int_equal(json_array_size(findings), 4);
    assert_true(number(json_array_get(findings, 0), "saves_ns") >=
                number(json_array_get(findings, 1), "saves_ns"));
    assert_true(number(json_array_get(findings, 1), "saves_ns") >=
                number(json_array_get(findings, 2), "saves_ns"));
    assert_string_equal(string(json_array_get(findings, 3), "rule"), "leak");
    assert_true(is_null(json_array_get(findings, 3), "saves_ns"));
    assert_int_equal(number(row(findings, "rule=demand-paging"), "saves_ns") / 100, 815);
    assert_contains(run.err, text("\n1. findings.cu:%d  up to ",
                                  (int)number(json_array_get(findings, 0), "line")));
    assert_contains(run.err, "Free it after its last use.");
    /* It would save less than 1% of the run. */
    assert_lacks(run.err, "Prefetch it");
    assert_contains(run.err, "findings\n");
}

TEST(a_runtimes_own_calls_are_not_the_users_to_mend)
{
    require_program("directives-offload", "gcc-offload-nvptx and the CUDA 13 toolkit");
    on_standin("", "solver-offload", "");
    assert_true(json_array_size(table("allocations")) > 0);
    assert_int_equal(finding_count(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "demand-paging"),
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "ping-pong"),
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "eviction"),
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "pageable-async-copy"),
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "tiny-copies"),
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "allocation-in-loop"),
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "sync-in-loop"),
        E2E_TEST_OF(a_rule_trips_alone_and_its_advice_mends_it, "leak"),
        E2E_TEST(a_loop_may_allocate_in_one_thread_after_another),
        E2E_TEST(demand_paging_names_the_kernel_and_its_launch),
        E2E_TEST(ping_pong_names_the_line_in_the_loop_though_another_faults_more),
        E2E_TEST(eviction_is_a_transfer_of_its_own),
        E2E_TEST(demand_paging_has_all_the_faults_that_nothing_else_explains),
        E2E_TEST(ping_pong_is_seen_though_one_way_is_prefetched_or_both_ends_are_gpus),
        E2E_TEST(reading_evicted_results_is_no_ping_pong),
        E2E_TEST(overlapping_streams_do_not_hide_waits),
        E2E_TEST_OF(a_call_cannot_save_more_than_it_took, "pageable-async-copy"),
        E2E_TEST_OF(a_call_cannot_save_more_than_it_took, "tiny-copies"),
        E2E_TEST_OF(a_call_cannot_save_more_than_it_took, "sync-in-loop"),
        E2E_TEST(findings_are_ranked_and_the_report_shows_the_best),
        E2E_TEST(a_runtimes_own_calls_are_not_the_users_to_mend),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
