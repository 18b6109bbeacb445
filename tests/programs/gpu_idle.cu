// A GPU that waits for its host, for known times. With MENDED set, each follows the advice.
#include "program.h"

#include <pthread.h>

static const size_t MIB = 1 << 20;
static bool mended;

__global__ void work()
{
}

// On the stand-in, a kernel takes a microsecond, and a nanosecond for each thread.
#define RUN_FOR_US(us, stream) work<<<(us)-1, 1000, 0, (stream)>>>()

static double now_ns()
{
    timespec now = {};

    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void tell(double ns)
{
    printf("%.0f\n", ns);
}

static cudaStream_t new_stream()
{
    cudaStream_t stream = nullptr;

    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

static NOINLINE void prepare()
{
    BURN(50) // @computing
}

static void computing()
{
    double ns = 0;

    for (int step = 0; step < (mended ? 1 : 3); step++) {
        RUN_FOR_US(mended ? 400000 : 20000, 0);
        if (!mended) {
            cudaDeviceSynchronize(); // @before-computing
        }
        double start_ns = now_ns();
        prepare();
        ns += now_ns() - start_ns;
    }
    RUN_FOR_US(2, 0); // @after-computing
    cudaDeviceSynchronize();
    tell(ns);
}

static void sleeping()
{
    double ns = 0;

    for (int step = 0; step < 3; step++) {
        RUN_FOR_US(mended ? 100000 : 2, 0);
        double start_ns = now_ns();
        usleep(40000); // @sleeping
        ns += now_ns() - start_ns;
    }
    RUN_FOR_US(2, 0);
    cudaDeviceSynchronize();
    tell(ns);
}

static void *sleep_then_launch(void *)
{
    usleep(100000); // @before-first-call
    RUN_FOR_US(2, 0);
    cudaDeviceSynchronize();
    return nullptr;
}

static void late_thread()
{
    pthread_t thread;

    RUN_FOR_US(2, 0);
    CHECK(pthread_create(&thread, nullptr, sleep_then_launch, nullptr) == 0);
    CHECK(pthread_join(thread, nullptr) == 0);
}

// A macro, so that its line gets the time.
#define SPIN_UNTIL(ns)                                                                             \
    for (double end_ns = (ns); now_ns() < end_ns;) {                                               \
        for (volatile int turn = 0; turn < 2000; turn = turn + 1) {                                \
        }                                                                                          \
    }

// Each gap is far shorter than the time between two samples. Only one of the two loops is in it.
static void brief_gaps()
{
    const int steps = 600;

    for (int step = 0; step < steps; step++) {
        double start_ns = now_ns();
        RUN_FOR_US(250, 0);
        SPIN_UNTIL(start_ns + 200e3) // @beside-the-gpu
        cudaDeviceSynchronize();
        SPIN_UNTIL(now_ns() + 200e3) // @in-the-gaps
    }
    tell(steps * 200e3);
}

static void *sleep_and_launch(void *unused)
{
    RUN_FOR_US(2, 0);
    usleep(100000); // @awaited-thread
    RUN_FOR_US(2, 0);
    return unused;
}

static void two_threads()
{
    pthread_t thread;

    RUN_FOR_US(2, 0);
    CHECK(pthread_create(&thread, nullptr, sleep_and_launch, nullptr) == 0);
    usleep(50000); // @other-thread
    pthread_join(thread, nullptr);
    cudaDeviceSynchronize();
}

static void launch_on_both(unsigned us)
{
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        RUN_FOR_US(us, 0);
    }
}

static void two_gpus()
{
    launch_on_both(2);
    double start_ns = now_ns();
    usleep(100000); // @both-idle
    tell(now_ns() - start_ns);
    launch_on_both(2);
}

static void gpus_in_turn()
{
    launch_on_both(2);
    for (int turn = 0; turn < 4; turn++) {
        cudaSetDevice(turn % 2);
        RUN_FOR_US(100000, 0);
        cudaDeviceSynchronize(); // @other-gpu
    }
}

// The long kernel's record comes last, after the gaps beside it have been seen.
static void overlapping_streams()
{
    cudaStream_t slow = new_stream();
    cudaStream_t quick = new_stream();

    RUN_FOR_US(600000, slow);
    for (int step = 0; step < 20; step++) {
        RUN_FOR_US(2, quick);
        usleep(1000); // @beside-a-kernel
    }
    cudaDeviceSynchronize();
    usleep(60000); // @after-both
    RUN_FOR_US(2, quick);
}

static void many_calls(int count)
{
    for (int i = 0; i < count; i++) {
        cudaSetDevice(0); // @many-calls
    }
}

static void overflow()
{
    RUN_FOR_US(2, 0);
    usleep(60000); // @forgotten
    many_calls(70000);
    RUN_FOR_US(2, 0); // @after-overflow
    cudaDeviceSynchronize();
}

// The history is overwritten twice over, but only after the gap has ended.
static void long_run()
{
    RUN_FOR_US(2, 0);
    usleep(60000); // @early-sleep
    for (int i = 0; i < 150000; i++) {
        RUN_FOR_US(2, 0);
    }
}

static void polling()
{
    RUN_FOR_US(2, 0);
    usleep(60000); // @before-polling
    RUN_FOR_US(2, 0);
    for (int i = 0; i < 200000; i++) {
        cudaStreamQuery(nullptr);
    }
}

static void launches()
{
    for (int step = 0; step < (mended ? 1 : 500); step++) {
        work<<<1, 1>>>(); // @launch-bound
    }
    cudaDeviceSynchronize();
}

static void copies()
{
    char *host = nullptr;
    char *device = nullptr;

    cudaMallocHost(&host, 4 * MIB);
    cudaMalloc(&device, 4 * MIB);
    for (int step = 0; step < 12; step++) {
        if (!mended || step == 0) {
            cudaMemcpyAsync(device, host, 4 * MIB, cudaMemcpyHostToDevice); // @copy-bound
        }
        RUN_FOR_US(40, 0);
    }
    cudaFree(device);
    cudaFreeHost(host);
}

static void short_run()
{
    cudaFree(nullptr); // @start-up
    RUN_FOR_US(mended ? 300000 : 2, 0);
    cudaDeviceSynchronize();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"computing", computing},     {"sleeping", sleeping},
        {"brief-gaps", brief_gaps},   {"two-threads", two_threads},
        {"late-thread", late_thread}, {"two-gpus", two_gpus},
        {"other-gpu", gpus_in_turn},  {"overlapping-streams", overlapping_streams},
        {"overflow", overflow},       {"long-run", long_run},
        {"polling", polling},         {"launch-bound", launches},
        {"copy-bound", copies},       {"start-up", short_run},
        {nullptr, nullptr},
    };

    mended = getenv("MENDED") != nullptr;
    return run_scenario(scenarios, argc, argv);
}
