/* The top of the one-screen report: where the time went, and the lines to change. */
#ifndef TOOLS_RENDER_SCREEN_ANSWER_VIEW_H
#define TOOLS_RENDER_SCREEN_ANSWER_VIEW_H

#include "tools/analyze/answer/answer.h"
#include "tools/source/source_files.h"

#include <stdio.h>

void answer_view_print_splits(const struct answer *answer, FILE *stream);
void answer_view_print_leads(const struct answer *answer, struct source_files *sources,
                             FILE *stream);

#endif
