/* The names in PROFSHIM_WRAP, and the notes on those that find nothing. One thread at a time. */
#ifndef PRELOAD_WRAP_SELECTION_H
#define PRELOAD_WRAP_SELECTION_H

#include <stdbool.h>

/* `list` may be NULL. */
void selection_start(const char *list);
/* Whether an import of that name is to be measured. */
bool selection_takes(const char *name);

#endif
