/* The recording's samples, by stack and thread. Threads must have been resolved. */
#ifndef TOOLS_RESOLVE_SAMPLES_H
#define TOOLS_RESOLVE_SAMPLES_H

#include "tools/resolve/resolver.h"

void resolve_samples(struct resolver *resolver);

#endif
