/* What `report --address` and `--host-max` say besides the table's rows. */
#ifndef TOOLS_COMMANDS_ADDRESS_QUERY_H
#define TOOLS_COMMANDS_ADDRESS_QUERY_H

#include "tools/profile/mapping_filter.h"

#include <stdio.h>

/*
 * Filters the profile's mappings and returns how many stay. Tells `remarks` why there are none,
 * which CUDA allocations held the address, and whether the history is incomplete.
 */
size_t address_query_run(struct mapping_filter filter, struct profile *profile, FILE *remarks);

#endif
