/* The loader's own list of modules. Not for signal handlers. */
#ifndef PRELOAD_UNWIND_LOADER_LIST_H
#define PRELOAD_UNWIND_LOADER_LIST_H

#include <link.h>
#include <stdbool.h>

/*
 * dl_iterate_phdr, which a fork waits for: libc would leave the list locked for good in the child.
 * `visit` must not allocate.
 */
void loader_list_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument);

void loader_list_before_fork(void);
void loader_list_after_fork(bool in_child);

#endif
