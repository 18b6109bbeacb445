#ifndef TOOLS_PROFILE_JSON_READER_H
#define TOOLS_PROFILE_JSON_READER_H

#include "tools/profile/profile.h"

#include <stdio.h>

/* Adds the file's processes to the profile. On failure, complains about `name` and adds none. */
bool profile_read_json(struct profile *profile, FILE *stream, const char *name);
bool profile_load(struct profile *profile, const char *path);
/* Gives a process without metrics those of a JSON array. False if that is damaged. */
bool profile_read_metrics(struct pool *pool, struct process *process, const char *text);

#endif
