/* `profshim list events` */
#ifndef TOOLS_COMMANDS_LIST_EVENTS_H
#define TOOLS_COMMANDS_LIST_EVENTS_H

#include "tools/catalog/cpu_catalog.h"
#include "tools/table/formats.h"

void list_events(const struct cpu_catalog *catalog, bool with_native, enum format format);

#endif
