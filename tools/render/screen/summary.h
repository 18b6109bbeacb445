/* The one-screen report. */
#ifndef TOOLS_RENDER_SCREEN_SUMMARY_H
#define TOOLS_RENDER_SCREEN_SUMMARY_H

#include "tools/profile/profile.h"

#include <stdio.h>

/* At a program's exit, the warnings that it printed while running are not repeated. */
void summary_print(const struct profile *profile, bool at_exit, FILE *stream);
/* Only what is under its tables, a line for each. */
void summary_print_footnotes(const struct profile *profile, FILE *stream);

#endif
