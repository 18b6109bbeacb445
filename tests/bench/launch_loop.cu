/* Launches an empty kernel many times, and prints the CPU time of one launch in nanoseconds. */
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace
{

/* Enough that the GPU keeps up: a launch that finds its queue full waits. */
const int STREAMS = 16;
const int DEPTH = 10;
/* Enough to have touched all of the memory that remembers launches. */
const long WARM_UP = 300000;
const long LAUNCHES = 300000;

cudaStream_t streams[STREAMS];

__global__ void nothing()
{
}

double cpu_ns(clockid_t clock)
{
    timespec now = {};

    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

__attribute__((noinline)) void launch_from_depth(int depth, long count)
{
    if (depth > 1) {
        launch_from_depth(depth - 1, count);
        __asm__ __volatile__("");
        return;
    }
    for (long i = 0; i < count; i++) {
        nothing<<<1, 1, 0, streams[i % STREAMS]>>>();
    }
    if (cudaDeviceSynchronize() != cudaSuccess) {
        exit(EXIT_FAILURE);
    }
}

} // namespace

int main()
{
    for (cudaStream_t &stream : streams) {
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    }
    launch_from_depth(DEPTH, WARM_UP);
    double process_ns = cpu_ns(CLOCK_PROCESS_CPUTIME_ID);
    double thread_ns = cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    launch_from_depth(DEPTH, LAUNCHES);
    printf("%f %f\n", (cpu_ns(CLOCK_PROCESS_CPUTIME_ID) - process_ns) / LAUNCHES,
           (cpu_ns(CLOCK_THREAD_CPUTIME_ID) - thread_ns) / LAUNCHES);
    return 0;
}
