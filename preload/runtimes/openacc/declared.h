/*
 * The global variables that `declare` names. libgomp enters them in its table when it loads the
 * device's code, without any call that we could see. Use these under the present table's lock.
 */
#ifndef PRELOAD_RUNTIMES_OPENACC_DECLARED_H
#define PRELOAD_RUNTIMES_OPENACC_DECLARED_H

#include <stddef.h>
#include <stdint.h>

enum declaration {
    NOT_DECLARED,
    /* By create, copyin or device_resident: it is always present, so no clause maps it. */
    DECLARED_PRESENT,
    /* By link: clauses map it as usual, but libgomp calls it present even when it is not. */
    DECLARED_LINK,
};

/* Of a variable that shares a byte with the range. */
enum declaration declared_at(uintptr_t host, size_t bytes);
/* Takes a static range that is not known to be declared for one that is always present. */
void declared_assume(uintptr_t host, size_t bytes);

/* For the child of a fork. It takes no lock. */
void declared_forget(void);

#endif
