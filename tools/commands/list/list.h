/* What `profshim list` can list, each in the file of its name. */
#ifndef TOOLS_COMMANDS_LIST_LIST_H
#define TOOLS_COMMANDS_LIST_LIST_H

#include "tools/catalog/cpu_catalog.h"
#include "tools/table/formats.h"

void list_events(const struct cpu_catalog *catalog, bool with_native, enum format format);
void list_metrics(struct cpu_catalog *catalog, enum format format);
/* The chip may be NULL. The names end with NULL; none means all. Returns the exit status. */
int list_gpu_metrics(const char *chip, char *const *names, enum format format);

#endif
