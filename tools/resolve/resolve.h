/* From a recording's addresses and ticks to a profile's names and nanoseconds. */
#ifndef TOOLS_RESOLVE_RESOLVE_H
#define TOOLS_RESOLVE_RESOLVE_H

#include "include/recording_gpu.h"
#include "tools/profile/profile.h"
#include "tools/resolve/recording_reader.h"

/* What a parent saw of a process that could not finish its own recording. */
struct observed_end {
    int wait_status;
    uint64_t unix_ns;
};

/* Adds one process to the profile. `end` may be NULL. */
void resolve_recording(struct profile *profile, const struct recording *recording,
                       const struct observed_end *end);
/* The same for a file that the user has named, which may be somebody else's. */
void resolve_stored_recording(struct profile *profile, const struct recording *recording);
/* The same for one of several passes, whose calls and samples name no thread. */
void resolve_pass(struct profile *profile, const struct recording *recording,
                  const struct observed_end *end);

/* As a profile_paging has them. */
extern const char *const paging_counter_names[PAGING_REMOTE_MAP + 1];
extern const char *const paging_cause_names[CAUSE_OTHER + 1];

#endif
