/* One whole table in each format. */
#ifndef TOOLS_TABLE_FORMATS_H
#define TOOLS_TABLE_FORMATS_H

#include "tools/support/json_stream.h"
#include "tools/table/table.h"

#include <stdio.h>

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    /* A whole page, and so not for format_table: see html.h. */
    FORMAT_HTML,
    FORMAT_MARKDOWN,
    FORMAT_LATEX,
};

extern const char *const format_extensions[];

void format_table(const struct table *table, enum format format, FILE *stream);
/* As text, for a table that has its rows. Shortens names, and puts columns in further blocks. */
void format_fitted_table(const struct table *table, size_t max_width, FILE *stream);
/* In quotes if it needs them. */
void format_csv_text(const char *text, FILE *stream);

/* For a document of several tables, each an array of objects. */
extern const struct json_style format_json_style;
void format_json_put_table(struct json_stream *json, const char *key, const struct table *table);

#endif
