/* Adds up the mappings that come too late for a record each. Call under the present table's lock.
 */
#ifndef PRELOAD_RUNTIMES_OPENACC_MAPPING_SUMS_H
#define PRELOAD_RUNTIMES_OPENACC_MAPPING_SUMS_H

#include "include/recording_openacc.h"
#include "preload/support/index.h"

/* Zeroed is empty. */
struct mapping_sums {
    struct index of_sites;
    struct index of_ranges;
};

/* Counts a new mapping, and returns the sum that has it; NULL if the recording is full. */
struct record_mapping_sum *mapping_sums_add(struct mapping_sums *sums, struct mapped_range range);
/* Takes out one that is still mapped, and gets a record after all. */
void mapping_sum_remove(struct record_mapping_sum *sum, const struct record_mapping *mapping);

#endif
