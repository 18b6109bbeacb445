/* What the processes of one run of `profshim suite` append to a log, so that each can be judged. */
#ifndef PROFSHIM_PROCESS_LOG_FORMAT_H
#define PROFSHIM_PROCESS_LOG_FORMAT_H

#include <stdint.h>

enum process_log_event {
    PROCESS_LOG_EXEC,
    PROCESS_LOG_FORK,
    /* Written by the parent that waited for the process. */
    PROCESS_LOG_END,
};

struct process_log_entry {
    int32_t event;
    int32_t pid;
    int32_t wait_status;
    uint64_t unix_ns;
    char host[72];
    /* Exec and fork: the end of the path that was executed. End: the parent's program. */
    char program[256];
};

#endif
