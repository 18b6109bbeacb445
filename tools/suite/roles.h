/* Tells the programs that a script measures from those that only help it. */
#ifndef TOOLS_SUITE_ROLES_H
#define TOOLS_SUITE_ROLES_H

#include "tools/suite/suite.h"

/* A tool whose status is an answer or of no account. Takes the path by which it was executed. */
bool role_is_helper(const struct suite *suite, const char *path);

#endif
