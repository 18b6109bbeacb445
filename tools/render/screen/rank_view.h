/* The one-screen report's part on ranks: how unevenly time is spread, and which ranks fell out. */
#ifndef TOOLS_RENDER_SCREEN_RANK_VIEW_H
#define TOOLS_RENDER_SCREEN_RANK_VIEW_H

#include "tools/analyze/tables/cache.h"

#include <stdio.h>

/* Prints nothing for fewer than two ranks. */
void rank_view_print(struct table_cache *tables, FILE *stream);

#endif
