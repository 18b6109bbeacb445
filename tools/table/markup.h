/* Plain text in Markdown and LaTeX, so that it reads there as it is. */
#ifndef TOOLS_TABLE_MARKUP_H
#define TOOLS_TABLE_MARKUP_H

#include "tools/support/memory.h"

const char *markup_for_markdown(struct pool *pool, const char *text);
/* Needs no package. A character beyond ASCII, which the font may lack, is given as [U+4E2D]. */
const char *markup_for_latex(struct pool *pool, const char *text);

#endif
