/* The call table against NVIDIA's headers and the real CUPTI. Built for each CUDA version. */
#include "tests/support/testing.h"

#include "preload/runtimes/cuda/api/calls.h"

#include <cuda_runtime_api.h>
#include <cupti.h>
#include <dlfcn.h>

static const struct cuda_call *call_named(const char *name)
{
    for (size_t i = 0; i < cuda_call_count; i++) {
        if (strcmp(cuda_calls[i].name, name) == 0) {
            return &cuda_calls[i];
        }
    }
    stop_test("%s is not in the table", name);
}

TEST(every_id_is_cuptis_for_that_call)
{
    void *library = dlopen(CUDA_LIBRARIES "/libcupti.so", RTLD_NOW);
    __typeof__(cuptiGetCallbackName) *get_name = dlsym(library, "cuptiGetCallbackName");
    int checked = 0;

    assert_non_null(library);
    for (size_t i = 0; i < 2 * cuda_call_count; i++) {
        const struct cuda_call *call = &cuda_calls[i / 2];
        uint32_t id = call->ids[i % 2];
        uint32_t limit = call->is_driver ? (uint32_t)CUPTI_DRIVER_TRACE_CBID_SIZE
                                         : (uint32_t)CUPTI_RUNTIME_TRACE_CBID_SIZE;
        const char *name = NULL;
        if (id == 0 || id >= limit) {
            continue;
        }
        assert_int_equal(
            get_name(call->is_driver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API, id,
                     &name),
            CUPTI_SUCCESS);
        size_t length = strlen(call->name);
        if (strncmp(name, call->name, length) != 0 || !strchr("_", name[length]) ||
            (strstr(name, "_pt") != NULL) != (i % 2 == 1)) {
            stop_test("id %u is %s, not %s", id, name, call->name);
        }
        checked++;
    }
    assert_true(checked > 200);
}

static void assert_reads(const char *name, const void *parameters, uint64_t bytes,
                         enum copy_direction direction)
{
    struct cuda_arguments arguments = {.parameters = parameters};

    assert_int_equal(cuda_call_outcome(call_named(name), arguments, 0).bytes, bytes);
    assert_int_equal(cuda_call_operation(call_named(name), arguments).direction, direction);
}

#define ASSERT_READS(name, version, bytes, direction, ...)                                         \
    assert_reads(#name, &(name##version##_params){__VA_ARGS__}, bytes, DIRECTION_##direction)
#define TO_HOST .kind = cudaMemcpyDeviceToHost
#define AREA .width = 7, .height = 11

TEST(the_runtimes_sizes_are_read_from_the_right_members)
{
    struct cudaMemcpy3DParms volume = {.extent = {2, 3, 5}, TO_HOST};
    struct cudaMemcpy3DPeerParms peer = {.extent = {2, 3, 7}, .dstDevice = 1};

    ASSERT_READS(cudaMalloc, _v3020, 9, UNKNOWN, .size = 9);
    ASSERT_READS(cudaMallocPitch, _v3020, 77, UNKNOWN, AREA);
    ASSERT_READS(cudaMalloc3D, _v3020, 30, UNKNOWN, .extent = {2, 3, 5});
    ASSERT_READS(cudaHostRegister, _v4000, 9, UNKNOWN, .size = 9);
    ASSERT_READS(cudaMallocFromPoolAsync, _v11020, 9, UNKNOWN, .size = 9);
    ASSERT_READS(cudaStreamAttachMemAsync, _v6000, 9, UNKNOWN, .length = 9);
    ASSERT_READS(cudaMemcpy, _v3020, 9, D2H, .count = 9, TO_HOST);
    ASSERT_READS(cudaMemcpy, _v3020, 9, UNKNOWN, .count = 9, .kind = cudaMemcpyDefault);
    ASSERT_READS(cudaMemcpy2DAsync, _v3020, 77, D2H, AREA, TO_HOST);
    ASSERT_READS(cudaMemcpyFromSymbol, _v3020, 9, D2H, .count = 9, TO_HOST);
    ASSERT_READS(cudaMemcpyToArray, _v3020, 9, D2H, .count = 9, TO_HOST);
    ASSERT_READS(cudaMemcpyFromArrayAsync, _v3020, 9, D2H, .count = 9, TO_HOST);
    ASSERT_READS(cudaMemcpyArrayToArray, _v3020, 9, D2H, .count = 9, TO_HOST);
    ASSERT_READS(cudaMemcpy2DToArray, _v3020, 77, D2H, AREA, TO_HOST);
    ASSERT_READS(cudaMemcpy2DFromArray, _v3020, 77, D2H, AREA, TO_HOST);
    ASSERT_READS(cudaMemcpy2DArrayToArray, _v3020, 77, D2H, AREA, TO_HOST);
    ASSERT_READS(cudaMemcpyPeer, _v4000, 9, D2D, .count = 9);
    ASSERT_READS(cudaMemcpyPeer, _v4000, 9, PEER, .count = 9, .srcDevice = 1);
    ASSERT_READS(cudaMemcpy3D, _v3020, 30, D2H, .p = &volume);
    ASSERT_READS(cudaMemcpy3DPeer, _v4000, 42, PEER, .p = &peer);
    ASSERT_READS(cudaMemset, _v3020, 9, UNKNOWN, .count = 9);
    ASSERT_READS(cudaMemset2D, _v3020, 77, UNKNOWN, AREA);
    ASSERT_READS(cudaMemset3DAsync, _v3020, 30, UNKNOWN, .extent = {2, 3, 5});
}

TEST(the_drivers_sizes_are_read_from_the_right_members)
{
    CUDA_MEMCPY2D area = {.WidthInBytes = 7,
                          .Height = 11,
                          .srcMemoryType = CU_MEMORYTYPE_HOST,
                          .dstMemoryType = CU_MEMORYTYPE_ARRAY};
    CUDA_MEMCPY3D volume = {.WidthInBytes = 2,
                            .Height = 3,
                            .Depth = 5,
                            .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                            .dstMemoryType = CU_MEMORYTYPE_HOST};
    size_t sizes[] = {4, 5};

    ASSERT_READS(cuMemAllocPitch, _v2, 77, UNKNOWN, .WidthInBytes = 7, .Height = 11);
    ASSERT_READS(cuMemCreate, , 9, UNKNOWN, .size = 9);
    ASSERT_READS(cuMemPrefetchAsync, _v2, 9, UNKNOWN, .count = 9);
    ASSERT_READS(cuMemcpyDtoH, _v2, 9, D2H, .ByteCount = 9);
    ASSERT_READS(cuMemcpyHtoA, _v2, 9, H2D, .ByteCount = 9);
    ASSERT_READS(cuMemcpyAtoH, _v2, 9, D2H, .ByteCount = 9);
    ASSERT_READS(cuMemcpyAtoA, _v2, 9, D2D, .ByteCount = 9);
    ASSERT_READS(cuMemcpyPeer, , 9, D2D, .ByteCount = 9);
    ASSERT_READS(cuMemcpy2D, _v2, 77, H2D, .pCopy = &area);
    ASSERT_READS(cuMemcpy3D, _v2, 30, UNKNOWN, .pCopy = &volume);
    ASSERT_READS(cuMemcpyBatchAsync, , 9, UNKNOWN, .sizes = sizes, .count = 2);
    ASSERT_READS(cuMemsetD16, _v2, 18, UNKNOWN, .N = 9);
    ASSERT_READS(cuMemsetD2D32Async, , 308, UNKNOWN, .Width = 7, .Height = 11);
}

TEST(an_arrays_size_follows_from_its_elements)
{
    struct cudaChannelFormatDesc pairs = {16, 16, 0, 0, cudaChannelFormatKindSigned};
    struct cudaChannelFormatDesc blocks = {8, 8, 8, 8,
                                           cudaChannelFormatKindUnsignedBlockCompressed1};
    CUDA_ARRAY_DESCRIPTOR plane = {7, 11, CU_AD_FORMAT_HALF, 4};
    CUDA_ARRAY3D_DESCRIPTOR layers = {4, 4, 3, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_LAYERED};
    cudaMallocArray_v3020_params compressed = {.desc = &blocks, AREA};

    ASSERT_READS(cudaMallocArray, _v3020, 4 * 77, UNKNOWN, .desc = &pairs, AREA);
    ASSERT_READS(cudaMallocArray, _v3020, 4 * 7, UNKNOWN, .desc = &pairs, .width = 7);
    ASSERT_READS(cudaMallocArray, _v3020, 0, UNKNOWN, .desc = &pairs, AREA,
                 .flags = cudaArraySparse);
    ASSERT_READS(cudaMalloc3DArray, _v3020, 4 * 30, UNKNOWN, .desc = &pairs, .extent = {2, 3, 5});
    ASSERT_READS(cudaMallocMipmappedArray, _v5000, 4 * (32 + 4 + 1), UNKNOWN, .desc = &pairs,
                 .extent = {4, 4, 2}, .numLevels = 99);
    ASSERT_READS(cuArrayCreate, _v2, 8 * 77, UNKNOWN, .pAllocateArray = &plane);
    ASSERT_READS(cuArray3DCreate, _v2, 4 * 48, UNKNOWN, .pAllocateArray = &layers);
    ASSERT_READS(cuMipmappedArrayCreate, , 4 * (48 + 12), UNKNOWN, .pMipmappedArrayDesc = &layers,
                 .numMipmapLevels = 2);
    assert_true(cuda_call_outcome(call_named("cudaMallocArray"),
                                  (struct cuda_arguments){.parameters = &compressed}, 0)
                    .unsized);
}

static uintptr_t size_of(const struct arguments *arguments, const char *name)
{
    return cuda_call_outcome(call_named(name), (struct cuda_arguments){.wrapped = arguments}, 0)
        .bytes;
}

DEFINE_INTERCEPTOR(NULL, wrapped_malloc_3d, NULL, size_of, "cudaMalloc3D")
DEFINE_INTERCEPTOR(NULL, wrapped_memset_3d, NULL, size_of, "cudaMemset3DAsync")
DEFINE_INTERCEPTOR(NULL, wrapped_mipmap, NULL, size_of, "cudaMallocMipmappedArray")

TEST(wrappers_find_structures_that_are_passed_by_value)
{
    __typeof__(cudaMalloc3D) *volatile allocate = (void *)intercept_wrapped_malloc_3d;
    __typeof__(cudaMemset3DAsync) *volatile set = (void *)intercept_wrapped_memset_3d;
    __typeof__(cudaMallocMipmappedArray) *volatile mipmap = (void *)intercept_wrapped_mipmap;
    struct cudaChannelFormatDesc bytes = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};

    assert_int_equal(mipmap(NULL, &bytes, (struct cudaExtent){4, 4, 3}, 2, cudaArrayLayered), 60);
    assert_int_equal(allocate(NULL, (struct cudaExtent){2, 3, 5}), 30);
    assert_int_equal(set((struct cudaPitchedPtr){0}, 1, (struct cudaExtent){2, 3, 7}, NULL), 42);
}

TEST(a_size_that_cannot_be_told_is_not_zero)
{
    struct cudaMemcpy3DParms to_array = {.dstArray = (cudaArray_t)&to_array, .extent = {1, 1, 1}};
    struct cuda_arguments arguments = {.parameters = &(cudaMemcpy3D_v3020_params){&to_array}};
    struct cuda_arguments wild = {.parameters = &(cudaMemcpy3D_v3020_params){NULL}};

    assert_true(cuda_call_outcome(call_named("cudaMemcpy3D"), arguments, 0).unsized);
    assert_true(cuda_call_outcome(call_named("cudaMemcpy"), (struct cuda_arguments){0}, 0).unsized);
    assert_true(cuda_call_outcome(call_named("cudaMemcpy3D"), wild, 1).failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_id_is_cuptis_for_that_call),
        cmocka_unit_test(the_runtimes_sizes_are_read_from_the_right_members),
        cmocka_unit_test(the_drivers_sizes_are_read_from_the_right_members),
        cmocka_unit_test(an_arrays_size_follows_from_its_elements),
        cmocka_unit_test(wrappers_find_structures_that_are_passed_by_value),
        cmocka_unit_test(a_size_that_cannot_be_told_is_not_zero),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
