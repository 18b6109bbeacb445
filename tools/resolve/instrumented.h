/* The exact counts of functions that were compiled with -finstrument-functions. */
#ifndef TOOLS_RESOLVE_INSTRUMENTED_H
#define TOOLS_RESOLVE_INSTRUMENTED_H

#include "tools/resolve/resolver.h"

/* It comes before the samples, whose rows depend on it. */
void resolve_instrumented(struct resolver *resolver);

#endif
