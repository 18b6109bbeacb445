/* A plugin that brings a runtime with it: cudart, or else libgomp. */
#include "../program.h"

#ifdef USES_CUDA
#include <cuda_runtime_api.h>

void plugin_work(long milliseconds)
{
    void *memory = NULL;

    (void)milliseconds;
    CHECK(cudaMalloc(&memory, PAGE_BYTES) == cudaSuccess);
    CHECK(cudaFree(memory) == cudaSuccess);
}
#else
void plugin_work(long milliseconds)
{
    long sum = milliseconds;

#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 10; i++) {
        sum += i;
    }
    CHECK(sum == milliseconds + 45);
}
#endif
