// One computation, two ways to move its data: -DUVM for managed memory, else explicit copies.
// -DUVM -DPREFETCH moves the managed memory to the GPU before the first kernel needs it.
#include <cstdio>
#include <cstdlib>

static const int count = 1 << 24;
static const size_t bytes = count * sizeof(float);
static const int steps = 100;
static const int block_threads = 256;

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "saxpy: %s\n", cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

__global__ void saxpy(float a, const float *x, float *y)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;

    y[i] += a * x[i];
}

static void fill(float *x, float *y)
{
    for (int i = 0; i < count; i++) {
        x[i] = 1;
        y[i] = 2;
    }
}

static void step(const float *x, float *y)
{
    saxpy<<<count / block_threads, block_threads>>>(0.5F, x, y);
    check(cudaDeviceSynchronize());
}

static double mean(const float *y)
{
    double sum = 0;

    for (int i = 0; i < count; i++) {
        sum += y[i];
    }
    return sum / count;
}

#ifdef PREFETCH
static void prefetch(const float *data)
{
#if CUDART_VERSION >= 13000
    check(cudaMemPrefetchAsync(data, bytes, {cudaMemLocationTypeDevice, 0}, 0));
#else
    check(cudaMemPrefetchAsync(data, bytes, 0));
#endif
}
#endif

#ifdef UVM
static double run()
{
    float *x = nullptr;
    float *y = nullptr;

    check(cudaMallocManaged(&x, bytes));
    check(cudaMallocManaged(&y, bytes));
    fill(x, y);
#ifdef PREFETCH
    prefetch(x);
    prefetch(y);
#endif
    for (int i = 0; i < steps; i++) {
        step(x, y);
    }
    double result = mean(y);
    check(cudaFree(x));
    check(cudaFree(y));
    return result;
}
#else
static double run()
{
    float *host = nullptr;
    float *device = nullptr;

    check(cudaMallocHost(&host, 2 * bytes));
    check(cudaMalloc(&device, 2 * bytes));
    fill(host, host + count);
    check(cudaMemcpy(device, host, 2 * bytes, cudaMemcpyHostToDevice));
    for (int i = 0; i < steps; i++) {
        step(device, device + count);
    }
    check(cudaMemcpy(host + count, device + count, bytes, cudaMemcpyDeviceToHost));
    double result = mean(host + count);
    check(cudaFree(device));
    check(cudaFreeHost(host));
    return result;
}
#endif

int main()
{
    printf("mean %.1f, expected %.1f\n", run(), 2 + 0.5 * steps);
    return EXIT_SUCCESS;
}
