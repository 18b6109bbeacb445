#include "tools/analyze/call_kinds.h"

#include "tools/support/text.h"

bool call_is_api(const struct profile_call *call)
{
    return !text_equals(call->kind, "main") && !text_equals(call->kind, "region");
}

bool call_was_counted(const struct profile_call *call)
{
    return call->calls > 0 || call->unfinished > 0;
}
