/* Source lines with their figures beside them, as text. */
#ifndef TOOLS_RENDER_ANNOTATION_ANNOTATION_H
#define TOOLS_RENDER_ANNOTATION_ANNOTATION_H

#include "tools/render/annotation/excerpts.h"

#include <stdio.h>

/* Lines are cut at the width, which may be GRID_ANY_WIDTH. */
void annotation_print(const struct profile *profile, const struct excerpts *excerpts,
                      struct source_files *files, size_t max_width, FILE *stream);

#endif
