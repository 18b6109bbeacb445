/* What the two routes to CUDA calls share: the calls, and what their arguments say. */
#ifndef PRELOAD_RUNTIMES_CUDA_API_CALLS_H
#define PRELOAD_RUNTIMES_CUDA_API_CALLS_H

#include "include/recording_gpu.h"
#include "preload/recorder/recorder.h"
#include "preload/runtimes/cuda/api/call_arguments.h"

/* What a call changes that we keep track of. */
enum call_effect {
    EFFECT_NONE,
    /* The first argument points to where the address goes. */
    EFFECT_ALLOCATE,
    /* The same, for memory that outlasts its context. */
    EFFECT_ALLOCATE_LASTING,
    /* The same, and the third argument tells the kind of memory: its properties, or its pool. */
    EFFECT_CREATE_HANDLE,
    EFFECT_ALLOCATE_FROM_POOL,
    /* The first argument points to where the handle goes. */
    EFFECT_RETAIN_HANDLE,
    EFFECT_CREATE_POOL,
    EFFECT_GET_POOL,
    /* The first argument is the address. */
    EFFECT_PIN,
    EFFECT_FREE,
    EFFECT_MAP,
    EFFECT_UNMAP,
    EFFECT_RESET,
    EFFECT_START_CAPTURE,
    EFFECT_STOP_CAPTURE,
    EFFECT_BEGIN_GRAPH,
    EFFECT_END_GRAPH,
    /* The third argument is the graph's flags, or points to a structure that begins with them. */
    EFFECT_INSTANTIATE,
    EFFECT_INSTANTIATE_WITH_PARAMETERS,
    EFFECT_ADD_CONDITION,
};

struct cuda_call {
    const char *name;
    enum call_role role;
    enum call_effect effect;
    enum memory_kind memory;
    enum size_rule size_rule;
    /* DIRECTION_PEER stands for DIRECTION_D2D too, where both ends are the same. */
    enum copy_direction direction;
    /* The second is 0 for a call without a per-thread twin. */
    uint16_t ids[2];
    bool is_driver;
    /* ROLE_START_UP only: it has nothing to do once the context exists. */
    bool is_mostly_idle;
    uint8_t size_position;
    uint8_t size_factors;
    uint8_t size_scale;
    /* Where its cudaMemcpyKind is, or 0. */
    uint8_t kind_position;
};

/* In the order of the call table, the runtime's first. */
extern const struct cuda_call cuda_calls[];
extern const size_t cuda_call_count;

static inline bool cuda_call_gives_work(const struct cuda_call *call)
{
    return call->role == ROLE_COPY || call->role == ROLE_SET || call->role == ROLE_LAUNCH ||
           call->role == ROLE_GRAPH_LAUNCH || call->role == ROLE_DECOMPRESS;
}

struct operation cuda_call_operation(const struct cuda_call *call, struct cuda_arguments arguments);
/* Follows pointers in the arguments only if the call succeeded. */
struct call_outcome cuda_call_outcome(const struct cuda_call *call, struct cuda_arguments arguments,
                                      int result);

/* For a call that has allocated: its outcome, but with the padding of rows. */
struct call_outcome cuda_call_footprint(const struct cuda_call *call,
                                        struct cuda_arguments arguments);

extern struct runtime cuda_runtime;

#endif
