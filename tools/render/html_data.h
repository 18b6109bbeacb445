/* Tables as the JSON that tools/html/data.js reads. It can stand inside a <script> element. */
#ifndef TOOLS_RENDER_HTML_DATA_H
#define TOOLS_RENDER_HTML_DATA_H

#include "tools/analyze/table.h"

#include <stdio.h>

struct html_data {
    FILE *stream;
    size_t table_count;
};

/* The kind is "report" or "comparison". */
struct html_data html_data_begin(const char *kind, FILE *stream);
/* Of a very long table, only the first rows, which the page then says. */
void html_data_add(struct html_data *data, const char *name, const struct table *table);
/* For a table that would mislead if it were cut short. */
void html_data_add_whole(struct html_data *data, const char *name, const struct table *table);
void html_data_end(struct html_data *data);

#endif
