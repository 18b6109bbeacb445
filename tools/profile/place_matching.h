/* Finds one process's frames and paths in another's, by their names. */
#ifndef TOOLS_PROFILE_PLACE_MATCHING_H
#define TOOLS_PROFILE_PLACE_MATCHING_H

#include "tools/profile/profile.h"
#include "tools/support/interner.h"

/* Each key's first position in a list whose items may share keys. Zeroed is empty. */
struct positions {
    struct interner keys;
    LIST(int64_t) by_number;
};

/* Gives `otherwise` to a key's number that is new. */
int64_t positions_find(struct positions *positions, size_t number, int64_t otherwise);
void positions_free(struct positions *positions);

size_t place_number_frame(struct interner *interner, const struct profile_frame *frame);
/* For each of the other's paths, the process's, which is added if need be. Free the array. */
int64_t *place_match_paths(struct pool *pool, struct process *process, const struct process *other);

#endif
