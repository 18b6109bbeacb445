#include "preload/runtimes/cuda/metrics/driver.h"

#include "preload/runtimes/cuda/metrics/notes.h"
#include "preload/support/libc.h"
#include "preload/support/loader_error.h"

/* Headers before CUDA 12.3 lack the name. */
#define ATTRIBUTE_MPS_ENABLED ((CUdevice_attribute)133)

enum {
    TURING_CAPABILITY = 75
};

/* Any may be NULL. */
static struct {
    CUresult (*get_device)(CUdevice *device);
    CUresult (*get_attribute)(int *value, CUdevice_attribute attribute, CUdevice device);
    CUresult (*is_capturing)(CUstream stream, CUstreamCaptureStatus *status);
    CUresult (*get_green_context)(CUstream stream, void **context);
    CUresult (*get_function_name)(const char **name, CUfunction function);
    CUresult (*get_kernel_name)(const char **name, CUfunction kernel);
} driver;

static void load_functions(void)
{
    struct loader_error *error = loader_error_set_aside();
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);

    if (library) {
        LOAD_FUNCTION(driver.get_device, library, "cuCtxGetDevice");
        LOAD_FUNCTION(driver.get_attribute, library, "cuDeviceGetAttribute");
        LOAD_FUNCTION(driver.is_capturing, library, "cuStreamIsCapturing");
        LOAD_FUNCTION(driver.get_green_context, library, "cuStreamGetGreenCtx");
        LOAD_FUNCTION(driver.get_function_name, library, "cuFuncGetName");
        LOAD_FUNCTION(driver.get_kernel_name, library, "cuKernelGetName");
    }
    loader_error_put_back(error);
}

static void find_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_functions);
}

bool metric_driver_current_device(CUdevice *device)
{
    find_driver();
    if (!driver.get_device) {
        metric_warn(METRICS_ARE_OFF "the driver is not libcuda.so.1; run `profshim doctor`");
    }
    return driver.get_device && driver.get_device(device) == CUDA_SUCCESS;
}

/* 0 if the driver does not tell. */
static int attribute_of(CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;

    find_driver();
    if (!driver.get_attribute || driver.get_attribute(&value, attribute, device) != CUDA_SUCCESS) {
        return 0;
    }
    return value;
}

bool metric_driver_allows_metrics(CUdevice device)
{
    int major = attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    int minor = attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

    if (major > 0 && 10 * major + minor < TURING_CAPABILITY) {
        metric_warn(METRICS_ARE_OFF "they need compute capability 7.5 or later, and this GPU has "
                                    "%d.%d; use nvprof on it",
                    major, minor);
        return false;
    }
    if (attribute_of(device, ATTRIBUTE_MPS_ENABLED)) {
        metric_warn(METRICS_ARE_OFF "CUPTI cannot collect them under MPS; run without the MPS "
                                    "daemon");
        return false;
    }
    return true;
}

bool metric_driver_stream_runs_work(CUstream stream, bool any_capture_is_open)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;

    find_driver();
    if (!driver.is_capturing) {
        return !any_capture_is_open;
    }
    return driver.is_capturing(stream, &status) == CUDA_SUCCESS &&
           status == CU_STREAM_CAPTURE_STATUS_NONE;
}

bool metric_driver_stream_is_green(CUstream stream)
{
    void *context = NULL;

    find_driver();
    return driver.get_green_context && driver.get_green_context(stream, &context) == CUDA_SUCCESS &&
           context;
}

/* A launch takes a CUkernel in place of a CUfunction too, and does not say which it got. */
const char *metric_driver_kernel_name(CUfunction function)
{
    const char *name = NULL;

    find_driver();
    if (driver.get_function_name && driver.get_function_name(&name, function) == CUDA_SUCCESS) {
        return name;
    }
    if (driver.get_kernel_name && driver.get_kernel_name(&name, function) == CUDA_SUCCESS) {
        return name;
    }
    return NULL;
}
