/* The lines that `profshim annotate` would show, and no other part of any source file. */
#ifndef TOOLS_RENDER_HTML_HTML_SOURCE_H
#define TOOLS_RENDER_HTML_HTML_SOURCE_H

#include "tools/source/source_files.h"
#include "tools/support/json_stream.h"

/* Adds the tables `source_lines` and `source_note` to a page's data. */
void html_source_add(struct json_stream *data, const struct profile *profile,
                     struct source_files *files);

#endif
