/* `profshim list metrics` */
#ifndef TOOLS_COMMANDS_LIST_METRICS_H
#define TOOLS_COMMANDS_LIST_METRICS_H

#include "tools/catalog/cpu_catalog.h"
#include "tools/table/formats.h"

void list_metrics(struct cpu_catalog *catalog, enum format format);

#endif
