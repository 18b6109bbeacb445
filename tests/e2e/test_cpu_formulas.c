/*
 * Every metric of every model against a value that did not come from the catalog. Each case of the
 * fixture says what its values were worked out from.
 */
#include "tests/support/cpu_metric_reports.h"

#include <math.h>

#define CASES "tests/fixtures/cpu-formula-cases.json"
#define RELATIVE_TOLERANCE 1e-6

/* The "counts" or "expected" of all the cases for a model. The caller releases the object. */
static json_t *from_cases(const char *model, const char *part)
{
    json_t *cases = load_json(CASES);
    json_t *merged = json_object();

    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *one_case = json_array_get(cases, i);
        json_t *cpus = json_object_get(one_case, "cpus");

        if (!cpus || lists(cpus, model)) {
            json_object_update(merged, json_object_get(one_case, part));
        }
    }
    json_decref(cases);
    return merged;
}

static const char *joined_keys(json_t *object)
{
    const char *joined = NULL;
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(object, key, value)
    {
        joined = joined ? text("%s,%s", joined, key) : text("%s", key);
    }
    return joined;
}

/* Takes over the counts. */
static json_t *report_on(json_t *counts, const char *model, const char *metrics)
{
    write_profile(json_pack("[o]", process_with(counts, 1)));
    json_decref(counts);
    return json_array_get(metric_rows(model, metrics), 0);
}

static void assert_metric(json_t *row, const char *model, const char *metric, double expected)
{
    double value = metric_value(row, model, metric);

    if (fabs(value - expected) > RELATIVE_TOLERANCE * fabs(expected)) {
        stop_test("%s on %s is %.10g, not %.10g", metric, model, value, expected);
    }
}

static void check_values(json_t *model)
{
    const char *name = string_at(model, "name");
    json_t *expected = from_cases(name, "expected");
    json_t *row = report_on(from_cases(name, "counts"), name, joined_keys(expected));
    const char *metric = NULL;
    json_t *value = NULL;

    json_object_foreach(expected, metric, value)
    {
        assert_metric(row, name, metric, json_number_value(value));
    }
    json_decref(expected);
}

static void check_coverage(json_t *model)
{
    const char *name = string_at(model, "name");
    json_t *expected = from_cases(name, "expected");
    json_t *metrics = cpu_items(name, "metrics");
    const char *metric = NULL;
    json_t *definition = NULL;

    assert_true(json_object_size(metrics) > 0);
    json_object_foreach(metrics, metric, definition)
    {
        if (!json_object_get(expected, metric)) {
            stop_test("%s has no value for %s on %s", CASES, metric, name);
        }
    }
    json_decref(metrics);
    json_decref(expected);
}

/* A metric from the model's usual counts, with one of them changed. */
static void assert_changed(const char *model, const char *event, json_int_t count,
                           const char *metric, double expected)
{
    json_t *counts = from_cases(model, "counts");

    assert_non_null(json_object_get(counts, event));
    json_object_set_new(counts, event, json_integer(count));
    assert_metric(report_on(counts, model, metric), model, metric, expected);
}

TEST(every_metric_has_its_expected_value)
{
    for_each_cpu_model(check_values);
}

TEST(no_metric_lacks_an_expected_value)
{
    for_each_cpu_model(check_coverage);
}

TEST(a_remainder_keeps_its_sign)
{
    assert_changed("skylake", "IDQ_UOPS_NOT_DELIVERED:CORE", 9600000, "backend_bound", -3);
    assert_changed("icelake", "UOPS_RETIRED:SLOTS", 8000000, "bad_speculation", -3);
    assert_changed("zen4", "DISPATCH_STALLS_1:BE_STALLS", 12720000, "smt_contention", -3);
}

TEST(papiprofs_differences_stop_at_zero)
{
    assert_changed("haswell", "CYCLE_ACTIVITY:STALLS_LDM_PENDING", 1, "L1_BOUND%", 0);
    assert_changed("skylake", "CYCLE_ACTIVITY:STALLS_MEM_ANY", 1, "L1_BOUND%", 0);
    assert_changed("sapphirerapids", "EXE_ACTIVITY:BOUND_ON_LOADS", 1, "L1_BOUND%", 0);
    assert_changed("haswell", "CYCLE_ACTIVITY:STALLS_LDM_PENDING", 3000000, "CORE_BOUND%", 0);
    assert_changed("zen5", "CYCLES_NO_RETIRE:NOT_COMPLETE_LOAD_AND_ALU", 1, "CORE_BOUND%", 0);
}

TEST(haswells_fetch_latency_counts_no_more_than_the_threads_cycles)
{
    assert_changed("haswell", "IDQ_UOPS_NOT_DELIVERED:CYCLES_0_UOPS_DELIV_CORE", 5000000,
                   "fetch_latency", 100);
}

/* The usual counts have an IPC of 1.25 and a fetch latency of 9%. */
TEST(broadwells_memory_bound_allows_for_high_ipc_and_a_starved_front_end)
{
    assert_changed("broadwell", "instructions", 8000000, "memory_bound", 19.53488372);
    assert_changed("broadwell", "IDQ_UOPS_NOT_DELIVERED:CYCLES_0_UOPS_DELIV_CORE", 480000,
                   "memory_bound", 28);
}

TEST(the_papiprof_group_has_all_27_from_ivy_bridge_on)
{
    static const char *const models[] = {"ivybridge", "haswell", "broadwell",
                                         "skylake",   "icelake", "sapphirerapids"};

    for (size_t i = 0; i < sizeof models / sizeof models[0]; i++) {
        json_t *groups = cpu_items(models[i], "groups");
        json_t *members = json_object_get(json_object_get(groups, "papiprof"), "metrics");
        json_t *row = report_on(from_cases(models[i], "counts"), models[i], "papiprof");

        assert_int_equal(json_array_size(members), 27);
        for (size_t j = 0; j < json_array_size(members); j++) {
            const char *metric = json_string_value(json_array_get(members, j));
            assert_true(metric_value(row, models[i], metric) > 0);
        }
        json_decref(groups);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(every_metric_has_its_expected_value),
        E2E_TEST(no_metric_lacks_an_expected_value),
        E2E_TEST(a_remainder_keeps_its_sign),
        E2E_TEST(papiprofs_differences_stop_at_zero),
        E2E_TEST(haswells_fetch_latency_counts_no_more_than_the_threads_cycles),
        E2E_TEST(broadwells_memory_bound_allows_for_high_ipc_and_a_starved_front_end),
        E2E_TEST(the_papiprof_group_has_all_27_from_ivy_bridge_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
