/* Each is defined in the file of its name. */
#ifndef TOOLS_ANALYZE_TABLES_DEFINITIONS_H
#define TOOLS_ANALYZE_TABLES_DEFINITIONS_H

#include "tools/analyze/builder.h"

extern const struct table_definition processes_table;
extern const struct table_definition threads_table;
extern const struct table_definition time_table;
extern const struct table_definition functions_table;
extern const struct table_definition lines_table;
extern const struct table_definition library_calls_table;
extern const struct table_definition sites_table;
extern const struct table_definition paths_table;
extern const struct table_definition kernels_table;
extern const struct table_definition kernel_groups_table;
extern const struct table_definition transfers_table;
extern const struct table_definition gpus_table;
extern const struct table_definition allocations_table;
extern const struct table_definition lifetimes_table;
extern const struct table_definition mappings_table;
extern const struct table_definition mapping_sites_table;
extern const struct table_definition unified_memory_table;
extern const struct table_definition paging_table;
extern const struct table_definition cpu_faults_table;
extern const struct table_definition series_table;
extern const struct table_definition findings_table;

/* All processes in one row, for the one-screen report. It is in processes.c. */
extern const struct table_definition totals_table;

#endif
