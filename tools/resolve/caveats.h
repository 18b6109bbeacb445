/* Adds a note for everything that makes a process's figures less than whole. */
#ifndef TOOLS_RESOLVE_CAVEATS_H
#define TOOLS_RESOLVE_CAVEATS_H

#include "tools/resolve/resolver.h"

/* Last, once all else is resolved. */
/* Less CPU time than this is not worth a remark. */
enum {
    NOTABLE_CPU_NS = 50 * 1000 * 1000
};

void resolve_caveats(struct resolver *resolver);

#endif
