// Launches of many shapes on the stand-in, which has 4 multiprocessors of compute capability 8.0.
// With MENDED set, a scenario that trips a rule follows its advice.
#include "program.h"

extern "C" __attribute__((weak)) void standin_count(const char *perfworks_name, double value);

enum {
    MS = 1000 * 1000,
    KIB = 1024,
};

static bool mended;

__global__ void work(double /*ns*/, double /*bytes*/, double /*operations*/)
{
}

extern "C" void standin_twin_work(void **args, size_t /*threads*/)
{
    standin_count("gpu__time_duration.sum", *(double *)args[0]);
    standin_count("dram__bytes_read.sum", *(double *)args[1]);
    standin_count("dram__bytes_write.sum", 0);
    standin_count("smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", *(double *)args[2]);
    standin_count("smsp__sass_thread_inst_executed_op_fadd_pred_on.sum", 0);
    standin_count("smsp__sass_thread_inst_executed_op_fmul_pred_on.sum", 0);
}

__global__ void brief()
{
}

static void small_grid()
{
    work<<<mended ? 64 : 1, 256>>>(40 * MS, 0, 0); // @small-grid
    cudaDeviceSynchronize();
}

static void low_occupancy()
{
    work<<<400, 64, mended ? 2 * KIB : 40 * KIB>>>(40 * MS, 0, 0); // @low-occupancy
    cudaDeviceSynchronize();
}

static void tiny_blocks()
{
    work<<<4000, 2>>>(40 * MS, 0, 0); // @tiny-blocks
    cudaDeviceSynchronize();
}

static NOINLINE void launch(int blocks, double ns, cudaStream_t stream = nullptr)
{
    work<<<blocks, 256, 0, stream>>>(ns, 0, 0); // @launch
    CHECK(cudaGetLastError() == cudaSuccess);
}

// The first launch is not like those that take the time.
static void changing_grid()
{
    launch(mended ? 1 : 64, 0);
    for (int step = 0; step < 4; step++) {
        launch(mended ? 64 : 1, 10 * MS);
    }
    cudaDeviceSynchronize();
}

static void filled_by_streams()
{
    cudaStream_t streams[4];

    for (cudaStream_t &stream : streams) {
        cudaStreamCreate(&stream);
        launch(1, 20 * MS, stream);
    }
    cudaDeviceSynchronize();
}

static void host_is_slower()
{
    launch(1, 200 * MS);
    usleep(220 * 1000);
    cudaDeviceSynchronize();
}

// The stand-in's peaks are 16 bytes and 256 operations on floats in each nanosecond.
static void bounds()
{
    work<<<1, 256>>>(MS, 12.0 * MS, 64.0 * MS); // @memory
    work<<<1, 256>>>(MS, 4.0 * MS, 192.0 * MS); // @arithmetic
    work<<<64, 256>>>(MS, 2.0 * MS, 32.0 * MS); // @neither
    cudaDeviceSynchronize();
}

static void graph()
{
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;

    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    brief<<<8, 125, 0, stream>>>();  // @captured-first
    brief<<<16, 125, 0, stream>>>(); // @captured-second
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphDestroy(graph);
    for (int step = 0; step < 5; step++) {
        cudaGraphLaunch(executable, stream); // @graph-launch
    }
    cudaGraphExecDestroy(executable);
    brief<<<8, 125, 0, stream>>>(); // @direct
    cudaDeviceSynchronize();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"small-grid", small_grid},
        {"low-occupancy", low_occupancy},
        {"tiny-blocks", tiny_blocks},
        {"changing-grid", changing_grid},
        {"filled-by-streams", filled_by_streams},
        {"host-is-slower", host_is_slower},
        {"bounds", bounds},
        {"graph", graph},
        {nullptr, nullptr},
    };

    mended = getenv("MENDED") != nullptr;
    return run_scenario(scenarios, argc, argv);
}
