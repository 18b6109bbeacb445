/* CUDA calls with large structures and with stack arguments, and a runtime that checks them. */
#include "../program.h"

#if defined(__aarch64__)

#include <cuda_runtime_api.h>

#if defined(RUNTIME)

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *volume, struct cudaExtent extent)
{
    *volume = (struct cudaPitchedPtr){malloc(1), 512, extent.width, extent.height};
    return cudaSuccess;
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr volume, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    CHECK(volume.pitch == 512 && value == 9 && extent.depth == 2 && stream == cudaStreamLegacy);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind)
{
    CHECK(!to && to_x == 1 && to_y == 2 && !from && from_x == 3 && from_y == 4);
    CHECK(width == 50 && height == 6 && kind == cudaMemcpyDeviceToDevice);
    return cudaSuccess;
}

#else

int main(void)
{
    struct cudaPitchedPtr volume;

    cudaMalloc3D(&volume, (struct cudaExtent){100, 7, 3});
    cudaMemset3DAsync(volume, 9, (struct cudaExtent){100, 5, 2}, cudaStreamLegacy);
    return cudaMemcpy2DArrayToArray(NULL, 1, 2, NULL, 3, 4, 50, 6, cudaMemcpyDeviceToDevice);
}

#endif
#endif
