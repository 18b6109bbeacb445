#include "preload/runtimes/cuda/api/calls.h"

#include "preload/runtimes/cuda/api/array_sizes.h"

#include <cuda.h>
#include <driver_types.h>
#include <string.h>

enum {
    PITCHED_POINTER_WORDS = sizeof(struct cudaPitchedPtr) / sizeof(uintptr_t)
};

static enum copy_direction direction_of_kind(uint32_t kind)
{
    switch (kind) {
    case cudaMemcpyHostToHost:
        return DIRECTION_H2H;
    case cudaMemcpyHostToDevice:
        return DIRECTION_H2D;
    case cudaMemcpyDeviceToHost:
        return DIRECTION_D2H;
    case cudaMemcpyDeviceToDevice:
        return DIRECTION_D2D;
    default:
        return DIRECTION_UNKNOWN;
    }
}

static enum copy_direction direction_between(CUmemorytype source, CUmemorytype destination)
{
    if (source == CU_MEMORYTYPE_UNIFIED || destination == CU_MEMORYTYPE_UNIFIED) {
        return DIRECTION_UNKNOWN;
    }
    if (source == CU_MEMORYTYPE_HOST) {
        return destination == CU_MEMORYTYPE_HOST ? DIRECTION_H2H : DIRECTION_H2D;
    }
    return destination == CU_MEMORYTYPE_HOST ? DIRECTION_D2H : DIRECTION_D2D;
}

static enum copy_direction peer_unless(bool is_one_gpu)
{
    return is_one_gpu ? DIRECTION_D2D : DIRECTION_PEER;
}

static enum copy_direction described_direction(enum size_rule rule, const void *description)
{
    const struct cudaMemcpy3DParms *runtime_3d = description;
    const struct cudaMemcpy3DPeerParms *runtime_peer = description;
    const CUDA_MEMCPY2D *driver_2d = description;
    const CUDA_MEMCPY3D *driver_3d = description;
    const CUDA_MEMCPY3D_PEER *driver_peer = description;

    switch (description ? rule : SIZE_UNTOLD) {
    case SIZE_RUNTIME_3D:
        return direction_of_kind(runtime_3d->kind);
    case SIZE_RUNTIME_PEER:
        return peer_unless(runtime_peer->srcDevice == runtime_peer->dstDevice);
    case SIZE_DRIVER_2D:
        return direction_between(driver_2d->srcMemoryType, driver_2d->dstMemoryType);
    case SIZE_DRIVER_3D:
        return direction_between(driver_3d->srcMemoryType, driver_3d->dstMemoryType);
    case SIZE_DRIVER_PEER:
        return peer_unless(driver_peer->srcContext == driver_peer->dstContext);
    default:
        return DIRECTION_UNKNOWN;
    }
}

static enum copy_direction direction_of(const struct cuda_call *call,
                                        struct cuda_arguments arguments)
{
    if (call->role != ROLE_COPY || !cuda_arguments_are_known(arguments)) {
        return call->direction;
    }
    if (call->kind_position != 0) {
        return direction_of_kind(cuda_argument_int(arguments, call->kind_position));
    }
    if (call->size_rule >= SIZE_RUNTIME_3D) {
        return described_direction(call->size_rule, cuda_argument_pointer(arguments, 0));
    }
    /* Each end's address is followed by its context, or by its device's number. */
    if (call->direction == DIRECTION_PEER) {
        return peer_unless(
            call->is_driver ? cuda_argument_word(arguments, 1) == cuda_argument_word(arguments, 3)
                            : cuda_argument_int(arguments, 1) == cuda_argument_int(arguments, 3));
    }
    return call->direction;
}

static enum call_route route_of(const struct cuda_call *call, struct cuda_arguments arguments)
{
    if (arguments.wrapped) {
        return ROUTE_DIRECT;
    }
    return call->is_driver ? ROUTE_DRIVER_CALLBACK : ROUTE_RUNTIME_CALLBACK;
}

struct operation cuda_call_operation(const struct cuda_call *call, struct cuda_arguments arguments)
{
    enum copy_direction direction = direction_of(call, arguments);

    return (struct operation){
        /* __cudaLaunchKernel is what CUDA 13 makes of <<<>>>. */
        .name = call->name[0] == '_' ? call->name + strlen("__") : call->name,
        .id = (uintptr_t)call + direction,
        .kind = CALL_API,
        .runtime = &cuda_runtime,
        .role = call->role,
        .direction = direction,
        .route = route_of(call, arguments),
    };
}

static uint64_t product(struct cuda_arguments arguments, size_t position, size_t factors)
{
    uint64_t result = 1;

    for (size_t i = 0; i < factors; i++) {
        result *= cuda_argument_word(arguments, position + i);
    }
    return result;
}

/* Of the words before it, one is an integer or a pointer, and any others a pitched pointer. */
static const struct cudaExtent *extent_at(struct cuda_arguments arguments, size_t position)
{
    if (!arguments.wrapped) {
        return (const void *)((const uintptr_t *)arguments.parameters + position);
    }
    if (MACHINE_PASSES_LARGE_BY_ADDRESS) {
        return cuda_argument_pointer(arguments, 1 + position / PITCHED_POINTER_WORDS);
    }
    return (const void *)(arguments.wrapped->frame->stack_arguments + position - 1);
}

static uint64_t batch_bytes(struct cuda_arguments arguments, size_t position)
{
    const size_t *sizes = cuda_argument_pointer(arguments, position);
    uint64_t bytes = 0;

    for (size_t i = 0; i < cuda_argument_word(arguments, position + 1); i++) {
        bytes += sizes[i];
    }
    return bytes;
}

static struct call_outcome sized(uint64_t bytes)
{
    return (struct call_outcome){.bytes = bytes};
}

/* With an array on either side, the extent counts its elements. */
static struct call_outcome extent_outcome(struct cudaExtent extent, bool involves_array)
{
    return involves_array ? (struct call_outcome){.unsized = true}
                          : sized(extent.width * extent.height * extent.depth);
}

static struct call_outcome described_outcome(enum size_rule rule, const void *description)
{
    const struct cudaMemcpy3DParms *runtime_3d = description;
    const struct cudaMemcpy3DPeerParms *runtime_peer = description;
    const CUDA_MEMCPY2D *driver_2d = description;
    const CUDA_MEMCPY3D *driver_3d = description;
    const CUDA_MEMCPY3D_PEER *driver_peer = description;

    switch (rule) {
    case SIZE_RUNTIME_3D:
        return extent_outcome(runtime_3d->extent, runtime_3d->srcArray || runtime_3d->dstArray);
    case SIZE_RUNTIME_PEER:
        return extent_outcome(runtime_peer->extent,
                              runtime_peer->srcArray || runtime_peer->dstArray);
    case SIZE_DRIVER_2D:
        return sized(driver_2d->WidthInBytes * driver_2d->Height);
    case SIZE_DRIVER_3D:
        return sized(driver_3d->WidthInBytes * driver_3d->Height * driver_3d->Depth);
    default:
        return sized(driver_peer->WidthInBytes * driver_peer->Height * driver_peer->Depth);
    }
}

struct call_outcome cuda_call_outcome(const struct cuda_call *call, struct cuda_arguments arguments,
                                      int result)
{
    size_t position = call->size_position;

    if (result != 0 || call->size_rule == SIZE_NOTHING) {
        /* To a query, "not ready" is an answer. The runtime has the same number for it. */
        bool is_answer = call->role == ROLE_QUERY && result == CUDA_ERROR_NOT_READY;
        return (struct call_outcome){.failed = result != 0 && !is_answer};
    }
    switch (cuda_arguments_are_known(arguments) ? call->size_rule : SIZE_UNTOLD) {
    case SIZE_UNTOLD:
        return (struct call_outcome){.unsized = true};
    case SIZE_PRODUCT:
        return sized(call->size_scale * product(arguments, position, call->size_factors));
    case SIZE_EXTENT:
        return extent_outcome(*extent_at(arguments, position), false);
    case SIZE_BATCH:
        return sized(batch_bytes(arguments, position));
    default:
        return call->size_rule >= SIZE_RUNTIME_ARRAY
                   ? array_size(call->size_rule, arguments)
                   : described_outcome(call->size_rule, cuda_argument_pointer(arguments, 0));
    }
}

struct call_outcome cuda_call_footprint(const struct cuda_call *call,
                                        struct cuda_arguments arguments)
{
    size_t width_position = call->size_position;

    if (call->size_rule == SIZE_EXTENT) {
        const struct cudaPitchedPtr *volume = cuda_argument_pointer(arguments, 0);
        const struct cudaExtent *extent = extent_at(arguments, width_position);
        return sized(volume->pitch * extent->height * extent->depth);
    }
    if (call->size_factors == 2) {
        const size_t *pitch = cuda_argument_pointer(arguments, 1);
        return sized(*pitch * cuda_argument_word(arguments, width_position + 1));
    }
    return cuda_call_outcome(call, arguments, 0);
}
