/* Turns the recording's running totals into a time series. */
#ifndef TOOLS_RESOLVE_SERIES_H
#define TOOLS_RESOLVE_SERIES_H

#include "tools/resolve/resolver.h"

void resolve_series(struct resolver *resolver);

#endif
