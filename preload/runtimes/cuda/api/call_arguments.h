/* A CUDA call's arguments by either route, and the ways in which they give its size. */
#ifndef PRELOAD_RUNTIMES_CUDA_API_CALL_ARGUMENTS_H
#define PRELOAD_RUNTIMES_CUDA_API_CALL_ARGUMENTS_H

#include "preload/intercept/interceptor.h"

enum size_rule {
    SIZE_NOTHING,
    /* It depends on the element type of an array that was made earlier. */
    SIZE_UNTOLD,
    /* A scale times neighbouring arguments. */
    SIZE_PRODUCT,
    /* A cudaExtent passed by value. */
    SIZE_EXTENT,
    /* An array of sizes, then their number. */
    SIZE_BATCH,
    /* The first argument points to a structure that describes the copy. */
    SIZE_RUNTIME_3D,
    SIZE_RUNTIME_PEER,
    SIZE_DRIVER_2D,
    SIZE_DRIVER_3D,
    SIZE_DRIVER_PEER,
    /* It makes an array, whose elements the second argument describes. These come last. */
    SIZE_RUNTIME_ARRAY,
    SIZE_RUNTIME_ARRAY_3D,
    SIZE_RUNTIME_MIPMAP,
    SIZE_DRIVER_ARRAY,
    SIZE_DRIVER_ARRAY_3D,
    SIZE_DRIVER_MIPMAP,
};

/* Exactly one is set. Up to the last argument that we read, each takes a word in both. */
struct cuda_arguments {
    const struct arguments *wrapped;
    /* CUPTI's structure of parameters, which a few calls lack. */
    const void *parameters;
};

static inline bool cuda_arguments_are_known(struct cuda_arguments arguments)
{
    return arguments.wrapped || arguments.parameters;
}

/* These need known arguments. */
static inline uintptr_t cuda_argument_word(struct cuda_arguments arguments, size_t position)
{
    return arguments.wrapped ? argument_word(arguments.wrapped, position)
                             : ((const uintptr_t *)arguments.parameters)[position];
}

static inline const void *cuda_argument_pointer(struct cuda_arguments arguments, size_t position)
{
    return (const void *)cuda_argument_word(arguments, position);
}

/* As the last parameter, it may end CUPTI's structure halfway through a word. */
static inline uint32_t cuda_argument_int(struct cuda_arguments arguments, size_t position)
{
    return arguments.wrapped
               ? (uint32_t)argument_word(arguments.wrapped, position)
               : *(const uint32_t *)((const uintptr_t *)arguments.parameters + position);
}

#endif
