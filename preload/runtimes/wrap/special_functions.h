/* The functions that must not be wrapped, and those whose calls we have to know of. */
#ifndef PRELOAD_RUNTIMES_WRAP_SPECIAL_FUNCTIONS_H
#define PRELOAD_RUNTIMES_WRAP_SPECIAL_FUNCTIONS_H

#include "preload/intercept/loaded_module.h"

#include <stdbool.h>

enum watch {
    WATCH_NONE,
    /* These two end calls that will never return. */
    WATCH_JUMP,
    WATCH_CATCH,
    /* It sets up a stack, which may be an array on the thread's own. */
    WATCH_NEW_CONTEXT,
    WATCH_SWITCH,
    /* These make a process without running the fork handlers; the second may. */
    WATCH_NEW_PROCESS,
    WATCH_SYSTEM_CALL,
};

enum watch special_functions_watch(const char *name);
/* Why the function cannot be wrapped, as a clause; NULL if it can. */
const char *special_functions_refusal(const struct import *import);

/* `*` matches any text, and `?` any byte. Unlike fnmatch, it needs neither locale nor memory. */
bool name_matches(const char *pattern, const char *name);

#endif
