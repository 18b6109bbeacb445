/* Our occupancy, against NVIDIA's own calculator. */
#include "tests/support/testing.h"

#include "tools/analyze/kernels/occupancy.h"

#include <cuda_occupancy.h>

/* From the CUDA programming guide's table of compute capabilities. */
static const struct device {
    int major;
    int minor;
    int threads;
    int blocks;
    int registers_k;
    int shared_kib;
} devices[] = {
    {3, 5, 2048, 16, 64, 48},   {3, 7, 2048, 16, 128, 112}, {5, 0, 2048, 32, 64, 64},
    {5, 2, 2048, 32, 64, 96},   {6, 0, 2048, 32, 64, 64},   {6, 1, 2048, 32, 64, 96},
    {7, 0, 2048, 32, 64, 96},   {7, 5, 1024, 16, 64, 64},   {8, 0, 2048, 32, 64, 164},
    {8, 6, 1536, 16, 64, 100},  {8, 7, 1536, 16, 64, 164},  {8, 9, 1536, 24, 64, 100},
    {9, 0, 2048, 32, 64, 228},  {10, 0, 2048, 32, 64, 228}, {10, 3, 2048, 32, 64, 228},
    {11, 0, 1536, 24, 64, 228}, {12, 0, 1536, 24, 64, 100},
};

static const unsigned factors[LIMIT_COUNT] = {
    [LIMIT_WARPS] = OCC_LIMIT_WARPS,
    [LIMIT_REGISTERS] = OCC_LIMIT_REGISTERS,
    [LIMIT_SHARED_MEMORY] = OCC_LIMIT_SHARED_MEMORY,
    [LIMIT_BLOCKS] = OCC_LIMIT_BLOCKS,
};

/* Counts the shape under its limit, unless NVIDIA's header says that it cannot be launched. */
static void compare(const struct device *device, int threads, int registers, size_t shared_bytes,
                    int counts[LIMIT_COUNT])
{
    size_t reserved = device->major >= 8 ? 1024 : 0;
    cudaOccDeviceProp properties = {
        .computeMajor = device->major,
        .computeMinor = device->minor,
        .maxThreadsPerBlock = 1024,
        .maxThreadsPerMultiprocessor = device->threads,
        .regsPerBlock = 64 << 10,
        .regsPerMultiprocessor = device->registers_k << 10,
        .warpSize = 32,
        .sharedMemPerBlock = 48 << 10,
        .sharedMemPerMultiprocessor = (size_t)device->shared_kib << 10,
        .numSms = 1,
        .sharedMemPerBlockOptin = ((size_t)device->shared_kib << 10) - reserved,
        .reservedSharedMemPerBlock = reserved,
    };
    cudaOccFuncAttributes attributes = {
        .maxThreadsPerBlock = 1024,
        .numRegs = registers,
        .sharedSizeBytes = shared_bytes / 8,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = shared_bytes - shared_bytes / 8,
        .numBlockBarriers = 1,
    };
    cudaOccDeviceState settings = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    struct profile_gpu gpu = {
        .compute_major = device->major,
        .compute_minor = device->minor,
        .sm_threads = device->threads,
        .sm_blocks = device->blocks,
        .sm_registers = device->registers_k << 10,
        .sm_shared_bytes = device->shared_kib << 10,
    };
    struct profile_kernel_shape shape = {.block_threads = threads,
                                         .shared_bytes = (int64_t)shared_bytes};
    cudaOccResult theirs;
    struct occupancy ours;

    /* An older header does not know the newest GPUs. */
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &properties, &attributes, &settings,
                                                threads, attributes.maxDynamicSharedSizeBytes) !=
            CUDA_OCC_SUCCESS ||
        theirs.activeBlocksPerMultiprocessor == 0) {
        return;
    }
    if (!occupancy_of(&gpu, &shape, registers, &ours) ||
        ours.blocks != theirs.activeBlocksPerMultiprocessor ||
        !(theirs.limitingFactors & factors[ours.limit])) {
        fail_msg("%d.%d, %d threads, %d registers, %zu bytes: not %d blocks for reasons %#x",
                 device->major, device->minor, threads, registers, shared_bytes,
                 theirs.activeBlocksPerMultiprocessor, theirs.limitingFactors);
    }
    counts[ours.limit]++;
}

TEST(blocks_and_their_limit_are_those_of_nvidias_calculator)
{
    int counts[LIMIT_COUNT] = {0};

    for (const struct device *device = devices; device < devices + COUNT_OF(devices); device++) {
        for (int threads = 1; threads <= 1024; threads += 31) {
            for (int registers = 0; registers <= 255; registers += 5) {
                for (size_t bytes = 0; bytes <= 228 << 10; bytes += 97 + bytes / 4) {
                    compare(device, threads, registers, bytes, counts);
                }
            }
        }
    }
    for (int limit = 0; limit < LIMIT_COUNT; limit++) {
        assert_true(counts[limit] > 1000);
    }
    print_message("%d shapes agree\n", counts[0] + counts[1] + counts[2] + counts[3]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_and_their_limit_are_those_of_nvidias_calculator),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
