/* Runs the threaded recorder, and looks at what it recorded. The harness fails on any race. */
#include "tests/support/counters.h"
#include "tests/threads/workload.h"

/* Older sanitizers cannot cope with the wide address randomisation of newer kernels. */
#define RECORDER                                                                                   \
    "PROFSHIM_OUTPUT=p.json PROFSHIM_TRACE=1 PROFSHIM_INTERVAL_MS=1 "                              \
    "PROFSHIM_SAMPLE_HZ=1000 " WITHOUT_PAPI " $(setarch -R true 2>/dev/null && echo setarch -R) "  \
    "$(dirname $SHIM)/threads/threaded-recorder "                                                  \
    "$PROGRAMS/loading-one.so $PROGRAMS/loading-two.so"

static int64_t calls_of(json_t *sites, const char *api)
{
    int64_t calls = 0;

    for (size_t i = 0; i < json_array_size(sites); i++) {
        json_t *site = json_array_get(sites, i);
        calls += strcmp(string(site, "api"), api) == 0 ? number(site, "calls") : 0;
    }
    return calls;
}

/* The recorder is part of this program, so its own functions stay on the paths. */
static int64_t plugin_calls_through(const char *function)
{
    json_t *paths = table_of("paths", "p.rec");
    int64_t calls = 0;

    for (size_t i = 0; i < json_array_size(paths); i++) {
        json_t *path = json_array_get(paths, i);
        if (!is_null(path, "calls") && strstr(string(path, "path"), function)) {
            calls += number(path, "calls");
        }
    }
    return calls;
}

TEST(threads_record_without_a_race_and_lose_nothing)
{
    assert_int_equal(shell("%s " RECORDER, (char *)*state).status, 0);
    json_t *sites = table_of("sites", "p.rec");

    assert_int_equal(calls_of(sites, "region"), THREADS * TURNS);
    assert_int_equal(calls_of(sites, "api"), THREADS * TURNS);
    assert_int_equal(calls_of(sites, "wrapped"), THREADS * TURNS);
    assert_int_equal(calls_of(sites, "passed on"), THREADS * TURNS);
    assert_int_equal(calls_of(sites, "left open"), THREADS);
    assert_int_equal(plugin_calls_through(";work_one"), THREADS * LOADS / 2);
    assert_int_equal(plugin_calls_through(";work_two"), THREADS * LOADS / 2);
    assert_int_equal(column_sum(table_of("threads", "p.rec"), "threads"), THREADS + 1);
    assert_true(json_array_size(table_of("series", "p.rec")) > 1);
    assert_true(column_sum(table_of("functions", "p.rec"), "cpu_self_ns") > 0);
    /* A region that does not nest has a second event, for its end. */
    struct outcome counted =
        shell("$TOOL export --to perfetto p.rec | grep -v '\"ph\":\"e\"' | grep -c 'passed on'");
    assert_string_equal(counted.out, text("%d\n", THREADS * TURNS));
}

TEST(a_race_would_be_noticed)
{
    assert_string_equal(shell("RACE=1 " RECORDER " 2>&1 | grep -m 1 -o 'data race'").out,
                        "data race\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(threads_record_without_a_race_and_lose_nothing, "PROFSHIM_EVENTS=page-faults"),
        E2E_TEST_OF(threads_record_without_a_race_and_lose_nothing,
                    "LD_PRELOAD=$PROGRAMS/fake-pmu.so FAKE_PMU=4 FAKE_CLOCK=1 "
                    "PROFSHIM_EVENTS=cycles,instructions,branches,branch-misses,cache-references,"
                    "cache-misses"),
        E2E_TEST(a_race_would_be_noticed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
