/* Reads runs, and fills the tables of their comparison. */
#ifndef TOOLS_COMPARE_COMPARE_H
#define TOOLS_COMPARE_COMPARE_H

#include "tools/compare/comparison.h"

/* The inputs end with NULL. Free the comparison whatever the outcome. */
enum comparison_outcome comparison_make(struct comparison *comparison, char **inputs,
                                        struct profile_loader loader);

#endif
