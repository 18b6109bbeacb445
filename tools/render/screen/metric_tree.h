/* Metrics that have parents, as an indented tree: for the whole run, and its largest parts. */
#ifndef TOOLS_RENDER_SCREEN_METRIC_TREE_H
#define TOOLS_RENDER_SCREEN_METRIC_TREE_H

#include "tools/table/table.h"

#include <stdio.h>

/* Whether the column is drawn in the tree, and so nowhere else. */
bool metric_tree_has(const struct table *table, size_t column);
void metric_tree_print(const struct profile *profile, FILE *stream);

#endif
