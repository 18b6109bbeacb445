/* The library keeps a peak for each thread and path; those of one site need not have coincided. */
#ifndef TOOLS_ANALYZE_PEAKS_H
#define TOOLS_ANALYZE_PEAKS_H

#include "tools/profile/profile.h"

/*
 * For each allocation, the most that its site held of that kind at once; missing if too few
 * lifetimes were kept to tell. Free the result.
 */
int64_t *peaks_of_sites(const struct process *process);

#endif
