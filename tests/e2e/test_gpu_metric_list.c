/* `profshim list gpu-metrics`, and with it the catalog, against NVIDIA's own CUPTI. */
#include "tests/support/harness.h"

#include "preload/runtimes/cuda/metrics/host.h"

#include <unistd.h>

static const char *use_cupti(const char *path)
{
    require(HAVE_RANGE_PROFILER, "the headers of CUDA 12.6 Update 2 or later");
    require(access(path, R_OK) == 0, text("NVIDIA's %s", strrchr(path, '/') + 1));
    /* It loads libraries with RTLD_DEEPBIND, which a sanitizer forbids. */
    return text("TOOL=$PLAIN_TOOL; PROFSHIM_CUPTI_LIB=%s", path);
}

static const char *cupti_13(void)
{
    return use_cupti(CUDA_LIBRARIES "/libcupti.so.13");
}

static const char *cupti_12(void)
{
    const char *home = getenv("CUDA12_HOME");

    require(home != NULL, "CUDA12_HOME");
    return use_cupti(text("%s/lib/libcupti.so.12", home));
}

/* The caller frees it. */
static json_t *list(const char *settings, const char *arguments)
{
    struct outcome run = shell("%s $TOOL list gpu-metrics --format json %s", settings, arguments);
    json_t *rows = json_loads(run.out, 0, NULL);

    assert_string_equal(run.err, "");
    assert_int_equal(run.status, 0);
    assert_non_null(rows);
    return rows;
}

static void assert_every_formula_is_accepted(const char *settings, const char *chip)
{
    json_t *rows = list(settings, text("--chip %s", chip));
    size_t accepted = 0;

    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *metric = json_array_get(rows, i);
        if (is_null(metric, "formula")) {
            assert_false(is_null(metric, "why_not"));
        } else if (is_null(metric, "passes")) {
            stop_test("CUPTI refuses %s on %s", string(metric, "metric"), chip);
        } else {
            accepted++;
        }
    }
    assert_in_range(accepted, 150, json_array_size(rows));
    json_decref(rows);
}

TEST(cupti_13_accepts_every_formula)
{
    assert_every_formula_is_accepted(cupti_13(), *state);
}

TEST(cupti_12_accepts_every_formula)
{
    assert_every_formula_is_accepted(cupti_12(), *state);
}

TEST(the_default_set_takes_one_pass_on_every_generation)
{
    static const char *const chips[] = {"TU104", "GA100", "AD102", "GH100", "GB100", "GB202"};
    const char *settings = cupti_13();

    for (size_t i = 0; i < sizeof chips / sizeof chips[0]; i++) {
        json_t *rows = list(settings, text("--chip %s default", chips[i]));
        assert_int_equal(count_rows(rows, "passes=1|passes_together=1"), 5);
        json_decref(rows);
    }
}

TEST(passes_are_shown_alone_and_together)
{
    struct outcome run =
        shell("%s $TOOL list gpu-metrics --chip gh100 ipc,flop_count_sp cf_issued", cupti_13());

    assert_int_equal(run.status, 0);
    assert_contains(run.out, "ipc (ratio), passes: 1\n");
    assert_contains(run.out, "  = sm__inst_executed.avg.per_cycle_active\n");
    assert_contains(run.out, "cf_issued (count), passes: n/a\n");
    assert_contains(run.out, "Not available: issued instructions");
    assert_contains(run.out, "Passes together: 2\n");
}

TEST(cupti_judges_perfworks_names)
{
    json_t *rows = list(cupti_13(), "--chip GH100 dram__bytes.sum dram__bytes dram__nothing.sum");

    row(rows, "metric=dram__bytes.sum|unit=bytes|passes=1");
    assert_contains(string(row(rows, "metric=dram__bytes|passes="), "why_not"), "needs an ending");
    assert_contains(string(row(rows, "metric=dram__nothing.sum|passes="), "why_not"),
                    "does not offer it");
    json_decref(rows);
}

TEST(metrics_that_do_not_mix_are_pointed_out)
{
    struct outcome run =
        shell("%s $TOOL list gpu-metrics --chip GH100 ipc pcie_total_data_received", cupti_13());

    assert_contains(run.out, "Passes together: n/a\n");
    assert_contains(run.err, "PCIe and NVLink metrics need a run of their own");
}

int main(void)
{
    /* One chip for each combination of the groups in catalog/gpu/chips.json. */
    const struct CMUnitTest tests[] = {
        E2E_TEST_OF(cupti_13_accepts_every_formula, "TU104"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "TU116"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "GA100"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "GA102"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "GA10B"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "AD102"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "GH100"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "GB100"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "GB10B"),
        E2E_TEST_OF(cupti_13_accepts_every_formula, "GB202"),
        E2E_TEST_OF(cupti_12_accepts_every_formula, "GH100"),
        E2E_TEST(the_default_set_takes_one_pass_on_every_generation),
        E2E_TEST(passes_are_shown_alone_and_together),
        E2E_TEST(cupti_judges_perfworks_names),
        E2E_TEST(metrics_that_do_not_mix_are_pointed_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
