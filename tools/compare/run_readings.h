#ifndef TOOLS_COMPARE_RUN_READINGS_H
#define TOOLS_COMPARE_RUN_READINGS_H

#include "tools/compare/study.h"

/* Before any run, so that each `enum total` is the number of its quantity. */
void run_readings_start(struct study *study);
/* Adds one run to one of a side's two sets. It erases the places and names in the profile. */
void run_readings_add(struct study *study, struct run_set *set, struct profile *run);

#endif
