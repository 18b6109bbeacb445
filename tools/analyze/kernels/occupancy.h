/* How much of a multiprocessor a kernel's blocks can fill, and which launches to ask that of. */
#ifndef TOOLS_ANALYZE_KERNELS_OCCUPANCY_H
#define TOOLS_ANALYZE_KERNELS_OCCUPANCY_H

#include "tools/profile/profile.h"

enum {
    WARP_THREADS = 32
};

/* Of several that give the same limit, the first counts. */
enum occupancy_limit {
    LIMIT_WARPS,
    LIMIT_REGISTERS,
    LIMIT_SHARED_MEMORY,
    LIMIT_BLOCKS,
    LIMIT_COUNT,
};

extern const char *const occupancy_limit_names[LIMIT_COUNT];

struct occupancy {
    /* How many fit on one multiprocessor at once. */
    int64_t blocks;
    /* Their warps, as a share of those that it can hold. */
    double pct;
    enum occupancy_limit limit;
};

/*
 * The theoretical occupancy, with the default split between shared memory and the L1 cache. False
 * if a figure is missing, or if such a block could not run.
 */
bool occupancy_of(const struct profile_gpu *gpu, const struct profile_kernel_shape *shape,
                  int64_t registers, struct occupancy *occupancy);

/*
 * For each gpu_work, the shape that took most time. NULL where the shapes cover less than half of
 * its time. Free the result.
 */
const struct profile_kernel_shape **costliest_shapes_of(const struct process *process);

#endif
