#include "preload/runtimes/cuda/metrics/range_profiler.h"

#include "include/recording_gpu_metrics.h"
#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/runtimes/cuda/metrics/notes.h"
#include "preload/support/libc.h"

#if HAVE_RANGE_PROFILER

#include <cupti_range_profiler.h>
#include <cupti_target.h>

#define TARGET_FUNCTIONS(X)                                                                        \
    X(DeviceGetChipName)                                                                           \
    X(ProfilerGetCounterAvailability)                                                              \
    X(ProfilerInitialize)                                                                          \
    X(RangeProfilerCounterDataImageInitialize)                                                     \
    X(RangeProfilerDecodeData)                                                                     \
    X(RangeProfilerDisable)                                                                        \
    X(RangeProfilerEnable)                                                                         \
    X(RangeProfilerGetCounterDataInfo)                                                             \
    X(RangeProfilerGetCounterDataSize)                                                             \
    X(RangeProfilerSetConfig)                                                                      \
    X(RangeProfilerStart)                                                                          \
    X(RangeProfilerStop)

#define SUCCEEDS(function, parameters) is_success(#function, (int)target.function(parameters))

enum {
    /* One more than we expect, so that a kernel from an unseen launch shows. */
    MAX_RANGES = 2,
    /* As cuptiGetVersion gives them. */
    FIRST_WITH_DEVICE_COUNTERS = 130100,
    FIRST_WITH_GREEN_CONTEXTS = 130300,
    /* Where bAllowDeviceLevelCounters lies, which older headers lack. */
    DEVICE_COUNTERS_OFFSET =
        SIZE_THROUGH(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage),
};

union availability_request {
    CUpti_Profiler_GetCounterAvailability_Params parameters;
    uint8_t bytes[DEVICE_COUNTERS_OFFSET + sizeof(bool)];
};

struct range_profiler {
    const char *chip;
    uint8_t *availability;
    struct metric_config config;
    double *values;
    /* While it is enabled. */
    CUpti_RangeProfiler_Object *object;
    uint8_t *data;
    size_t data_bytes;
};

static struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot stand in parentheses. */
#define DECLARE_POINTER(name) __typeof__(cupti##name) *name;
    TARGET_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
} target;

const char *range_profiler_bind(void *cupti_handle)
{
    bool complete = true;

#define RESOLVE(name)                                                                              \
    complete = complete && LOAD_FUNCTION(target.name, cupti_handle, "cupti" #name);
    TARGET_FUNCTIONS(RESOLVE)
#undef RESOLVE
    return complete ? metric_host_bind(cupti_handle) : CUPTI_TOO_OLD;
}

bool range_profiler_knows_green_contexts(void)
{
    return cupti.version >= FIRST_WITH_GREEN_CONTEXTS;
}

static bool is_success(const char *step, int result)
{
    if (result != CUPTI_SUCCESS) {
        metric_warn_of_result(step, result);
    }
    return result == CUPTI_SUCCESS;
}

static void *allocate(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);

    if (!memory) {
        metric_warn(METRICS_ARE_OFF "out of memory");
    }
    return memory;
}

static bool initialise_cupti(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool initialised;
    CUpti_Profiler_Initialize_Params start = {
        .structSize = SIZE_THROUGH(CUpti_Profiler_Initialize_Params, pPriv),
    };

    pthread_mutex_lock(&mutex);
    bool ready = initialised || SUCCEEDS(ProfilerInitialize, &start);
    initialised = ready;
    pthread_mutex_unlock(&mutex);
    return ready;
}

static bool identify(struct range_profiler *profiler, CUdevice device, CUcontext context)
{
    CUpti_Device_GetChipName_Params chip = {
        .structSize = SIZE_THROUGH(CUpti_Device_GetChipName_Params, pChipName),
        .deviceIndex = (size_t)device,
    };
    union availability_request request = {
        .parameters = {.structSize = DEVICE_COUNTERS_OFFSET, .ctx = context}};
    CUpti_Profiler_GetCounterAvailability_Params *counters = &request.parameters;

    if (cupti.version >= FIRST_WITH_DEVICE_COUNTERS) {
        counters->structSize = sizeof request.bytes;
        request.bytes[DEVICE_COUNTERS_OFFSET] = true;
    }
    /* Asked without a buffer, it gives the size. */
    if (!SUCCEEDS(DeviceGetChipName, &chip) ||
        !SUCCEEDS(ProfilerGetCounterAvailability, counters)) {
        return false;
    }
    profiler->chip = chip.pChipName ? chip.pChipName : "";
    profiler->availability = allocate(counters->counterAvailabilityImageSize);
    counters->pCounterAvailabilityImage = profiler->availability;
    return profiler->availability && SUCCEEDS(ProfilerGetCounterAvailability, counters);
}

/* Otherwise a chip that CUPTI does not know would be reported as many unknown metrics. */
static bool can_schedule(const struct range_profiler *profiler)
{
    const char *duration = GPU_DURATION_INPUT;
    struct metric_config trial;
    int result = metric_config_create(&trial, range_profiler_chip(profiler),
                                      (struct metric_names){&duration, 1});

    metric_config_destroy(&trial);
    return is_success("host API, which needs libnvperf_host.so,", result);
}

struct range_profiler *range_profiler_create(CUdevice device, CUcontext context)
{
    struct range_profiler *profiler = allocate(sizeof *profiler);

    if (profiler && initialise_cupti() && identify(profiler, device, context) &&
        can_schedule(profiler)) {
        return profiler;
    }
    range_profiler_destroy(profiler);
    return NULL;
}

void range_profiler_destroy(struct range_profiler *profiler)
{
    if (profiler) {
        metric_config_destroy(&profiler->config);
        free(profiler->availability);
        free(profiler->values);
        free(profiler);
    }
}

struct metric_chip range_profiler_chip(const struct range_profiler *profiler)
{
    return (struct metric_chip){profiler->chip, profiler->availability,
                                cupti.version >= FIRST_WITH_DEVICE_COUNTERS};
}

bool range_profiler_configure(struct range_profiler *profiler, struct metric_names names)
{
    profiler->values = allocate(names.count * sizeof *profiler->values);
    return profiler->values &&
           is_success(
               "scheduling of the metrics",
               metric_config_create(&profiler->config, range_profiler_chip(profiler), names));
}

static bool clear_data(struct range_profiler *profiler)
{
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params image = {
        .structSize =
            SIZE_THROUGH(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, pCounterData),
        .pRangeProfilerObject = profiler->object,
        .counterDataSize = profiler->data_bytes,
        .pCounterData = profiler->data,
    };

    return SUCCEEDS(RangeProfilerCounterDataImageInitialize, &image);
}

static bool create_data(struct range_profiler *profiler)
{
    CUpti_RangeProfiler_GetCounterDataSize_Params size = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_GetCounterDataSize_Params, counterDataSize),
        .pRangeProfilerObject = profiler->object,
        .pMetricNames = profiler->config.names.items,
        .numMetrics = profiler->config.names.count,
        .maxNumOfRanges = MAX_RANGES,
        .maxNumRangeTreeNodes = MAX_RANGES,
    };

    if (!SUCCEEDS(RangeProfilerGetCounterDataSize, &size)) {
        return false;
    }
    profiler->data_bytes = size.counterDataSize;
    profiler->data = allocate(profiler->data_bytes);
    return profiler->data && clear_data(profiler);
}

static bool set_config(struct range_profiler *profiler)
{
    CUpti_RangeProfiler_SetConfig_Params config = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_SetConfig_Params, targetNestingLevel),
        .pRangeProfilerObject = profiler->object,
        .configSize = profiler->config.image_bytes,
        .pConfig = profiler->config.image,
        .counterDataImageSize = profiler->data_bytes,
        .pCounterDataImage = profiler->data,
        .range = CUPTI_AutoRange,
        .replayMode = CUPTI_KernelReplay,
        .maxRangesPerPass = MAX_RANGES,
        .numNestingLevels = 1,
        .minNestingLevel = 1,
        .passIndex = 0,
        .targetNestingLevel = 1,
    };

    return SUCCEEDS(RangeProfilerSetConfig, &config);
}

bool range_profiler_enable(struct range_profiler *profiler, CUcontext context)
{
    CUpti_RangeProfiler_Enable_Params enable = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject),
        .ctx = context,
    };

    if (!SUCCEEDS(RangeProfilerEnable, &enable)) {
        return false;
    }
    profiler->object = enable.pRangeProfilerObject;
    if (create_data(profiler) && set_config(profiler)) {
        return true;
    }
    range_profiler_disable(profiler);
    return false;
}

void range_profiler_disable(struct range_profiler *profiler)
{
    CUpti_RangeProfiler_Disable_Params disable = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_Disable_Params, pRangeProfilerObject),
        .pRangeProfilerObject = profiler->object,
    };

    /* If CUPTI keeps the profiler, it may still write to the image. */
    if (target.RangeProfilerDisable(&disable) == CUPTI_SUCCESS) {
        free(profiler->data);
    }
    profiler->object = NULL;
    profiler->data = NULL;
}

bool range_profiler_start(struct range_profiler *profiler)
{
    CUpti_RangeProfiler_Start_Params start = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_Start_Params, pRangeProfilerObject),
        .pRangeProfilerObject = profiler->object,
    };

    return SUCCEEDS(RangeProfilerStart, &start);
}

bool range_profiler_stop(struct range_profiler *profiler, const double **values)
{
    CUpti_RangeProfiler_Stop_Params stop = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_Stop_Params, isAllPassSubmitted),
        .pRangeProfilerObject = profiler->object,
    };
    CUpti_RangeProfiler_DecodeData_Params decode = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_DecodeData_Params, numOfRangeDropped),
        .pRangeProfilerObject = profiler->object,
    };
    CUpti_RangeProfiler_GetCounterDataInfo_Params contents = {
        .structSize = SIZE_THROUGH(CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges),
        .pCounterDataImage = profiler->data,
        .counterDataImageSize = profiler->data_bytes,
    };

    *values = NULL;
    if (!SUCCEEDS(RangeProfilerStop, &stop) || !SUCCEEDS(RangeProfilerDecodeData, &decode) ||
        !SUCCEEDS(RangeProfilerGetCounterDataInfo, &contents)) {
        return false;
    }
    if (contents.numTotalRanges == 1 && decode.numOfRangeDropped == 0) {
        int result = metric_config_evaluate(&profiler->config, profiler->data, profiler->data_bytes,
                                            profiler->values);
        if (!is_success("ProfilerHostEvaluateToGpuValues", result)) {
            return false;
        }
        *values = profiler->values;
    }
    return clear_data(profiler);
}

#endif
