#ifndef TOOLS_RESOLVE_MAPPINGS_H
#define TOOLS_RESOLVE_MAPPINGS_H

#include "tools/resolve/resolver.h"

/* OpenACC's present table, and what the directives copied. After the calls. */
void resolve_mappings(struct resolver *resolver);

#endif
