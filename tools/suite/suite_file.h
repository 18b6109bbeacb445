/* The INI file that gives variants their folder, build command, environment and arguments. */
#ifndef TOOLS_SUITE_SUITE_FILE_H
#define TOOLS_SUITE_SUITE_FILE_H

#include "tools/suite/suite.h"

/* Adds to the suite's variants. Complains on failure, with the line. */
bool suite_file_read(struct suite *suite, const char *path);

#endif
