/* Formats that users often have and profshim does not read, each with what to do instead. */
#ifndef TOOLS_IMPORT_FOREIGN_H
#define TOOLS_IMPORT_FOREIGN_H

#include "tools/import/text/lines.h"

/* These give a whole message, or NULL. This one goes by the first bytes, and looks inside gzip. */
const char *foreign_format_of_start(int descriptor);
/* For a file in which no importer found anything. It reads the lines from their start. */
const char *foreign_format_of_lines(struct lines *lines, int64_t *line_number);

#endif
