/* Takes runs into a study, one at a time. */
#ifndef TOOLS_COMPARE_RUNS_H
#define TOOLS_COMPARE_RUNS_H

#include "tools/compare/study.h"

/* The paths end with NULL. The loader has complained on failure. Free the profile either way. */
bool runs_load(struct study *study, struct profile *profile, const char *const *paths);
/* Counts the run as failed if one of its processes did. The profile can then only be freed. */
void runs_add(struct study *study, struct side *side, struct profile *run);
/* Loads and adds the run in one file or folder. Whoever made it has judged its shells. */
void runs_read(struct study *study, struct side *side, const char *path, enum run_kind kind);

/* The reason may be NULL. */
void runs_lose(struct study *study, struct side *side, enum run_kind kind, enum run_status status,
               const char *reason);
void runs_skip(struct study *study, struct side *side, const char *path);
/* Passes on what the suite had to say of a good run. */
void runs_note_result(struct study *study, const struct side *side,
                      const struct results_run *result);

#endif
