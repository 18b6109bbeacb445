#include "preload/runtimes/cuda/metrics/device.h"

#include "preload/runtimes/cuda/metrics/driver.h"
#include "preload/runtimes/cuda/metrics/notes.h"
#include "preload/state/settings.h"

void metric_device_leave_context(struct metric_device *device)
{
    if (device->context) {
        device->context = NULL;
        range_profiler_disable(device->profiler);
    }
}

static void turn_off(struct metric_device *device)
{
    range_profiler_destroy(device->profiler);
    device->profiler = NULL;
    device->is_off = true;
}

static bool replace_failed_context(struct metric_device *device, CUcontext old, CUcontext new)
{
    for (size_t i = 0; i < MAX_FAILED_CONTEXTS; i++) {
        CUcontext expected = old;
        if (atomic_compare_exchange_strong(&device->failed_contexts[i], &expected, new)) {
            return true;
        }
    }
    return false;
}

static void give_up_context(struct metric_device *device, CUcontext context)
{
    metric_device_leave_context(device);
    if (!replace_failed_context(device, NULL, context)) {
        turn_off(device);
    }
}

static bool can_measure(const struct metric_device *device, const struct metric_launch *launch)
{
    if (device->is_off) {
        return false;
    }
    if (!range_profiler_knows_green_contexts() && metric_driver_stream_is_green(launch->stream)) {
        NOTE_ONCE(
            "kernels in green contexts have no GPU metrics; set PROFSHIM_CUPTI_LIB to a CUPTI of "
            "CUDA 13.3 or later");
        return false;
    }
    for (size_t i = 0; i < MAX_FAILED_CONTEXTS; i++) {
        if (device->failed_contexts[i] == launch->context) {
            return false;
        }
    }
    return true;
}

static void create_profiler(struct metric_device *device, CUdevice ordinal, CUcontext context)
{
    if (!metric_driver_allows_metrics(ordinal)) {
        turn_off(device);
        return;
    }
    device->profiler = range_profiler_create(ordinal, context);
    if (!device->profiler) {
        give_up_context(device, context);
        return;
    }
    device->plan =
        metric_plan_for(range_profiler_chip(device->profiler), settings_text(SETTING_GPU_METRICS));
    if (!device->plan || device->plan->passes == 0 ||
        !range_profiler_configure(device->profiler, device->plan->inputs)) {
        turn_off(device);
    }
}

static bool enter_context(struct metric_device *device, CUcontext context)
{
    if (device->context == context) {
        return true;
    }
    metric_device_leave_context(device);
    if (!range_profiler_enable(device->profiler, context)) {
        return false;
    }
    device->context = context;
    metric_note_passes(device->plan->passes);
    return true;
}

bool metric_device_start(struct metric_device *device, CUdevice ordinal,
                         const struct metric_launch *launch)
{
    bool is_possible = can_measure(device, launch);

    if (is_possible && !device->profiler) {
        create_profiler(device, ordinal, launch->context);
    }
    /* Until the chip is known, launches are counted under the names alone. */
    if (!device->plan) {
        device->plan =
            metric_plan_for((struct metric_chip){.name = ""}, settings_text(SETTING_GPU_METRICS));
    }
    if (!is_possible || !device->profiler) {
        return false;
    }
    if (enter_context(device, launch->context) && range_profiler_start(device->profiler)) {
        return true;
    }
    give_up_context(device, launch->context);
    return false;
}

const double *metric_device_stop(struct metric_device *device, bool launch_succeeded)
{
    const double *values = NULL;

    if (!range_profiler_stop(device->profiler, &values)) {
        give_up_context(device, device->context);
        return NULL;
    }
    if (launch_succeeded && !values) {
        NOTE_ONCE("some launches have no GPU metrics: CUPTI saw no kernel in them, or several");
    }
    return values;
}

void metric_device_forget_context(struct metric_device *device, CUcontext context)
{
    /* The next context may get the same handle. */
    replace_failed_context(device, context, NULL);
    if (device->context != context) {
        return;
    }
    pthread_mutex_lock(&device->mutex);
    if (device->context == context) {
        metric_device_leave_context(device);
    }
    pthread_mutex_unlock(&device->mutex);
}
