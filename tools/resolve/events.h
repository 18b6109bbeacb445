/* The process's CPU events and metrics. */
#ifndef TOOLS_RESOLVE_EVENTS_H
#define TOOLS_RESOLVE_EVENTS_H

#include "tools/resolve/resolver.h"

void resolve_events(struct resolver *resolver);

#endif
