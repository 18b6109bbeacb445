/* Reads a module's file, even one that has been deleted or never had a name. */
#ifndef PRELOAD_UNWIND_MODULE_FILE_H
#define PRELOAD_UNWIND_MODULE_FILE_H

#include "preload/unwind/modules.h"

#include <stddef.h>

struct module_file {
    /* It is read through one of these two. */
    int descriptor;
    char *view;
    size_t view_bytes;
    /* With a view, rounded up to whole pages. */
    uint64_t bytes;
};

enum module_file_state {
    FILE_IN_PLACE,
    /* Its path leads to another file or to none. */
    FILE_GONE,
    /* The same file has other contents now. */
    FILE_OVERWRITTEN,
};

/* All of these are safe in signal handlers. */
enum module_file_state module_file_state(const struct module *module);
bool module_file_open_in_place(const struct module *module, struct module_file *file);
/* The module must be loaded, and stay so meanwhile. */
bool module_file_open_gone(const struct module *module, struct module_file *file);
bool module_file_read(const struct module_file *file, uint64_t offset, void *buffer, size_t bytes);
void module_file_close(const struct module_file *file);

#endif
