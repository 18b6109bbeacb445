#include "tools/compare/comparison.h"

const char *const comparison_table_names[] = {
    [COMPARISON_BENCHMARKS] = "benchmarks", [COMPARISON_MEANS] = "means",
    [COMPARISON_QUANTITIES] = "quantities", [COMPARISON_KERNELS] = "kernels",
    [COMPARISON_SITES] = "sites",           [COMPARISON_FUNCTIONS] = "functions",
    [COMPARISON_MACHINE] = "machine",       [COMPARISON_NOTES] = "notes",
};

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < COMPARISON_TABLE_COUNT; i++) {
        table_free(&comparison->tables[i]);
    }
    pool_free(&comparison->pool);
}
