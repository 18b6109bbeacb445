#ifndef TOOLS_PROFILE_JSON_WRITER_H
#define TOOLS_PROFILE_JSON_WRITER_H

#include "tools/profile/profile.h"

#include <stdio.h>

/* The file appears whole or not at all. Complains on failure. */
bool profile_save(const struct profile *profile, const char *path);
/* One line of JSON, for profile_read_metrics. */
void profile_print_metrics(const struct profile_metric *metrics, size_t count, FILE *stream);

#endif
