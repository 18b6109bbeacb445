/* Finds the failures that a script hides. The first one found goes into the outcome. */
#ifndef TOOLS_SUITE_VERDICT_H
#define TOOLS_SUITE_VERDICT_H

#include "tools/suite/endings.h"

/* Leaves out the command itself. */
void verdict_on_endings(const struct suite *suite, const struct endings *endings, pid_t command,
                        struct step_outcome *outcome);
/* A shell starts no process for a command that it cannot find, and only says so. */
void verdict_on_shell_errors(const char *stderr_path, struct step_outcome *outcome);

#endif
