/* The size of a CUDA array's elements together, from the arguments of the call that made it. */
#ifndef PRELOAD_RUNTIMES_CUDA_API_ARRAY_SIZES_H
#define PRELOAD_RUNTIMES_CUDA_API_ARRAY_SIZES_H

#include "preload/runtimes/cuda/api/call_arguments.h"
#include "preload/thread/call_tree.h"

/* Unsized for the compressed and planar formats. */
struct call_outcome array_size(enum size_rule rule, struct cuda_arguments arguments);

#endif
