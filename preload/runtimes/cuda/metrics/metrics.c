#include "preload/runtimes/cuda/metrics/metrics.h"

#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/runtimes/cuda/metrics/device.h"
#include "preload/runtimes/cuda/metrics/driver.h"
#include "preload/runtimes/cuda/metrics/notes.h"
#include "preload/runtimes/cuda/metrics/records.h"
#include "preload/state/notes.h"
#include "preload/state/settings.h"
#include "preload/support/system.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

enum {
    MAX_DEVICES = 64
};

struct open_launch {
    /* Only the outermost of nested launch calls counts. */
    unsigned depth;
    const struct metric_plan *plan;
    /* Set, and locked, while the launch is being measured. */
    struct metric_device *measuring;
    CUfunction function;
    record_ref call;
};

static struct metric_device devices[MAX_DEVICES];
static atomic_bool finished;
static atomic_uint open_captures;
static THREAD_LOCAL struct open_launch current;

bool metrics_are_wanted(void)
{
    const char *setting = settings_text(SETTING_GPU_METRICS);

    return setting && strcmp(setting, "none") != 0;
}

/* The very CUPTI that we subscribed to: a process may hold several. */
static void *open_cupti(const char **path)
{
    Dl_info library;
    void *function = NULL;

    memcpy((void *)&function, (const void *)&cupti.Subscribe, sizeof function);
    if (!dladdr(function, &library)) {
        return NULL;
    }
    *path = library.dli_fname;
    return dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

void metrics_start(void)
{
    const char *path = "libcupti";
    void *library = open_cupti(&path);
    const char *problem =
        library ? range_profiler_bind(library) : "CUPTI cannot be opened; set PROFSHIM_CUPTI_LIB";

    if (problem) {
        metric_warn(METRICS_ARE_OFF "%s (in use: %s)", problem, path);
    }
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        pthread_mutex_init(&devices[i].mutex, NULL);
        devices[i].is_off = problem != NULL;
    }
}

static bool may_measure_now(void)
{
    if (finished) {
        NOTE_ONCE("kernels that ran after the end of main have no GPU metrics");
        return false;
    }
    if (open_captures > 0) {
        NOTE_ONCE("kernels that ran while a stream was being captured have no GPU metrics");
        return false;
    }
    return true;
}

/* True leaves the device locked. */
static bool start_measuring(struct metric_device *device, CUdevice ordinal,
                            const struct metric_launch *launch)
{
    pthread_mutex_lock(&device->mutex);
    /* A capture, or the program's end, may have come during the wait. */
    if (may_measure_now() && metric_device_start(device, ordinal, launch)) {
        return true;
    }
    pthread_mutex_unlock(&device->mutex);
    return false;
}

void metrics_before_launch(const struct metric_launch *launch)
{
    CUdevice ordinal = 0;

    if (current.depth++ > 0 || !launch ||
        !metric_driver_stream_runs_work(launch->stream, open_captures > 0) ||
        !metric_driver_current_device(&ordinal)) {
        return;
    }
    if (ordinal < 0 || ordinal >= MAX_DEVICES) {
        metric_warn(METRICS_ARE_OFF "only the first %d GPUs are measured; choose among them with "
                                    "CUDA_VISIBLE_DEVICES",
                    MAX_DEVICES);
        return;
    }
    struct metric_device *device = &devices[ordinal];
    if (may_measure_now() && start_measuring(device, ordinal, launch)) {
        current.measuring = device;
    }
    current.plan = device->plan;
    current.function = launch->function;
    current.call = launch->call;
}

void metrics_after_launch(bool succeeded)
{
    if (current.depth == 0 || --current.depth > 0) {
        return;
    }
    struct open_launch ended = current;
    current = (struct open_launch){0};

    const double *values = ended.measuring ? metric_device_stop(ended.measuring, succeeded) : NULL;
    /* Only a launch that succeeded proves that its handle is safe to ask about. */
    if (succeeded && ended.plan) {
        metric_records_add_launch(ended.plan->set, ended.call,
                                  metric_driver_kernel_name(ended.function), values);
    }
    if (ended.measuring) {
        pthread_mutex_unlock(&ended.measuring->mutex);
    }
}

/* Inside a launch, this thread may hold a device's mutex already. */
static bool may_wait_for_devices(void)
{
    return !finished && current.depth == 0;
}

void metrics_stream_capture_beginning(void)
{
    open_captures++;
    /* Waits for the measurements that are under way. */
    for (size_t i = 0; may_wait_for_devices() && i < MAX_DEVICES; i++) {
        pthread_mutex_lock(&devices[i].mutex);
        pthread_mutex_unlock(&devices[i].mutex);
    }
}

void metrics_stream_capture_ended(void)
{
    unsigned open = open_captures;

    while (open > 0 && !atomic_compare_exchange_weak(&open_captures, &open, open - 1)) {
    }
}

void metrics_skip_graph(void)
{
    NOTE_ONCE("kernels in CUDA graphs have no GPU metrics; launch them directly to measure them");
}

void metrics_context_ending(CUcontext context)
{
    for (size_t i = 0; context && may_wait_for_devices() && i < MAX_DEVICES; i++) {
        metric_device_forget_context(&devices[i], context);
    }
}

void metrics_finish(void)
{
    finished = true;
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        pthread_mutex_lock(&devices[i].mutex);
        metric_device_leave_context(&devices[i]);
        pthread_mutex_unlock(&devices[i].mutex);
    }
}
