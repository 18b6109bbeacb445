#include "preload/runtimes/cuda/metrics/host.h"

#include "preload/support/libc.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

bool metric_host_is_device_level(const char *formula)
{
    return strstr(formula, "pcie__") || strstr(formula, "nvl") || strstr(formula, "c2c");
}

#if HAVE_RANGE_PROFILER

#include <cupti_profiler_host.h>

#define HOST_FUNCTIONS(X)                                                                          \
    X(ConfigAddMetrics)                                                                            \
    X(Deinitialize)                                                                                \
    X(EvaluateToGpuValues)                                                                         \
    X(GetConfigImage)                                                                              \
    X(GetConfigImageSize)                                                                          \
    X(GetNumOfPasses)                                                                              \
    X(Initialize)

static struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot stand in parentheses. */
#define DECLARE_POINTER(name) __typeof__(cuptiProfilerHost##name) *name;
    HOST_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
} host;

/* CUPTI asks the loader for these by name, which fails unless its folder is on the search path. */
static void load_perfworks_beside(const void *cupti_function)
{
    static const char *const names[] = {"libnvperf_host.so", "libnvperf_target.so"};
    char path[PATH_MAX];
    Dl_info cupti;

    if (!dladdr(cupti_function, &cupti)) {
        return;
    }
    const char *slash = strrchr(cupti.dli_fname, '/');
    for (size_t i = 0; slash && i < sizeof names / sizeof names[0]; i++) {
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - cupti.dli_fname), cupti.dli_fname,
                 names[i]);
        dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
}

const char *metric_host_bind(void *cupti_handle)
{
    const void *marker = dlsym(cupti_handle, "cuptiRangeProfilerEnable");
    bool complete = marker != NULL;

#define RESOLVE(name)                                                                              \
    complete = complete && LOAD_FUNCTION(host.name, cupti_handle, "cuptiProfilerHost" #name);
    HOST_FUNCTIONS(RESOLVE)
#undef RESOLVE
    if (complete) {
        load_perfworks_beside(marker);
    }
    return complete ? NULL : CUPTI_TOO_OLD;
}

/* An image that lacks the device's counters would rule them out, so they go without one. */
static const uint8_t *availability_for(struct metric_chip chip, struct metric_names names)
{
    for (size_t i = 0; !chip.lists_device_counters && i < names.count; i++) {
        if (metric_host_is_device_level(names.items[i])) {
            return NULL;
        }
    }
    return chip.availability;
}

/* Each configuration needs its own object: one that has refused a name refuses everything. */
static CUptiResult create_host_object(struct metric_config *config, struct metric_chip chip)
{
    CUpti_Profiler_Host_Initialize_Params creation = {
        .structSize = SIZE_THROUGH(CUpti_Profiler_Host_Initialize_Params, pHostObject),
        .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = chip.name,
        .pCounterAvailabilityImage = availability_for(chip, config->names),
    };
    CUptiResult result = host.Initialize(&creation);

    if (result != CUPTI_SUCCESS) {
        return result;
    }
    config->host = creation.pHostObject;
    return host.ConfigAddMetrics(&(CUpti_Profiler_Host_ConfigAddMetrics_Params){
        .structSize = SIZE_THROUGH(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics),
        .pHostObject = config->host,
        .ppMetricNames = config->names.items,
        .numMetrics = config->names.count,
    });
}

static CUptiResult create_image(struct metric_config *config)
{
    CUpti_Profiler_Host_GetConfigImageSize_Params size = {
        .structSize = SIZE_THROUGH(CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize),
        .pHostObject = config->host,
    };
    CUptiResult result = host.GetConfigImageSize(&size);

    if (result != CUPTI_SUCCESS) {
        return result;
    }
    config->image_bytes = size.configImageSize;
    config->image = calloc(config->image_bytes, 1);
    if (!config->image) {
        return CUPTI_ERROR_OUT_OF_MEMORY;
    }
    return host.GetConfigImage(&(CUpti_Profiler_Host_GetConfigImage_Params){
        .structSize = SIZE_THROUGH(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage),
        .pHostObject = config->host,
        .configImageSize = config->image_bytes,
        .pConfigImage = config->image,
    });
}

static CUptiResult count_passes(struct metric_config *config)
{
    CUpti_Profiler_Host_GetNumOfPasses_Params count = {
        .structSize = SIZE_THROUGH(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses),
        .configImageSize = config->image_bytes,
        .pConfigImage = config->image,
    };
    CUptiResult result = host.GetNumOfPasses(&count);

    config->passes = count.numOfPasses;
    return result;
}

int metric_config_create(struct metric_config *config, struct metric_chip chip,
                         struct metric_names names)
{
    *config = (struct metric_config){.names = names};
    CUptiResult result = create_host_object(config, chip);

    if (result == CUPTI_SUCCESS) {
        result = create_image(config);
    }
    if (result == CUPTI_SUCCESS) {
        result = count_passes(config);
    }
    if (result != CUPTI_SUCCESS) {
        metric_config_destroy(config);
    }
    return (int)result;
}

void metric_config_destroy(struct metric_config *config)
{
    if (config->host) {
        host.Deinitialize(&(CUpti_Profiler_Host_Deinitialize_Params){
            .structSize = SIZE_THROUGH(CUpti_Profiler_Host_Deinitialize_Params, pHostObject),
            .pHostObject = config->host,
        });
    }
    free(config->image);
    *config = (struct metric_config){0};
}

int metric_config_evaluate(const struct metric_config *config, const uint8_t *data,
                           size_t data_bytes, double *values)
{
    return (int)host.EvaluateToGpuValues(&(CUpti_Profiler_Host_EvaluateToGpuValues_Params){
        .structSize = SIZE_THROUGH(CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues),
        .pHostObject = config->host,
        .pCounterDataImage = data,
        .counterDataImageSize = data_bytes,
        .rangeIndex = 0,
        .ppMetricNames = config->names.items,
        .numMetrics = config->names.count,
        .pMetricValues = values,
    });
}

size_t metric_host_passes(struct metric_chip chip, struct metric_names names)
{
    struct metric_config config;

    metric_config_create(&config, chip, names);
    size_t passes = config.passes;
    metric_config_destroy(&config);
    return passes;
}

#else

const char *metric_host_bind(void *cupti_handle)
{
    (void)cupti_handle;
    return BUILT_WITHOUT_RANGE_PROFILER;
}

size_t metric_host_passes(struct metric_chip chip, struct metric_names names)
{
    (void)chip;
    (void)names;
    return 0;
}

#endif
