/* Real files of nvprof's in $SAMPLES, against the answers in its EXPECTED.tsv. */
#include "tests/support/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *sample;

static json_t *rows_of(const char *name)
{
    return table_of(name, text("\"$SAMPLES/nvprof/%s\"", sample));
}

/* One of the numbers in the value of the fact that starts so, counted from 0. */
static double expected(const char *fact, int position)
{
    const char *rest = shell("grep -F 'nvprof/%s\t%s' \"$SAMPLES/EXPECTED.tsv\" | cut -f3 | "
                             "sed 's/.*=//'",
                             sample, fact)
                           .out;
    double value = 0;

    for (int i = 0; i <= position; i++) {
        char *end = NULL;
        rest += strcspn(rest, "0123456789");
        assert_true(*rest != '\0');
        value = strtod(rest, &end);
        rest = end;
    }
    return value;
}

static void assert_fact(const char *fact, int position, int64_t value)
{
    assert_int_equal(value, llround(expected(fact, position)));
}

static void assert_paging(const char *fact, const char *event, const char *column)
{
    json_t *paging = row(rows_of("unified-memory"), text("event=%s", event));

    assert_fact(fact, 0, number(paging, "count"));
    if (column) {
        assert_fact(fact, 1, number(paging, column));
    }
}

static void assert_calls(double unit_ns)
{
    json_t *sites = rows_of("sites");

    assert_fact("API calls", 0, (int64_t)json_array_size(sites));
    assert_fact("API calls", 1, column_sum(sites, "calls"));
    assert_int_equal(column_sum(sites, "total_ns"), llround(expected("API calls", 2) * unit_ns));
}

TEST(the_text_summary)
{
    sample = "um-thrash.txt";
    assert_paging("Host To Device", "h2d", "bytes");
    assert_paging("Device To Host", "d2h", "bytes");
    assert_paging("GPU fault groups", "gpu-fault", "gpu_ns");
    assert_paging("Memory thrashes", "page-thrashing", "bytes");
    assert_paging("CPU page faults", "cpu-fault", NULL);
    assert_fact("GPU activities", 0, (int64_t)json_array_size(rows_of("kernels")));
    assert_calls(1);
}

TEST(the_csv_summary)
{
    sample = "um-summary.csv";
    json_t *paging = rows_of("unified-memory");
    const char *stacks = text("$TOOL export --to folded \"$SAMPLES/nvprof/%s\"", sample);
    /* Its one memset is in no table of counts. */
    int64_t sets = occurrences(shell("%s", stacks).out, "[CUDA memset]");
    int64_t copies =
        column_sum(rows_of("transfers"), "count") - number(row(paging, "event=h2d"), "count");

    assert_fact("GPU activities", 0, occurrences(shell("%s", stacks).out, "\n"));
    assert_fact("GPU activities", 1, column_sum(rows_of("kernels"), "calls") + copies + sets);
    assert_int_equal(column_sum(rows_of("processes"), "gpu_ns"),
                     llround(expected("GPU activities", 2) * 1e6));
    assert_calls(1e6);
    assert_paging("HtoD count", "h2d", NULL);
    assert_int_equal(number(row(paging, "event=h2d"), "bytes"),
                     llround(expected("HtoD count", 1) * 0x1p20));
    assert_fact("HtoD count", 2, number(row(paging, "event=cpu-fault"), "count"));
    assert_paging("GPU fault groups", "gpu-fault", NULL);
}

TEST(the_trace)
{
    sample = "um-trace.txt";
    assert_paging("UM HtoD", "h2d", "bytes");
    assert_paging("UM DtoH", "d2h", "bytes");
    assert_paging("GPU fault rows", "gpu-fault", "faults");
    assert_fact("GPU fault rows", 2,
                number(row(rows_of("unified-memory"), "event=cpu-fault"), "count"));
    assert_fact("GPU fault rows", 3,
                number(row(rows_of("unified-memory"), "event=page-thrashing"), "count"));
}

/* The metrics' columns follow all others. Returns the sum of their values. */
static double assert_shape(void)
{
    json_t *kernels = rows_of("kernels");
    int64_t values = 0;
    double sum = 0;

    for (size_t i = 0; i < json_array_size(kernels); i++) {
        json_t *kernel = json_array_get(kernels, i);
        for (void *cell = json_object_iter_at(kernel, "offset");
             (cell = json_object_iter_next(kernel, cell)) != NULL;) {
            values += json_is_number(json_object_iter_value(cell));
            sum += json_number_value(json_object_iter_value(cell));
        }
    }
    assert_fact("rows, kernels", 0, values);
    assert_fact("rows, kernels", 1, (int64_t)json_array_size(kernels));
    assert_true(expected("rows, kernels", 1) * expected("rows, kernels", 2) == (double)values);
    return sum;
}

TEST(the_metrics)
{
    sample = "metrics.csv";
    assert_shape();
    assert_true(fabs(real(json_array_get(rows_of("kernels"), 0), "ipc") - expected("ipc Avg", 0)) <
                1e-9);
    shell("rm -f p.*; $TOOL import \"$SAMPLES/nvprof/%s\" -o p.json", sample);
    assert_fact("rows whose Avg", 0, occurrences(shell("cat p.json").out, "\"unit\":\"level\""));
}

TEST(the_events)
{
    sample = "events.csv";
    assert_fact("sum of Total", 0, llround(assert_shape()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_text_summary), E2E_TEST(the_csv_summary), E2E_TEST(the_trace),
        E2E_TEST(the_metrics),      E2E_TEST(the_events),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
