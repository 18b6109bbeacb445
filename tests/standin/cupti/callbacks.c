/* The one subscriber and its choice of callbacks. */
#include "callbacks.h"

#include "../common/quirks.h"
#include "attach.h"

#include <dlfcn.h>
#include <stdio.h>

#define MAX_CALLBACK_IDS CUPTI_DRIVER_TRACE_CBID_SIZE

struct CUpti_Subscriber_st {
    atomic_bool taken;
    CUpti_CallbackFunc callback;
    void *user_data;
    char name[CUPTI_OLD_SUBSCRIBER_NAME_MIN_LEN];
    atomic_bool enabled[CUPTI_CB_DOMAIN_SIZE][MAX_CALLBACK_IDS];
};

static const CUpti_CallbackId id_counts[CUPTI_CB_DOMAIN_SIZE] = {
    [CUPTI_CB_DOMAIN_DRIVER_API] = CUPTI_DRIVER_TRACE_CBID_SIZE,
    [CUPTI_CB_DOMAIN_RUNTIME_API] = CUPTI_RUNTIME_TRACE_CBID_SIZE,
    [CUPTI_CB_DOMAIN_RESOURCE] = CUPTI_CBID_RESOURCE_SIZE,
    [CUPTI_CB_DOMAIN_SYNCHRONIZE] = CUPTI_CBID_SYNCHRONIZE_SIZE,
    [CUPTI_CB_DOMAIN_NVTX] = CUPTI_CBID_NVTX_SIZE,
    [CUPTI_CB_DOMAIN_STATE] = CUPTI_CBID_STATE_SIZE,
};

static struct CUpti_Subscriber_st subscriber;

static bool is_domain(CUpti_CallbackDomain domain)
{
    return domain > CUPTI_CB_DOMAIN_INVALID && domain < CUPTI_CB_DOMAIN_SIZE;
}

bool callbacks_notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (!is_domain(domain) || id >= MAX_CALLBACK_IDS || !subscriber.enabled[domain][id]) {
        return false;
    }
    subscriber.callback(subscriber.user_data, domain, id, data);
    return true;
}

static void call_driver(void)
{
    CUresult (*free_host)(void *) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemFreeHost");

    free_host(NULL);
}

CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                              void *user_data, CUpti_SubscriberParams *params)
{
    if (has_quirk(QUIRK_CUPTI_CALLS_DRIVER)) {
        call_driver();
    }
    if (handle == NULL ||
        (params != NULL && params->structSize < CUpti_SubscriberParams_STRUCT_SIZE)) {
        return CUPTI_ERROR_INVALID_PARAMETER;
    }
    if (attach_to_device() == NULL) {
        return CUPTI_ERROR_NOT_INITIALIZED;
    }
    if (has_quirk(QUIRK_OCCUPIED) || atomic_exchange(&subscriber.taken, true)) {
        if (params != NULL && params->oldSubscriberName != NULL) {
            snprintf(params->oldSubscriberName, params->oldSubscriberSize, "%s",
                     has_quirk(QUIRK_OCCUPIED) ? "a stand-in's other tool" : subscriber.name);
        }
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    const char *name = params == NULL ? NULL : params->subscriberName;
    snprintf(subscriber.name, sizeof subscriber.name, "CUPTI%s%s", name == NULL ? "" : " for ",
             name == NULL ? "" : name);
    subscriber.callback = callback;
    subscriber.user_data = user_data;
    *handle = &subscriber;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                           void *user_data)
{
    return cuptiSubscribe_v2(handle, callback, user_data, NULL);
}

static bool is_subscribed(CUpti_SubscriberHandle handle)
{
    return handle == &subscriber && subscriber.taken;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (attach_has_failed()) {
        return CUPTI_ERROR_NOT_INITIALIZED;
    }
    if (!is_subscribed(handle) || !is_domain(domain) || id >= id_counts[domain]) {
        return CUPTI_ERROR_INVALID_PARAMETER;
    }
    /* A tool may subscribe without a callback, only to claim CUPTI. */
    subscriber.enabled[domain][id] = enable != 0 && subscriber.callback != NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain)
{
    CUptiResult result = is_domain(domain) ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
    for (CUpti_CallbackId id = 0; result == CUPTI_SUCCESS && id < id_counts[domain]; id++) {
        result = cuptiEnableCallback(enable, handle, domain, id);
    }
    return result;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    if (attach_has_failed()) {
        return CUPTI_ERROR_NOT_INITIALIZED;
    }
    if (!is_subscribed(handle)) {
        return CUPTI_ERROR_INVALID_PARAMETER;
    }
    for (int domain = CUPTI_CB_DOMAIN_DRIVER_API; domain < CUPTI_CB_DOMAIN_SIZE; domain++) {
        cuptiEnableDomain(0, handle, domain);
    }
    subscriber.taken = false;
    return CUPTI_SUCCESS;
}

/* Out of a profiler's sight, as is a copy of CUPTI that was linked into the program. */
__typeof__(cuptiSubscribe_v2) cuptiSubscribeUnseen __attribute__((alias("cuptiSubscribe_v2")));

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *id)
{
    *id = (uintptr_t)node;
    return node == NULL ? CUPTI_ERROR_INVALID_PARAMETER : CUPTI_SUCCESS;
}
