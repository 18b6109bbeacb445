/* The largest rows and most telling columns of a table, as the one-screen report shows them. */
#ifndef TOOLS_RENDER_SCREEN_VIEWS_H
#define TOOLS_RENDER_SCREEN_VIEWS_H

#include "tools/analyze/answer/answer.h"

#include <stdio.h>

/* Each view that has notable rows, after a blank line; then one more, and which were left out. */
void views_print(struct table_cache *tables, const struct answer *answer, FILE *stream);

#endif
