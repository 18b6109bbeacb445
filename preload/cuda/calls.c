#include "preload/cuda/calls.h"

#include <cuda.h>
#include <driver_types.h>
#include <string.h>

enum {
    PITCHED_POINTER_WORDS = sizeof(struct cudaPitchedPtr) / sizeof(uintptr_t)
};

static uintptr_t word_at(struct cuda_arguments arguments, size_t position)
{
    if (arguments.wrapped) {
        return argument_word(arguments.wrapped, position);
    }
    return ((const uintptr_t *)arguments.parameters)[position];
}

static bool are_known(struct cuda_arguments arguments)
{
    return arguments.wrapped || arguments.parameters;
}

static enum cudaMemcpyKind kind_at(struct cuda_arguments arguments, size_t position)
{
    /* As the last parameter it may end the structure halfway through a word. */
    if (arguments.parameters) {
        return *(const enum cudaMemcpyKind *)((const uintptr_t *)arguments.parameters + position);
    }
    return (enum cudaMemcpyKind)(uint32_t)word_at(arguments, position);
}

static enum copy_direction direction_of(const struct cuda_call *call,
                                        struct cuda_arguments arguments)
{
    if (call->kind_position == 0 || !are_known(arguments)) {
        return call->direction;
    }
    switch (kind_at(arguments, call->kind_position)) {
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

struct operation cuda_call_operation(const struct cuda_call *call, struct cuda_arguments arguments)
{
    enum copy_direction direction = direction_of(call, arguments);

    return (struct operation){
        /* __cudaLaunchKernel is what CUDA 13 makes of <<<>>>. */
        .name = call->name[0] == '_' ? call->name + strlen("__") : call->name,
        .id = (uintptr_t)call + direction,
        .kind = CALL_CUDA,
        .role = call->role,
        .direction = direction,
        .inside_cudart = !arguments.wrapped && !call->is_driver,
    };
}

static uint64_t product(struct cuda_arguments arguments, size_t position, size_t factors)
{
    uint64_t result = 1;

    for (size_t i = 0; i < factors; i++) {
        result *= word_at(arguments, position + i);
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
        return (const void *)word_at(arguments, 1 + position / PITCHED_POINTER_WORDS);
    }
    return (const void *)(arguments.wrapped->frame->stack_arguments + position - 1);
}

static uint64_t batch_bytes(struct cuda_arguments arguments, size_t position)
{
    const size_t *sizes = (const size_t *)word_at(arguments, position);
    uint64_t bytes = 0;

    for (size_t i = 0; i < word_at(arguments, position + 1); i++) {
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
        return (struct call_outcome){.failed = result != 0};
    }
    switch (are_known(arguments) ? call->size_rule : SIZE_UNTOLD) {
    case SIZE_UNTOLD:
        return (struct call_outcome){.unsized = true};
    case SIZE_PRODUCT:
        return sized(call->size_scale * product(arguments, position, call->size_factors));
    case SIZE_EXTENT:
        return extent_outcome(*extent_at(arguments, position), false);
    case SIZE_BATCH:
        return sized(batch_bytes(arguments, position));
    default:
        return described_outcome(call->size_rule, (const void *)word_at(arguments, 0));
    }
}

uintptr_t cuda_call_address(const struct cuda_call *call, struct cuda_arguments arguments)
{
    uintptr_t first = are_known(arguments) ? word_at(arguments, 0) : 0;
    bool is_result = call->effect == EFFECT_ALLOCATE || call->effect == EFFECT_ALLOCATE_LASTING;

    return first != 0 && is_result ? *(const uintptr_t *)first : first;
}

uintptr_t cuda_call_mapped_handle(struct cuda_arguments arguments)
{
    return are_known(arguments) ? word_at(arguments, 3) : 0;
}

struct call_outcome cuda_call_footprint(const struct cuda_call *call,
                                        struct cuda_arguments arguments)
{
    size_t width_position = call->size_position;

    if (call->size_rule == SIZE_EXTENT) {
        const struct cudaPitchedPtr *volume = (const void *)word_at(arguments, 0);
        const struct cudaExtent *extent = extent_at(arguments, width_position);
        return sized(volume->pitch * extent->height * extent->depth);
    }
    if (call->size_factors == 2) {
        const size_t *pitch = (const void *)word_at(arguments, 1);
        return sized(*pitch * word_at(arguments, width_position + 1));
    }
    return cuda_call_outcome(call, arguments, 0);
}
