#include "preload/runtimes/cuda/api/call_table.h"

#include "preload/runtimes/cuda/api/calls.h"

#define NOTHING .size_rule = SIZE_NOTHING
#define UNTOLD .size_rule = SIZE_UNTOLD
#define ELEMENTS(position, factors, scale)                                                         \
    .size_rule = SIZE_PRODUCT, .size_position = (position), .size_factors = (factors),             \
    .size_scale = (scale)
#define BYTES(position) ELEMENTS(position, 1, 1)
#define AREA(position) ELEMENTS(position, 2, 1)
#define EXTENT(position) .size_rule = SIZE_EXTENT, .size_position = (position)
#define BATCH(position) .size_rule = SIZE_BATCH, .size_position = (position)
#define DESCRIBED(structure) .size_rule = SIZE_##structure

#define NONE .direction = DIRECTION_UNKNOWN
#define ALWAYS(way) .direction = DIRECTION_##way
#define KIND(position) .kind_position = (position)

#define ALLOCATES(kind, effect_) .role = ROLE_ALLOCATE, .memory = (kind), .effect = (effect_)
#define AS_ALLOCATE ALLOCATES(MEMORY_DEVICE, EFFECT_ALLOCATE)
#define AS_ALLOCATE_MANAGED ALLOCATES(MEMORY_MANAGED, EFFECT_ALLOCATE)
#define AS_ALLOCATE_PINNED ALLOCATES(MEMORY_PINNED, EFFECT_ALLOCATE)
#define AS_ALLOCATE_LASTING ALLOCATES(MEMORY_DEVICE, EFFECT_ALLOCATE_LASTING)
#define AS_CREATE_HANDLE ALLOCATES(MEMORY_DEVICE, EFFECT_CREATE_HANDLE)
#define AS_ALLOCATE_FROM_POOL ALLOCATES(MEMORY_DEVICE, EFFECT_ALLOCATE_FROM_POOL)
#define AS_RETAIN_HANDLE .effect = EFFECT_RETAIN_HANDLE
#define AS_CREATE_POOL .effect = EFFECT_CREATE_POOL
#define AS_GET_POOL .effect = EFFECT_GET_POOL
#define AS_PIN ALLOCATES(MEMORY_PINNED, EFFECT_PIN)
#define AS_FREE .role = ROLE_FREE, .effect = EFFECT_FREE
#define AS_MAP .effect = EFFECT_MAP
#define AS_UNMAP .effect = EFFECT_UNMAP
#define AS_RESET .effect = EFFECT_RESET
#define AS_START_CAPTURE .effect = EFFECT_START_CAPTURE
#define AS_STOP_CAPTURE .effect = EFFECT_STOP_CAPTURE
#define AS_MANAGED .role = ROLE_MANAGED
#define AS_COPY .role = ROLE_COPY
#define AS_SET .role = ROLE_SET
#define AS_LAUNCH .role = ROLE_LAUNCH
#define AS_GRAPH_LAUNCH .role = ROLE_GRAPH_LAUNCH
#define AS_SYNCHRONISE .role = ROLE_SYNCHRONISE
#define AS_QUERY .role = ROLE_QUERY
#define AS_DECOMPRESS .role = ROLE_DECOMPRESS
#define AS_START_UP .role = ROLE_START_UP
#define AS_CHOOSE_CONTEXT .role = ROLE_START_UP, .is_mostly_idle = true
#define AS_BEGIN_GRAPH .effect = EFFECT_BEGIN_GRAPH
#define AS_END_GRAPH .effect = EFFECT_END_GRAPH
#define AS_INSTANTIATE .effect = EFFECT_INSTANTIATE
#define AS_INSTANTIATE_WITH_PARAMETERS .effect = EFFECT_INSTANTIATE_WITH_PARAMETERS
#define AS_ADD_CONDITION .effect = EFFECT_ADD_CONDITION
#define AS_OTHER .role = ROLE_OTHER

#define ROW(name_, is_driver_, id, twin_id, effect_, ...)                                          \
    {.name = #name_, .is_driver = (is_driver_), .ids = {id, twin_id}, AS_##effect_, __VA_ARGS__},
#define RUNTIME_IDS(name, version, ...) ROW(name, false, __VA_ARGS__)
#define RUNTIME_ONE(name, version, id, ...) ROW(name, false, id, 0, __VA_ARGS__)
#define RUNTIME_TWO(name, version, id, suffix, ...) ROW(name, false, id, __VA_ARGS__)
#define DRIVER_ONE(name, version, id, ...) ROW(name, true, id, 0, __VA_ARGS__)
#define DRIVER_TWO(name, version, id, suffix, ...) ROW(name, true, id, __VA_ARGS__)

const struct cuda_call cuda_calls[] = {CUDA_RUNTIME_CALLS(RUNTIME_ONE, RUNTIME_TWO, RUNTIME_IDS)
                                           CUDA_DRIVER_CALLS(DRIVER_ONE, DRIVER_TWO)};

const size_t cuda_call_count = sizeof cuda_calls / sizeof cuda_calls[0];
