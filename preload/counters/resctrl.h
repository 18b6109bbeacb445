/* A resctrl monitoring group's cache occupancy and memory traffic, summed over all caches. */
#ifndef PRELOAD_COUNTERS_RESCTRL_H
#define PRELOAD_COUNTERS_RESCTRL_H

#include "include/recording_format.h"

#include <limits.h>
#include <stdbool.h>

enum {
    RESCTRL_MAX_CACHES = 64
};

/* Zeroed has no group. */
struct resctrl {
    int cache_count;
    int files[RESCTRL_MAX_CACHES][RESCTRL_VALUE_COUNT];
};

/* `setting` is a group's name or folder, or NULL for the one that we are in. False for none. */
bool resctrl_find(const char *setting, char folder[PATH_MAX]);
/* Moves the calling thread, and so those that it starts, into the group. Returns 0 or an errno. */
int resctrl_join(const char *folder);
/* Returns 0 or an errno value. */
int resctrl_open(struct resctrl *group, const char *folder);
/* Safe in signal handlers. */
void resctrl_read(const struct resctrl *group, uint64_t values[RESCTRL_VALUE_COUNT]);

#endif
