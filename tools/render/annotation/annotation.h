/* Source lines with their figures beside them, as text. */
#ifndef TOOLS_RENDER_ANNOTATION_ANNOTATION_H
#define TOOLS_RENDER_ANNOTATION_ANNOTATION_H

#include "tools/render/annotation/excerpts.h"

#include <stdio.h>

/* Lines are cut at the width, which may be GRID_ANY_WIDTH. */
void annotation_print(const struct profile *profile, const struct excerpts *excerpts,
                      struct source_files *files, size_t max_width, FILE *stream);
/* The positions of the columns of `figures` that are worth showing, best first. Free them. */
size_t *annotation_columns(const struct excerpts *excerpts, size_t *count);
/* Every reason why a line has no text, or may have the wrong one. NULL if there is none. */
const char *annotation_note(struct pool *pool, const struct excerpts *excerpts,
                            struct source_files *files);

#endif
