/*
 * Each dlopen, dlsym or dlclose frees the text that dlerror has for its thread, and one that fails
 * leaves another. These go round ours, so that the program notices neither. They may nest.
 */
#ifndef PRELOAD_SUPPORT_LOADER_ERROR_H
#define PRELOAD_SUPPORT_LOADER_ERROR_H

struct loader_error;

/* Before glibc 2.34 the program's text cannot be reached, and is lost. */
struct loader_error *loader_error_set_aside(void);
void loader_error_put_back(struct loader_error *error);

#endif
