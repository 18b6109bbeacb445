/* The command that runs a benchmark, and which of its programs only help. */
#ifndef TOOLS_SUITE_SCRIPT_H
#define TOOLS_SUITE_SCRIPT_H

#include "tools/suite/suite.h"

#define SCRIPT_NAME "run"

/* For the benchmark's folder, with the variant's arguments and without the launcher. */
struct words script_command(struct pool *pool, const struct step *step);
/* True for a shell script that cannot be using its arguments. */
bool script_ignores_arguments(const struct step *step);

/* A tool whose status is an answer or of no account. Takes the path by which it was executed. */
bool script_is_helper(const struct suite *suite, const char *path);

#endif
