/* Parses a CPU catalog's formulas, and proves that each name is defined and no metric needs itself.
 */
#ifndef TOOLS_CATALOG_CPU_FORMULAS_H
#define TOOLS_CATALOG_CPU_FORMULAS_H

#include "tools/catalog/cpu_catalog_items.h"

/* These return NULL, or what is wrong and where. */
const char *cpu_formulas_check(struct cpu_catalog *catalog, struct cpu_item *metric);
const char *cpu_formulas_check_all(struct cpu_catalog *catalog);

/* One of the catalog's or of perf's, a raw code, or a PAPI preset. */
bool cpu_formulas_is_event(const struct cpu_catalog *catalog, const char *name);

#endif
