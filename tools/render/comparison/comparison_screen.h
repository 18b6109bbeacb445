/* A comparison for a terminal. */
#ifndef TOOLS_RENDER_COMPARISON_COMPARISON_SCREEN_H
#define TOOLS_RENDER_COMPARISON_COMPARISON_SCREEN_H

#include "tools/compare/comparison.h"

#include <stdio.h>

void comparison_screen_print(const struct comparison *comparison, FILE *stream);
/* Every quantity of every benchmark. */
void comparison_screen_print_quantities(const struct comparison *comparison, FILE *stream);
/* As complaints, for when the screen is not shown. */
void comparison_screen_print_failures(const struct comparison *comparison, FILE *stream);

#endif
