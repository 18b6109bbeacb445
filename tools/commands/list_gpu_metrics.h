#ifndef TOOLS_COMMANDS_LIST_GPU_METRICS_H
#define TOOLS_COMMANDS_LIST_GPU_METRICS_H

#include "tools/table/formats.h"

/* The chip may be NULL. The names end with NULL; without any, lists all. Returns the exit status.
 */
int list_gpu_metrics(const char *chip, char *const *names, enum format format);

#endif
