/* Where a page goes when no -o says so. */
#ifndef TOOLS_COMMANDS_HTML_OUTPUT_H
#define TOOLS_COMMANDS_HTML_OUTPUT_H

#include "tools/table/formats.h"

#define HTML_HAS_EVERY_TABLE "HTML has every table; to choose rows or a table, use another format"

/*
 * HTML is of no use on a terminal. In that case alone, this names a file beside the first input,
 * with the suffix, and says so; otherwise it gives the output as it is. The name lasts until the
 * next call.
 */
const char *html_output(enum format format, const char *output, const char *input,
                        const char *suffix);

#endif
