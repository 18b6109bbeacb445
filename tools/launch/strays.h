/* The recordings in the state folder whose profiles were meant for another folder. */
#ifndef TOOLS_LAUNCH_STRAYS_H
#define TOOLS_LAUNCH_STRAYS_H

#include "tools/support/memory.h"

/*
 * Moves to the folder those of its processes that are known to have died, and says so. Returns the
 * paths of the rest, ended by NULL.
 */
const char **strays_fetch(struct pool *pool, const char *folder);
/* Where the recording that would have this path is kept. Otherwise, the path itself. */
const char *strays_find(struct pool *pool, const char *path);
/*
 * A recording claims its profile's name. This renames those that killed runs in the working folder
 * have left for this value of PROFSHIM_OUTPUT, so that the next run gets the name.
 */
void strays_free_name(const char *output);

#endif
