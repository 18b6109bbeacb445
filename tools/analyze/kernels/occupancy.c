#include "tools/analyze/kernels/occupancy.h"

#include <stdlib.h>

enum {
    /* A warp gets registers in multiples of this. */
    REGISTER_UNIT = 256,
    /* From this compute capability on, the driver takes some shared memory for each block. */
    AMPERE = 8,
    DRIVERS_SHARED_BYTES = 1024,
};

const char *const occupancy_limit_names[LIMIT_COUNT] = {
    [LIMIT_WARPS] = "warps",
    [LIMIT_REGISTERS] = "registers",
    [LIMIT_SHARED_MEMORY] = "shared-memory",
    [LIMIT_BLOCKS] = "blocks",
};

static int64_t round_up(int64_t number, int64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

/* Each of a multiprocessor's schedulers has its own registers, and no warp spans two. */
static int64_t warps_by_registers(const struct profile_gpu *gpu, int64_t registers)
{
    int64_t schedulers = gpu->compute_major == 6 && gpu->compute_minor == 0 ? 2 : 4;
    int64_t of_warp = round_up(registers * WARP_THREADS, REGISTER_UNIT);

    return of_warp == 0 ? INT64_MAX : gpu->sm_registers / schedulers / of_warp * schedulers;
}

static int64_t blocks_by_shared_memory(const struct profile_gpu *gpu, int64_t bytes)
{
    int64_t of_block = gpu->compute_major >= AMPERE ? round_up(bytes + DRIVERS_SHARED_BYTES, 128)
                                                    : round_up(bytes, 256);

    return of_block == 0 ? INT64_MAX : gpu->sm_shared_bytes / of_block;
}

static bool is_within(int64_t number, int64_t least)
{
    return number >= least && number <= INT32_MAX;
}

bool occupancy_of(const struct profile_gpu *gpu, const struct profile_kernel_shape *shape,
                  int64_t registers, struct occupancy *occupancy)
{
    if (!is_within(gpu->compute_major, 1) || !is_within(gpu->sm_threads, WARP_THREADS) ||
        !is_within(gpu->sm_blocks, 1) || !is_within(gpu->sm_registers, 1) ||
        !is_within(gpu->sm_shared_bytes, 1) || !is_within(shape->block_threads, 1) ||
        !is_within(shape->shared_bytes, 0) || !is_within(registers, 0)) {
        return false;
    }
    int64_t block_warps = round_up(shape->block_threads, WARP_THREADS) / WARP_THREADS;
    int64_t sm_warps = gpu->sm_threads / WARP_THREADS;
    const int64_t blocks[LIMIT_COUNT] = {
        [LIMIT_WARPS] = sm_warps / block_warps,
        [LIMIT_REGISTERS] = warps_by_registers(gpu, registers) / block_warps,
        [LIMIT_SHARED_MEMORY] = blocks_by_shared_memory(gpu, shape->shared_bytes),
        [LIMIT_BLOCKS] = gpu->sm_blocks,
    };
    enum occupancy_limit limit = LIMIT_WARPS;

    for (enum occupancy_limit other = limit; other < LIMIT_COUNT; other++) {
        limit = blocks[other] < blocks[limit] ? other : limit;
    }
    *occupancy = (struct occupancy){
        .blocks = blocks[limit],
        .pct = 100 * (double)(blocks[limit] * block_warps) / (double)sm_warps,
        .limit = limit,
    };
    return occupancy->blocks > 0;
}

const struct profile_kernel_shape **costliest_shapes_of(const struct process *process)
{
    size_t count = process->gpu_work.count;
    const struct profile_kernel_shape **costliest = memory_allocate(count, sizeof(void *));
    int64_t *covered_ns = memory_allocate(count, sizeof *covered_ns);

    for (size_t i = 0; i < process->kernel_shapes.count; i++) {
        const struct profile_kernel_shape *shape = &process->kernel_shapes.items[i];
        covered_ns[shape->work] = amount_sum(covered_ns[shape->work], shape->gpu_ns);
        if (!costliest[shape->work] || shape->gpu_ns > costliest[shape->work]->gpu_ns) {
            costliest[shape->work] = shape;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (covered_ns[i] < process->gpu_work.items[i].gpu_ns / 2) {
            costliest[i] = NULL;
        }
    }
    free(covered_ns);
    return costliest;
}
