/* The names in PROFSHIM_WRAP, and the notes on those that find nothing. One thread at a time. */
#ifndef PRELOAD_WRAP_SELECTION_H
#define PRELOAD_WRAP_SELECTION_H

#include "preload/wrap/loaded_module.h"

/* `list` may be NULL. */
void selection_start(const char *list);
/* Whether the import is to be measured. */
bool selection_takes(const struct import *import);

#endif
