/* Small jobs on files and folders. Those that fail leave the cause in errno. */
#ifndef TOOLS_SUPPORT_PATHS_H
#define TOOLS_SUPPORT_PATHS_H

#include "tools/support/memory.h"

#include <stdbool.h>

/* With its parents. */
bool paths_make_folder(const char *path);
/* With all that it holds. Links are not followed, and a missing folder is no failure. */
bool paths_remove_folder(const char *path);
bool paths_is_link(const char *path);
const char *paths_absolute(struct pool *pool, const char *path);
/* With links resolved, as far as it exists. */
const char *paths_real(struct pool *pool, const char *path);

bool paths_write_text(const char *path, const char *text);
/* Up to the first NUL. NULL if it cannot be read. */
const char *paths_read_text(struct pool *pool, const char *path);

#endif
