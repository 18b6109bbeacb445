/* A recording's last steps: save its profile, remove it, and print the report. */
#ifndef TOOLS_LAUNCH_FINISHING_H
#define TOOLS_LAUNCH_FINISHING_H

#include "tools/resolve/resolve.h"

/* What is on the disk afterwards. Either may be NULL. */
struct saving {
    const char *profile_path;
    const char *kept_recording;
    /* The disk filled up during the run, so that recording lacks the later part. */
    bool is_partial;
};

/* `end` may be NULL. */
void finish_recording(const struct recording *recording, const struct observed_end *end);
/* The same, for one that has been resolved into the profile. */
void finish_profile(struct profile *profile, const struct recording *recording);

/* Its two steps. A profile that cannot go where it should is saved in the state folder. */
struct saving finish_save(struct profile *profile, const struct recording *recording);
void finish_report(struct profile *profile, const struct recording *recording,
                   struct saving saving);

/* From now on, what stderr does not take soon is dropped: a job must end even if nobody reads. */
void finish_never_wait_for_stderr(void);

#endif
