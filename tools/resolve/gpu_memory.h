/* The recording's allocations, and unified memory's migrations and faults. */
#ifndef TOOLS_RESOLVE_GPU_MEMORY_H
#define TOOLS_RESOLVE_GPU_MEMORY_H

#include "include/recording_gpu.h"
#include "tools/resolve/resolver.h"

/* As a profile_paging has them. */
extern const char *const paging_counter_names[PAGING_REMOTE_MAP + 1];
extern const char *const paging_cause_names[CAUSE_OTHER + 1];

/* After the GPU's work. */
void resolve_gpu_memory(struct resolver *resolver);

#endif
