/* What the ways of joining imported processes share. */
#ifndef TOOLS_IMPORT_COMBINE_STEPS_H
#define TOOLS_IMPORT_COMBINE_STEPS_H

#include "tools/profile/profile.h"

/* Moves the points of its series, from the first on, that much later. */
void combine_delay_points(struct process *process, size_t first, int64_t delay_ns);
/* Appends the part's series, that much later, and its notes. */
void combine_series(struct process *whole, const struct process *part, int64_t delay_ns);
/* Has a flag for each process. The others keep their order. */
void combine_remove(struct profile *profile, const bool *is_removed);

#endif
