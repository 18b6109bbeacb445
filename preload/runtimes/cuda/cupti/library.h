/* Finds CUPTI 12 or 13 and becomes its subscriber. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_LIBRARY_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_LIBRARY_H

#include "preload/runtimes/cuda/cupti/layouts.h"

#include <cupti_callbacks.h>
#include <cupti_version.h>
#include <stdbool.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(ActivityConfigureUnifiedMemoryCounter)                                                       \
    X(ActivityDisable)                                                                             \
    X(ActivityEnable)                                                                              \
    X(ActivityFlushAll)                                                                            \
    X(ActivityGetNextRecord)                                                                       \
    X(ActivityGetNumDroppedRecords)                                                                \
    X(ActivityRegisterCallbacks)                                                                   \
    X(EnableCallback)                                                                              \
    X(GetResultString)                                                                             \
    X(GetTimestamp)                                                                                \
    X(GetVersion)                                                                                  \
    X(Subscribe)                                                                                   \
    X(Unsubscribe)

struct cupti_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot stand in parentheses. */
#define DECLARE_POINTER(name) __typeof__(cupti##name) *name;
    CUPTI_FUNCTIONS(DECLARE_POINTER)
#undef DECLARE_POINTER
    /* May be NULL. */
    __typeof__(cuptiGetGraphNodeId) *GetGraphNodeId;
    /* NULL before CUDA 13. */
    CUptiResult (*Subscribe_v2)(CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *,
                                struct subscriber_names *);
    /* Set by subscribing. */
    uint32_t version;
};

extern struct cupti_functions cupti;

/* On failure, says why in a note and returns false; CUPTI must then be left alone. */
bool cupti_library_subscribe(CUpti_CallbackFunc callback, CUpti_SubscriberHandle *subscriber);
bool cupti_library_holds(const void *code);
/* The clock of the GPU's records. Only after subscribing. */
uint64_t cupti_library_now_ns(void);
const char *cupti_library_result_text(CUptiResult result);

#endif
