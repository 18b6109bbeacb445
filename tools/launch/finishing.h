/* A recording's last steps: save its profile, remove it, and print the report. */
#ifndef TOOLS_LAUNCH_FINISHING_H
#define TOOLS_LAUNCH_FINISHING_H

#include "tools/resolve/resolve.h"

/* `end` may be NULL. If the profile cannot be saved, the recording is kept. */
bool finish_recording(const struct recording *recording, const struct observed_end *end);
/* The same, for one that has been resolved into the profile. */
bool finish_profile(struct profile *profile, const struct recording *recording);

#endif
