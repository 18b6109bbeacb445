/* Runs a command under the shim, and collects the recordings that its processes leave behind. */
#ifndef TOOLS_LAUNCH_LEFTOVERS_H
#define TOOLS_LAUNCH_LEFTOVERS_H

#include "tools/launch/launcher.h"
#include "tools/resolve/resolve.h"

/* The recording of a process that has ended without a report. */
struct leftover {
    const char *path;
    struct file_content content;
    struct recording recording;
    /* The command's own has an end that we saw. */
    bool is_command;
};

struct leftovers {
    struct launch_result result;
    struct observed_end end;
    LIST(struct leftover) list;
    /* The paths, each ended by a NUL. */
    struct file_content paths;
};

/* With `takes_finished`, also those of processes that exited as usual. */
struct leftovers leftovers_of_command(char *const *command, bool takes_finished);
/* For a caller that has run the command itself, with this INTERNAL_RECORDING_LIST. */
struct leftovers leftovers_of_list(const char *list_path);
/* False for a daemon that outlives the command, and for another node's, which cannot be asked. */
bool leftovers_has_died(const struct recording *recording);
/* NULL if we did not see it. */
const struct observed_end *leftovers_end(const struct leftovers *leftovers, size_t position);
void leftovers_free(struct leftovers *leftovers);

#endif
