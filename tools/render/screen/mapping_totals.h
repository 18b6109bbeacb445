/* The lines on OpenACC's present table in the one-screen report. */
#ifndef TOOLS_RENDER_SCREEN_MAPPING_TOTALS_H
#define TOOLS_RENDER_SCREEN_MAPPING_TOTALS_H

#include "tools/profile/profile.h"

#include <stdio.h>

/* Nothing where no table was followed. */
void mapping_totals_print(const struct profile *profile, FILE *stream);

#endif
