#include "tools/profile/profile.h"
#include "tools/support/text.h"

struct named_traits {
    const char *name;
    unsigned traits;
};

static const struct named_traits kinds[] = {
    {"cuda", CALL_OF_RUNTIME | CALL_MAY_USE_GPU},
    {"openacc", CALL_OF_RUNTIME | CALL_MAY_USE_GPU | CALL_MAPS_DATA},
    {"region", CALL_IS_REGION},
    {"wrap", CALL_IS_WRAPPED},
    {"main", CALL_IS_MAIN},
    {NULL, CALL_OF_RUNTIME},
};

static const struct named_traits roles[] = {
    {"launch", CALL_LAUNCHES | CALL_GIVES_GPU_WORK},
    {"graph-launch", CALL_LAUNCHES_GRAPH | CALL_GIVES_GPU_WORK},
    {"copy", CALL_COPIES | CALL_GIVES_GPU_WORK},
    {"set", CALL_GIVES_GPU_WORK},
    {"decompress", CALL_GIVES_GPU_WORK},
    {"allocate", CALL_ALLOCATES},
    {"synchronise", CALL_WAITS_FOR_GPU},
    {NULL, 0},
};

static unsigned traits_of(const struct named_traits *table, const char *name)
{
    while (table->name && !text_equals(table->name, name)) {
        table++;
    }
    return table->traits;
}

bool kind_has(const char *kind, unsigned traits)
{
    return kind && traits_of(kinds, kind) & traits;
}

bool call_has(const struct profile_call *call, unsigned traits)
{
    unsigned of_kind = traits_of(kinds, call->kind);

    /* The roles above are about a GPU, so another runtime's copy is none of these. */
    return (of_kind | (of_kind & CALL_MAY_USE_GPU ? traits_of(roles, call->role) : 0)) & traits;
}

bool call_was_counted(const struct profile_call *call)
{
    return call->calls > 0 || call->unfinished > 0;
}

int64_t call_own_ns(const struct profile_call *call)
{
    return call->nested_ns == MISSING ? call->total_ns
                                      : amount_remainder(call->total_ns, call->nested_ns);
}
