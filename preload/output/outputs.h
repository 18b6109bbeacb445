/* Where this process's recording, profile and report go. */
#ifndef PRELOAD_OUTPUT_OUTPUTS_H
#define PRELOAD_OUTPUT_OUTPUTS_H

#include "preload/output/path_pattern.h"

#include <stdbool.h>

/* Works the paths out from the settings, and touches no file. */
void outputs_choose(const struct pattern_values *values);
/* Empties a report file left by an earlier run. Each process of this one appends to it. */
void outputs_start_report(void);

/*
 * Claims a profile's name that no other process has, and moves the recording into a file, beside
 * it or in the state folder. Only the first call does anything. Safe in signal handlers.
 */
void outputs_claim(void);
/* Marks the process as one that gets a report, and claims its outputs. */
void outputs_require_report(void);
/* The same, if it has used enough CPU time. */
void outputs_require_report_by_cpu(void);
/* False for a descendant that only used CPU time, and whose stderr is not the run's. */
bool outputs_may_print(void);

/* Call before the report, in case the folder has been renamed. */
void outputs_follow_working_folder(void);

/* Lets `profshim run` know that the library was loaded, and where the recording is, if any. */
void outputs_tell_run(void);

/* Looks among the names that this process may have given a recording when it had these values. */
bool outputs_find_recording(const struct pattern_values *values, bool (*is_sought)(const char *),
                            char path[PATH_MAX]);

/* "" while the recording is in memory only. */
const char *outputs_recording_path(void);
/* The profile's path with another ending. False if the profile goes to no file. */
bool outputs_name_beside_profile(const char *ending, char path[PATH_MAX]);

#endif
