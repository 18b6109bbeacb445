/* Runs a command, in a worker, and sees to it that none of its descendants is left. */
#ifndef TOOLS_SUITE_TREE_H
#define TOOLS_SUITE_TREE_H

#include "tools/suite/endings.h"

struct tree_result {
    /* The errno of a command that could not be started, or 0. */
    int start_error;
    pid_t pid;
    int wait_status;
    int64_t wall_ns;
    bool timed_out;
    /* It was cut short because the suite was interrupted. */
    bool interrupted;
};

/* A timeout of 0 is no limit. The ends of the command and its orphans are added to `ends`. */
struct tree_result tree_run(struct words command, double timeout_s, struct endings *ends);

#endif
