/* The names in PROFSHIM_WRAP, and the notes on those that find nothing. One thread at a time. */
#ifndef PRELOAD_RUNTIMES_WRAP_SELECTION_H
#define PRELOAD_RUNTIMES_WRAP_SELECTION_H

#include "preload/intercept/loaded_module.h"

/* `list` may be NULL. */
void selection_start(const char *list);
/* Whether the import is to be measured. */
bool selection_takes(const struct import *import);
/* Notes the patterns that have matched nothing. A fork's child needs them in its own recording. */
void selection_add_notes(void);

#endif
