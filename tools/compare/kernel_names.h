#ifndef TOOLS_COMPARE_KERNEL_NAMES_H
#define TOOLS_COMPARE_KERNEL_NAMES_H

#include "tools/support/memory.h"

/*
 * "ns::scale<float, 4>", however a tool spells it. The parameters go, since they often differ
 * between two versions of a program. NULL stays NULL.
 */
const char *kernel_name_to_match(struct pool *pool, const char *kernel);

#endif
