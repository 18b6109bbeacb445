/* Takes the place of range_profiler.c when CUPTI's headers are too old. Nothing can be created. */
#include "preload/runtimes/cuda/metrics/range_profiler.h"

#if !HAVE_RANGE_PROFILER

#define UNUSED __attribute__((unused))

const char *range_profiler_bind(UNUSED void *cupti_handle)
{
    return BUILT_WITHOUT_RANGE_PROFILER;
}

bool range_profiler_knows_green_contexts(void)
{
    return false;
}

struct range_profiler *range_profiler_create(UNUSED CUdevice device, UNUSED CUcontext context)
{
    return NULL;
}

void range_profiler_destroy(UNUSED struct range_profiler *profiler)
{
}

struct metric_chip range_profiler_chip(UNUSED const struct range_profiler *profiler)
{
    return (struct metric_chip){.name = ""};
}

bool range_profiler_configure(UNUSED struct range_profiler *profiler,
                              UNUSED struct metric_names names)
{
    return false;
}

bool range_profiler_enable(UNUSED struct range_profiler *profiler, UNUSED CUcontext context)
{
    return false;
}

void range_profiler_disable(UNUSED struct range_profiler *profiler)
{
}

bool range_profiler_start(UNUSED struct range_profiler *profiler)
{
    return false;
}

bool range_profiler_stop(UNUSED struct range_profiler *profiler, UNUSED const double **values)
{
    return false;
}

#endif
