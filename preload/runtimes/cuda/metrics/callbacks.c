#include "preload/runtimes/cuda/metrics/callbacks.h"

#include "preload/recorder/recorder.h"
#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/runtimes/cuda/metrics/metrics.h"
#include "preload/session/session.h"
#include "preload/state/capture.h"

#include <cupti.h>

#define DRIVER(name) CUPTI_DRIVER_TRACE_CBID_##name

enum watched_kind {
    LAUNCH,
    COOPERATIVE_LAUNCH,
    CONFIGURED_LAUNCH,
    GRAPH_LAUNCH,
    BEGIN_STREAM_CAPTURE,
    END_STREAM_CAPTURE,
};

/* The runtime's calls all come through these. A call and its twin have the same parameters. */
static const struct watched_call {
    CUpti_CallbackId id;
    CUpti_CallbackId per_thread_id;
    enum watched_kind kind;
} watched_calls[] = {
    {DRIVER(cuLaunchKernel), DRIVER(cuLaunchKernel_ptsz), LAUNCH},
    {DRIVER(cuLaunchKernelEx), DRIVER(cuLaunchKernelEx_ptsz), CONFIGURED_LAUNCH},
    {DRIVER(cuLaunchCooperativeKernel), DRIVER(cuLaunchCooperativeKernel_ptsz), COOPERATIVE_LAUNCH},
    {DRIVER(cuGraphLaunch), DRIVER(cuGraphLaunch_ptsz), GRAPH_LAUNCH},
    {DRIVER(cuStreamBeginCapture), DRIVER(cuStreamBeginCapture_ptsz), BEGIN_STREAM_CAPTURE},
    {DRIVER(cuStreamBeginCapture_v2), DRIVER(cuStreamBeginCapture_v2_ptsz), BEGIN_STREAM_CAPTURE},
    /* cuStreamBeginCaptureToGraph, which headers before CUDA 12.3 lack. */
    {720, 721, BEGIN_STREAM_CAPTURE},
    {DRIVER(cuStreamEndCapture), DRIVER(cuStreamEndCapture_ptsz), END_STREAM_CAPTURE},
};

enum {
    WATCHED_COUNT = sizeof watched_calls / sizeof watched_calls[0]
};

void metric_callbacks_enable(CUpti_SubscriberHandle subscriber)
{
    for (size_t i = 0; i < WATCHED_COUNT; i++) {
        const struct watched_call *call = &watched_calls[i];
        cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call->id);
        cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call->per_thread_id);
    }
}

static const struct watched_call *find_call(CUpti_CallbackId id)
{
    for (size_t i = 0; i < WATCHED_COUNT; i++) {
        if (watched_calls[i].id == id || watched_calls[i].per_thread_id == id) {
            return &watched_calls[i];
        }
    }
    return NULL;
}

static struct metric_launch read_launch(enum watched_kind kind, const void *parameters)
{
    if (kind == CONFIGURED_LAUNCH) {
        const cuLaunchKernelEx_params *configured = parameters;
        CUstream stream = configured->config ? configured->config->hStream : NULL;
        return (struct metric_launch){.function = configured->f, .stream = stream};
    }
    if (kind == COOPERATIVE_LAUNCH) {
        const cuLaunchCooperativeKernel_params *cooperative = parameters;
        return (struct metric_launch){.function = cooperative->f, .stream = cooperative->hStream};
    }
    const cuLaunchKernel_params *plain = parameters;
    return (struct metric_launch){.function = plain->f, .stream = plain->hStream};
}

static void enter_launch(enum watched_kind kind, bool is_per_thread, const CUpti_CallbackData *data)
{
    const struct thread_state *thread = session_thread();

    if (!thread || !capture_is_on() || !data->context || !data->functionParams) {
        metrics_before_launch(NULL);
        return;
    }
    struct metric_launch launch = read_launch(kind, data->functionParams);
    launch.context = data->context;
    launch.call = recorder_api_call(thread);
    if (is_per_thread && !launch.stream) {
        launch.stream = CU_STREAM_PER_THREAD;
    }
    metrics_before_launch(&launch);
}

static void enter_call(const struct watched_call *call, CUpti_CallbackId id,
                       const CUpti_CallbackData *data)
{
    switch (call->kind) {
    case LAUNCH:
    case COOPERATIVE_LAUNCH:
    case CONFIGURED_LAUNCH:
        enter_launch(call->kind, id == call->per_thread_id, data);
        break;
    case BEGIN_STREAM_CAPTURE:
        metrics_stream_capture_beginning();
        break;
    case GRAPH_LAUNCH:
    case END_STREAM_CAPTURE:
        break;
    }
}

/* After any other failure, the capture goes on, or there was none. */
static bool has_ended_capture(CUresult result)
{
    return result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
           result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

static void leave_call(const struct watched_call *call, CUresult result)
{
    switch (call->kind) {
    case LAUNCH:
    case COOPERATIVE_LAUNCH:
    case CONFIGURED_LAUNCH:
        metrics_after_launch(result == CUDA_SUCCESS);
        break;
    case GRAPH_LAUNCH:
        if (result == CUDA_SUCCESS && capture_is_on()) {
            metrics_skip_graph();
        }
        break;
    case BEGIN_STREAM_CAPTURE:
        if (result != CUDA_SUCCESS) {
            metrics_stream_capture_ended();
        }
        break;
    case END_STREAM_CAPTURE:
        if (has_ended_capture(result)) {
            metrics_stream_capture_ended();
        }
        break;
    }
}

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const struct watched_call *call = find_call(id);

    if (call && data->callbackSite == CUPTI_API_ENTER) {
        enter_call(call, id, data);
    } else if (call) {
        const CUresult *result = data->functionReturnValue;
        leave_call(call, result ? *result : CUDA_SUCCESS);
    }
}

void metric_callbacks_handle(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        on_driver_call(id, data);
    } else if (domain == CUPTI_CB_DOMAIN_RESOURCE &&
               id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        metrics_context_ending(((const CUpti_ResourceData *)data)->context);
    }
}
