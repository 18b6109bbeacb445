/* The largest rows and most telling columns of a table, as the one-screen report shows them. */
#ifndef TOOLS_RENDER_SCREEN_VIEWS_H
#define TOOLS_RENDER_SCREEN_VIEWS_H

#include "tools/profile/profile.h"

#include <stdio.h>

/* Each view that has rows, after a blank line. */
void views_print(const struct profile *profile, FILE *stream);

#endif
