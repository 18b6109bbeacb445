/* Runs a command with the shim preloaded. */
#ifndef TOOLS_LAUNCH_LAUNCHER_H
#define TOOLS_LAUNCH_LAUNCHER_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct launch_result {
    pid_t pid;
    int wait_status;
    /* The errno of a command that could not be started, or 0. */
    int start_error;
    /* Someone asked the run to end, whatever the command made of that. */
    bool was_interrupted;
};

/* Beside the tool, or in ../lib. */
bool launcher_find_library(char path[PATH_MAX]);
/* Makes the next command the first process of a new run. Complains on failure. */
bool launcher_preload(const char *library);
/*
 * Waits for the command, and passes on to it the signals that are sent to us alone. Afterwards,
 * only those that ask us to end or stop are unblocked again.
 */
struct launch_result launcher_run(char *const *command);

#endif
