/* Where a command's result goes: the file named by -o, or with NULL, standard output. */
#ifndef TOOLS_COMMANDS_OUTPUT_H
#define TOOLS_COMMANDS_OUTPUT_H

#include "tools/table/formats.h"

#include <stdbool.h>
#include <stdio.h>

/* These complain on failure. */
FILE *output_open(const char *path);
bool output_close(FILE *stream, const char *path);

/* Makes the folder if the output ends in a slash. Complains on failure. */
bool output_make_folder(const char *output);
/*
 * The same, and if the output is a folder, changes it to a file in there that is named after the
 * input: app.json gives app.WHAT.EXTENSION. `what` may be NULL. The name lasts until the next call.
 */
bool output_choose(const char **output, const char *input, const char *what, const char *extension);

#define HTML_HAS_EVERY_TABLE "HTML has every table; to choose rows or a table, use another format"

/*
 * HTML is of no use on a terminal. In that case alone, this names a file beside the first input,
 * with the suffix, and says so; otherwise it gives the output as it is. The name lasts until the
 * next call.
 */
const char *html_output(enum format format, const char *output, const char *input,
                        const char *suffix);

#endif
