/* Tables as the JSON that tools/html/data.js reads. It can stand inside a <script> element. */
#ifndef TOOLS_RENDER_HTML_HTML_DATA_H
#define TOOLS_RENDER_HTML_HTML_DATA_H

#include "tools/support/json_stream.h"
#include "tools/table/table.h"

#include <stdio.h>

/* The kind is "report" or "comparison". */
void html_data_begin(struct json_stream *json, const char *kind, FILE *stream);
/* Of a very long table, only the first rows, which the page then says. */
void html_data_add(struct json_stream *json, const char *name, const struct table *table);
void html_data_add_and_free(struct json_stream *json, const char *name, struct table table);
/* The same, for a table that holds only the first of so many rows. */
void html_data_add_first(struct json_stream *json, const char *name, struct table table,
                         size_t row_count);
/* A table with one `text`, which is empty for NULL. */
void html_data_add_text(struct json_stream *json, const char *name, const char *text);
/* For a table that would mislead if it were cut short. */
void html_data_add_whole(struct json_stream *json, const char *name, const struct table *table);
void html_data_end(struct json_stream *json);

#endif
