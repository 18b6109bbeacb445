/* Finds, in a kernel's demangled name, the code that its author would look for. */
#ifndef TOOLS_ANALYZE_KERNELS_SUBJECT_H
#define TOOLS_ANALYZE_KERNELS_SUBJECT_H

#include "tools/support/memory.h"

struct kernel_subject {
    /* Without template arguments: "hydro::advect", and "advect". */
    const char *qualified;
    const char *plain;
    /* "<float, 4>", if the subject is the kernel itself. Otherwise empty. */
    const char *arguments;
    /* Words that tell it from the subject's other lambdas or directives, such as "#2". */
    const char *position;
};

/* Any text is taken, and is its own subject if it is no name. The texts live in the pool. */
struct kernel_subject kernel_subject_of(struct pool *pool, const char *kernel);

#endif
