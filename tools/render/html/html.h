/* One HTML file that needs nothing else. The files in tools/html/ draw it from the tables. */
#ifndef TOOLS_RENDER_HTML_HTML_H
#define TOOLS_RENDER_HTML_HTML_H

#include "tools/compare/comparison.h"

#include <stdio.h>

/* `part` says what a filter has left of the run; NULL for all of it. */
void html_write_report(const struct profile *profile, const char *part, FILE *stream);
void html_write_comparison(const struct comparison *comparison, FILE *stream);

#endif
