/* A list of things that can be measured, followed by those that cannot, by reason. */
#ifndef TOOLS_RENDER_SCREEN_AVAILABILITY_H
#define TOOLS_RENDER_SCREEN_AVAILABILITY_H

#include "tools/table/table.h"

#include <stdio.h>

#define WHY_NOT_COLUMN "why_not"

/* The table's first column has the names. There is a heading, or NULL, for each column to show. */
void availability_print(const struct table *table, const char *const *headings, FILE *stream);

#endif
