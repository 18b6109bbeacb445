/* Reads what the catalog's files give one CPU model, and checks it. */
#ifndef TOOLS_CATALOG_CPU_CATALOG_H
#define TOOLS_CATALOG_CPU_CATALOG_H

#include "tools/catalog/cpu_catalog_items.h"

/* Returns NULL, or what is wrong with a file. Close it either way. */
const char *cpu_catalog_open(struct cpu_catalog *catalog, const struct cpu_files *files,
                             const struct cpu_model *model);
/* For a quick look: without the items that are for all CPUs, and with no formula parsed. */
const char *cpu_catalog_open_specific(struct cpu_catalog *catalog, const struct cpu_files *files,
                                      const struct cpu_model *model);
void cpu_catalog_close(struct cpu_catalog *catalog);

#endif
