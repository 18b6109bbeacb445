/* Wrapped calls nest, so their times can be added up only in this form. */
#ifndef TOOLS_ANALYZE_OWN_TIME_H
#define TOOLS_ANALYZE_OWN_TIME_H

#include "tools/profile/profile.h"

/* A call's time, less that of the API calls and wrapped calls inside it. */
static inline int64_t call_own_ns(const struct profile_call *call)
{
    return call->nested_ns == MISSING ? call->total_ns
                                      : amount_remainder(call->total_ns, call->nested_ns);
}

#endif
