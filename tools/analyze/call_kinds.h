/* Which of a process's calls a table counts. */
#ifndef TOOLS_ANALYZE_CALL_KINDS_H
#define TOOLS_ANALYZE_CALL_KINDS_H

#include "tools/profile/profile.h"

bool call_is_api(const struct profile_call *call);
/* Not so for one that was made only while capture was off. */
bool call_was_counted(const struct profile_call *call);

#endif
