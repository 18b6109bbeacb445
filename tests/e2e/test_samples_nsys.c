/* Real output of `nsys stats` and of tools that are not read, in $SAMPLES. */
#include "tests/support/harness.h"
#include "tools/support/memory.h"

#include <math.h>

TEST(the_summaries_give_the_figures_of_the_table_of_answers)
{
    static const char *const samples[] = {"stats-2024.txt", "stats-true-um.txt"};
    static const char *const columns[][2] = {
        {"sites", "calls"},     {"sites", "total_ns"},  {"kernels", "calls"},
        {"kernels", "gpu_ns"},  {"transfers", "count"}, {"transfers", "gpu_ns"},
        {"transfers", "bytes"},
    };

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *path = text("\"$SAMPLES/nsys-stats/%s\"", samples[i]);
        const char *answers =
            shell("grep -F nsys-stats/%s \"$SAMPLES/EXPECTED.tsv\" | cut -f3 | tr -d ',;'",
                  samples[i])
                .out;
        for (size_t j = 0; j < COUNT_OF(columns); j++) {
            char *end = NULL;
            /* The last is in MB. */
            double answer = strtod(answers, &end) * (j + 1 == COUNT_OF(columns) ? 1e6 : 1);
            assert_true(end > answers);
            assert_int_equal(column_sum(table_of(columns[j][0], path), columns[j][1]),
                             llround(answer));
            answers = end;
        }
    }
}

TEST(the_foreign_files_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"ncu.txt", "Nsight Compute"},
        {"kineto.json.gz", "PyTorch"},
        {"nv-acc-time.txt", "NV_ACC_TIME"},
        {"nv-acc-notify.txt", "NV_ACC_NOTIFY"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = shell("$TOOL report - < \"$SAMPLES/foreign/%s\"", cases[i][0]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        E2E_TEST(the_summaries_give_the_figures_of_the_table_of_answers),
        E2E_TEST(the_foreign_files_are_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
