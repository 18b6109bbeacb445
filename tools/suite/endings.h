/* How the processes of one run ended, as their parents saw it. */
#ifndef TOOLS_SUITE_ENDINGS_H
#define TOOLS_SUITE_ENDINGS_H

#include "include/process_log_format.h"
#include "tools/suite/suite.h"

#include <sys/types.h>

struct ending {
    struct process_log_entry entry;
    /* It came to the suite, as the command itself and orphans do. */
    bool is_ours;
    /* The suite had to stop it. */
    bool was_stopped;
};

/* Zeroed is empty; free `items`. */
struct endings {
    struct ending *items;
    size_t count;
};

void endings_add(struct endings *endings, pid_t pid, int wait_status, bool was_stopped);
/* Puts the shim's log, which also tells of starts, before what is there. Complains on failure. */
bool endings_add_log(struct endings *endings, const char *path);

/* The start that belongs to an end; NULL for a process without the shim. */
const struct process_log_entry *endings_start_of(const struct endings *endings,
                                                 const struct ending *end);
/* The end of the process that was alive at that time, or NULL. */
const struct ending *endings_find(const struct endings *endings, const char *host, int64_t pid,
                                  uint64_t unix_ns);
/* Such as "exited with 3" or "was killed by signal 11 (Segmentation fault)". */
const char *endings_describe(struct pool *pool, int wait_status);

#endif
