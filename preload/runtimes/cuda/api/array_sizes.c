#include "preload/runtimes/cuda/api/array_sizes.h"

#include <cuda.h>
#include <driver_types.h>
#include <limits.h>

struct array {
    /* 0 if it is not known. */
    uint64_t element_bytes;
    /* A side that the array lacks is 0. */
    struct cudaExtent extent;
    unsigned levels;
    /* The runtime's have the same values as the driver's. */
    unsigned flags;
};

/* How CUPTI gives the parameters of cudaMalloc3DArray and cudaMallocMipmappedArray. */
struct volume_parameters {
    void *array;
    const struct cudaChannelFormatDesc *format;
    struct cudaExtent extent;
    unsigned numbers[2];
};

static uint64_t runtime_element_bytes(const struct cudaChannelFormatDesc *format)
{
    bool is_plain = format->f <= cudaChannelFormatKindFloat ||
                    (format->f >= cudaChannelFormatKindUnsignedNormalized8X1 &&
                     format->f <= cudaChannelFormatKindSignedNormalized16X4);

    return is_plain ? (uint64_t)(format->x + format->y + format->z + format->w) / CHAR_BIT : 0;
}

static uint64_t driver_element_bytes(CUarray_format format, unsigned channels)
{
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return channels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return 2ULL * channels;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4ULL * channels;
    default:
        return 0;
    }
}

/* The extent is passed by value, after two words and before one or two numbers. */
static struct array runtime_volume(struct cuda_arguments arguments, bool has_levels)
{
    const struct volume_parameters *parameters = arguments.parameters;
    const struct arguments *wrapped = arguments.wrapped;
    struct array array = {.levels = 1};
    unsigned numbers[2] = {0};

    for (size_t i = 0; i <= has_levels; i++) {
        size_t word = 2 + MACHINE_PASSES_LARGE_BY_ADDRESS + i;
        numbers[i] = wrapped ? (unsigned)argument_word(wrapped, word) : parameters->numbers[i];
    }
    if (!wrapped) {
        array.extent = parameters->extent;
    } else if (MACHINE_PASSES_LARGE_BY_ADDRESS) {
        array.extent = *(const struct cudaExtent *)argument_word(wrapped, 2);
    } else {
        array.extent = *(const struct cudaExtent *)wrapped->frame->stack_arguments;
    }
    array.element_bytes = runtime_element_bytes(cuda_argument_pointer(arguments, 1));
    array.levels = has_levels ? numbers[0] : 1;
    array.flags = numbers[has_levels];
    return array;
}

static struct array describe(enum size_rule rule, struct cuda_arguments arguments)
{
    const CUDA_ARRAY_DESCRIPTOR *plane = cuda_argument_pointer(arguments, 1);
    const CUDA_ARRAY3D_DESCRIPTOR *volume = cuda_argument_pointer(arguments, 1);

    switch (rule) {
    case SIZE_RUNTIME_ARRAY:
        return (struct array){
            runtime_element_bytes(cuda_argument_pointer(arguments, 1)),
            {cuda_argument_word(arguments, 2), cuda_argument_word(arguments, 3), 0},
            1,
            cuda_argument_int(arguments, 4),
        };
    case SIZE_RUNTIME_ARRAY_3D:
    case SIZE_RUNTIME_MIPMAP:
        return runtime_volume(arguments, rule == SIZE_RUNTIME_MIPMAP);
    case SIZE_DRIVER_ARRAY:
        return (struct array){driver_element_bytes(plane->Format, plane->NumChannels),
                              {plane->Width, plane->Height, 0},
                              1,
                              0};
    default:
        return (struct array){
            driver_element_bytes(volume->Format, volume->NumChannels),
            {volume->Width, volume->Height, volume->Depth},
            rule == SIZE_DRIVER_MIPMAP ? cuda_argument_int(arguments, 2) : 1,
            volume->Flags,
        };
    }
}

static uint64_t side_at(size_t side, unsigned level)
{
    return side >> level > 0 ? side >> level : 1;
}

struct call_outcome array_size(enum size_rule rule, struct cuda_arguments arguments)
{
    struct array array = describe(rule, arguments);
    /* The depth then counts layers or faces, which every level has in full. */
    bool keeps_depth = array.flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
    uint64_t elements = 0;

    /* These get their memory from other allocations. */
    if (array.flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) {
        return (struct call_outcome){0};
    }
    for (unsigned level = 0; level == 0 || level < array.levels; level++) {
        uint64_t area = side_at(array.extent.width, level) * side_at(array.extent.height, level);
        uint64_t depth = side_at(array.extent.depth, keeps_depth ? 0 : level);
        elements += area * depth;
        if (area == 1 && (keeps_depth || depth == 1)) {
            break;
        }
    }
    return (struct call_outcome){.bytes = elements * array.element_bytes,
                                 .unsized = array.element_bytes == 0};
}
