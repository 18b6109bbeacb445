/* What the one-screen report shows of a series that another tool measured. */
#ifndef TOOLS_RENDER_SCREEN_SERIES_VIEW_H
#define TOOLS_RENDER_SCREEN_SERIES_VIEW_H

#include "tools/profile/profile.h"

#include <stdio.h>

/* A row for each event, and if there are several scopes, one for each of the first few. */
void series_view_print(const struct process *process, FILE *stream);

#endif
