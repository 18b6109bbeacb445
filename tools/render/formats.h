/* One whole table in each format. */
#ifndef TOOLS_RENDER_FORMATS_H
#define TOOLS_RENDER_FORMATS_H

#include "tools/analyze/table.h"

#include <stdio.h>

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    /* A whole page, and so not for format_table: see html.h. */
    FORMAT_HTML,
};

bool format_from_name(const char *name, enum format *format);
void format_table(const struct table *table, enum format format, FILE *stream);
/* In quotes if it needs them. */
void format_csv_text(const char *text, FILE *stream);
/* An object with every table under its name, and the notes. */
void format_all_as_json(const struct profile *profile, FILE *stream);

#endif
