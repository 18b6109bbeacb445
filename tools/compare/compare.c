#include "tools/compare/compare.h"

#include "tools/compare/pairs.h"
#include "tools/compare/remarks.h"
#include "tools/compare/run_readings.h"
#include "tools/compare/sources.h"

enum comparison_outcome comparison_make(struct comparison *comparison, char **inputs,
                                        struct profile_loader loader)
{
    struct study study;

    *comparison = (struct comparison){0};
    for (size_t i = 0; i < COMPARISON_TABLE_COUNT; i++) {
        comparison->tables[i].name = comparison_table_names[i];
    }
    study_start(&study, comparison, loader);
    remarks_start(&study);
    run_readings_start(&study);

    enum comparison_outcome outcome = sources_read(&study, inputs);
    if (outcome == COMPARISON_MADE) {
        study_finish(&study);
        remarks_finish(&study);
        benchmark_table_build(&study);
        means_table_build(&study);
        quantity_table_build(&study);
        difference_tables_build(&study);
    }
    study_free(&study);
    return outcome;
}
