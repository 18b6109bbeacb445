/* The ways in which imported processes turn out to be parts of one run. */
#ifndef TOOLS_IMPORT_COMBINE_H
#define TOOLS_IMPORT_COMBINE_H

#include "tools/profile/profile.h"

/* Runs of ocount that counted different events of one command. */
void combine_rotated_groups(struct profile *profile);

/* Appends the part's series, that much later, and its notes. */
void combine_series(struct process *whole, const struct process *part, int64_t delay_ns);
/* The others keep their order. */
void combine_remove(struct profile *profile, size_t position);

#endif
