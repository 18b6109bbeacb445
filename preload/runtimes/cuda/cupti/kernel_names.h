/* Kernels' names, each stored in the recording once. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_KERNEL_NAMES_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_KERNEL_NAMES_H

#include "include/recording_format.h"
#include "preload/support/index.h"

/* 0 when the recording is full. The caller guards `known`, which remembers its names. */
record_ref kernel_names_intern(struct index *known, const char *name);

#endif
