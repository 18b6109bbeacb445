/* The profiles of one run. */
#ifndef TOOLS_SUITE_PROFILES_H
#define TOOLS_SUITE_PROFILES_H

#include "tools/suite/endings.h"

/* Makes profiles of the recordings that crashed and killed processes have left. */
void profiles_finish_leftovers(const char *recording_list, const struct endings *endings);
/* Judges their processes, and moves those that are not the benchmark's out of the timings. */
void profiles_sort_out(const struct suite *suite, const char *run_folder,
                       const struct endings *endings, struct step_outcome *outcome);
/* Complains of the first that is not. */
bool profiles_are_readable(const char *run_folder);

struct footprint {
    /* The largest of any process; 0 if none used the GPU. */
    int64_t peak_gpu_bytes;
    bool uses_managed_memory;
};

struct footprint profiles_footprint(const char *run_folder);

#endif
