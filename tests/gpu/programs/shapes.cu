// Awkward but ordinary ways to use a GPU: many threads or launches, polling, overlap and idling.
#include "kernels.h"
#include "program.h"

#include <pthread.h>
#include <sys/resource.h>

static void *launch_in_own_stream(void * /*unused*/)
{
    cudaStream_t stream;

    CUDA(cudaStreamCreate(&stream));
    for (long left = shrunk(THREAD_LAUNCHES); left > 0; left--) {
        do_nothing<<<1, 1, 0, stream>>>(); // @threaded
    }
    CUDA(cudaGetLastError());
    return nullptr;
}

// The threads end before their kernels' records come.
static void threads()
{
    pthread_t launchers[THREADS];

    for (pthread_t &launcher : launchers) {
        REQUIRE(pthread_create(&launcher, nullptr, launch_in_own_stream, nullptr) == 0);
    }
    for (pthread_t launcher : launchers) {
        pthread_join(launcher, nullptr);
    }
    finish_launches();
}

static long peak_memory_kib()
{
    rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void many_launches()
{
    long count = shrunk(MANY_LAUNCHES);
    long early_kib = 0;

    for (long i = 0; i < count; i++) {
        do_nothing<<<1, 1>>>(); // @many
        if (i == count / 10) {
            early_kib = peak_memory_kib();
        }
    }
    finish_launches();
    printf("growth_kib %ld\n", peak_memory_kib() - early_kib);
}

static void graph()
{
    const int blocks = REPLAYED_BYTES / sizeof(float) / BLOCK_THREADS;
    float *pinned = nullptr;
    float *array = nullptr;
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t executable;

    CUDA(cudaMallocHost(&pinned, REPLAYED_BYTES));
    CUDA(cudaMalloc(&array, REPLAYED_BYTES));
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CUDA(cudaMemcpyAsync(array, pinned, REPLAYED_BYTES, cudaMemcpyHostToDevice, stream));
    for (int i = 0; i < GRAPH_KERNELS; i++) {
        add_one<<<blocks, BLOCK_THREADS, 0, stream>>>(array); // @captured
    }
    CUDA(cudaStreamEndCapture(stream, &captured));
    CUDA(cudaGraphInstantiate(&executable, captured, 0));
    for (int i = 0; i < REPLAYS; i++) {
        CUDA(cudaGraphLaunch(executable, stream)); // @replay
    }
    finish_launches();
}

static void polling()
{
    cudaEvent_t done;
    long stream_queries = 1;
    long event_queries = 1;

    CUDA(cudaEventCreate(&done));
    spin<<<1, 1>>>(shrunk(LONG_KERNEL_NS));
    while (cudaStreamQuery(nullptr) == cudaErrorNotReady) { // @stream-query
        stream_queries++;
    }
    spin<<<1, 1>>>(shrunk(LONG_KERNEL_NS));
    CUDA(cudaEventRecord(done));
    while (cudaEventQuery(done) == cudaErrorNotReady) { // @event-query
        event_queries++;
    }
    CUDA(cudaDeviceSynchronize());
    printf("stream_queries %ld\nevent_queries %ld\n", stream_queries, event_queries);
}

// The first call starts the driver and makes the context.
static void start_up()
{
    double start_ns = now_ns();

    CUDA(cudaSetDevice(0)); // @first-choice
    printf("first_call_ns %.0f\n", now_ns() - start_ns);
    CUDA(cudaSetDevice(0)); // @second-choice
}

// Not a call with work for the GPU, whose idle time would then begin earlier.
static void make_context()
{
    CUDA(cudaSetDevice(0));
}

static void load_kernel()
{
    spin<<<1, 1>>>(0);
    finish_launches();
}

static void overlap()
{
    cudaStream_t streams[OVERLAPPING_STREAMS];

    for (cudaStream_t &stream : streams) {
        CUDA(cudaStreamCreate(&stream));
    }
    load_kernel();
    double start_ns = now_ns();
    for (cudaStream_t stream : streams) {
        spin<<<1, 1, 0, stream>>>(shrunk(LONG_KERNEL_NS));
    }
    finish_launches();
    printf("elapsed_ns %.0f\n", now_ns() - start_ns);
}

static void idle()
{
    make_context();
    double start_ns = now_ns();

    for (int round = 0; round < IDLE_ROUNDS; round++) {
        const timespec gap = {0, round > 0 ? shrunk(IDLE_GAP_NS) : 0};
        nanosleep(&gap, nullptr); // @gap
        spin<<<1, 1>>>(shrunk(SLOW_KERNEL_NS));
        finish_launches();
    }
    printf("elapsed_ns %.0f\n", now_ns() - start_ns);
}

// Behind one long kernel the queue fills, and the next launch has to wait.
static void full_queue()
{
    load_kernel();
    spin<<<1, 1>>>(2L * LONG_KERNEL_NS);
    for (int i = 0; i < QUEUED_LAUNCHES; i++) {
        spin<<<1, 1>>>(0); // @behind
    }
    finish_launches();
}

int main(int argc, char **argv)
{
    static const workload workloads[] = {
        {"threads", threads}, {"many", many_launches}, {"graph", graph},
        {"polling", polling}, {"start-up", start_up},  {"overlap", overlap},
        {"idle", idle},       {"queue", full_queue},   {},
    };

    return run_workloads(workloads, argc, argv);
}
