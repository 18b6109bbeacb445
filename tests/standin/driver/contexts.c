#include "contexts.h"

#include "../common/require.h"
#include "../common/settings.h"
#include "calls.h"
#include "clock.h"
#include "device.h"
#include "memory.h"
#include "timeline.h"

#include <pthread.h>

#define MAX_CONTEXT_DEPTH 32
#define DEFAULT_CREATION_MS 5
#define MAX_CREATION_MS 60000

struct CUctx_st {
    _Atomic uint32_t id;
    CUdevice device;
    atomic_bool alive;
    /* Counted for primary contexts only. */
    unsigned references;
};

static _Thread_local CUcontext stack[MAX_CONTEXT_DEPTH];
static _Thread_local int depth;

static struct CUctx_st primaries[MAX_DEVICES];
/* Not the device lock, since resource callbacks run under this one. */
static pthread_mutex_t primary_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

CUcontext context_current(void)
{
    return depth == 0 ? NULL : stack[depth - 1];
}

uint32_t context_current_id(void)
{
    return depth == 0 ? 0 : context_current()->id;
}

CUdevice context_current_device(void)
{
    return depth == 0 ? 0 : context_current()->device;
}

static CUresult check_alive(CUcontext context)
{
    if (context == NULL) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    return context->alive ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult context_check_current(void)
{
    return check_alive(context_current());
}

struct context_identity context_identify(CUcontext context)
{
    if (context == NULL) {
        context = context_current();
    }
    if (check_alive(context) != CUDA_SUCCESS) {
        return (struct context_identity){0};
    }
    return (struct context_identity){context, context->id, context->device};
}

static void activate(CUcontext context, CUdevice device)
{
    static _Atomic uint32_t last_id;
    long creation_ms = read_setting("STANDIN_CONTEXT_MS", DEFAULT_CREATION_MS, 0, MAX_CREATION_MS);
    clock_sleep_until(clock_now_ns() + (uint64_t)creation_ms * 1000000);
    context->device = device;
    context->id = ++last_id;
    context->alive = true;
    observer_notify_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, context, NULL);
}

static void wait_for_device(CUdevice device)
{
    device_lock();
    timeline_wait_until(timeline_device_end_ns(device));
    device_unlock();
}

static void deactivate(CUcontext context)
{
    wait_for_device(context->device);
    observer_notify_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context, NULL);
    device_lock();
    context->alive = false;
    memory_free_context(context);
    device_unlock();
}

static CUresult push(CUcontext context)
{
    if (context == NULL || depth == MAX_CONTEXT_DEPTH) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    return DEVICE_CALL(cuCtxPushCurrent_v2, push(context), context);
}

static CUresult pop(CUcontext *popped)
{
    if (depth == 0) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    depth--;
    if (popped != NULL) {
        *popped = stack[depth];
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *popped)
{
    return DEVICE_CALL(cuCtxPopCurrent_v2, pop(popped), popped);
}

static CUresult replace_current(CUcontext context)
{
    pop(NULL);
    return context == NULL ? CUDA_SUCCESS : push(context);
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    return DEVICE_CALL(cuCtxSetCurrent, replace_current(context), context);
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    return DEVICE_CALL(cuCtxGetCurrent, ANSWER(context, context_current()), context);
}

static CUresult get_device(CUdevice *device)
{
    CUresult result = context_check_current();
    return result == CUDA_SUCCESS ? ANSWER(device, context_current_device()) : result;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return DEVICE_CALL(cuCtxGetDevice, get_device(device), device);
}

static CUresult create(CUcontext *context, CUdevice device)
{
    CUresult result = context == NULL ? CUDA_ERROR_INVALID_VALUE : device_check(device);
    if (result != CUDA_SUCCESS) {
        return result;
    }
    *context = require_memory(calloc(1, sizeof(struct CUctx_st)));
    result = push(*context);
    activate(*context, device);
    return result;
}

/* What libgomp and CUDA 12 programs import. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    return DEVICE_CALL(cuCtxCreate_v2, create(context, device), context, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *options, unsigned flags,
                        CUdevice device)
{
    return DEVICE_CALL(cuCtxCreate_v4, create(context, device), context, options, flags, device);
}

static CUresult destroy(CUcontext context)
{
    if (check_alive(context) != CUDA_SUCCESS || context == &primaries[context->device]) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    deactivate(context);
    return context == context_current() ? pop(NULL) : CUDA_SUCCESS;
}

CUresult cuCtxDestroy_v2(CUcontext context)
{
    return DEVICE_CALL(cuCtxDestroy_v2, destroy(context), context);
}

static CUresult synchronise(CUcontext context)
{
    CUresult result = check_alive(context == NULL ? context_current() : context);
    if (result != CUDA_SUCCESS) {
        return result;
    }
    wait_for_device(context_identify(context).device);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    return TRACE_DRIVER(cuCtxSynchronize, NEEDS_INIT, NULL, NULL, synchronise(NULL));
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
    return DEVICE_CALL(cuCtxSynchronize_v2, synchronise(context), context);
}

static CUresult retain_primary(CUdevice device)
{
    primaries[device].references++;
    if (!primaries[device].alive) {
        activate(&primaries[device], device);
    }
    return CUDA_SUCCESS;
}

static CUresult reset_primary(CUdevice device)
{
    if (primaries[device].alive) {
        deactivate(&primaries[device]);
    }
    return CUDA_SUCCESS;
}

static CUresult release_primary(CUdevice device)
{
    if (primaries[device].references == 0) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    primaries[device].references--;
    return primaries[device].references == 0 ? reset_primary(device) : CUDA_SUCCESS;
}

static CUresult change_primary(CUdevice device, CUresult (*change)(CUdevice))
{
    CUresult result = device_check(device);
    if (result == CUDA_SUCCESS) {
        pthread_mutex_lock(&primary_mutex);
        result = change(device);
        pthread_mutex_unlock(&primary_mutex);
    }
    return result;
}

static CUresult get_primary(CUcontext *context, CUdevice device)
{
    if (context == NULL) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    CUresult result = change_primary(device, retain_primary);
    return result == CUDA_SUCCESS ? ANSWER(context, &primaries[device]) : result;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    return DEVICE_CALL(cuDevicePrimaryCtxRetain, get_primary(context, device), context, device);
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    return DEVICE_CALL(cuDevicePrimaryCtxRelease_v2, change_primary(device, release_primary),
                       device);
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    return DEVICE_CALL(cuDevicePrimaryCtxReset_v2, change_primary(device, reset_primary), device);
}

/* Every device can reach every other's memory already, so this only checks. */
static CUresult check_peer(CUcontext peer)
{
    if (check_alive(peer) != CUDA_SUCCESS) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    return peer->device == context_current_device() ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    return CONTEXT_CALL(cuCtxEnablePeerAccess, check_peer(peer), peer, flags);
}
