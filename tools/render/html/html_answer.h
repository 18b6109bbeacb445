/* The answer that the screen opens with, as tables for the page. */
#ifndef TOOLS_RENDER_HTML_HTML_ANSWER_H
#define TOOLS_RENDER_HTML_HTML_ANSWER_H

#include "tools/analyze/tables/cache.h"
#include "tools/source/source_files.h"
#include "tools/support/json_stream.h"

/* Adds the tables `answer`, `answer_splits` and `answer_leads` to a page's data. */
void html_answer_add(struct json_stream *data, struct table_cache *tables,
                     struct source_files *files);

#endif
