#include "preload/runtimes/cuda/callbacks.h"

#include "preload/runtimes/cuda/activity.h"
#include "preload/runtimes/cuda/api/call_parts.h"
#include "preload/runtimes/cuda/api/calls.h"
#include "preload/runtimes/cuda/api/effects.h"
#include "preload/runtimes/cuda/cupti/driver.h"
#include "preload/runtimes/cuda/cupti/flush_requests.h"
#include "preload/runtimes/cuda/cupti/gpu_work.h"
#include "preload/runtimes/cuda/cupti/graph_nodes.h"
#include "preload/runtimes/cuda/cupti/idle_records.h"
#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/runtimes/cuda/flusher.h"
#include "preload/runtimes/cuda/memory/allocations.h"
#include "preload/runtimes/cuda/memory/paging_counters.h"
#include "preload/runtimes/cuda/metrics/callbacks.h"
#include "preload/runtimes/cuda/metrics/metrics.h"
#include "preload/session/session.h"
#include "preload/state/capture.h"
#include "preload/state/notes.h"
#include "preload/thread/trace.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <errno.h>

enum {
    MAX_CALLBACK_ID = 1024,
    /* Ids are not kept for ever, and may run out before the next flush by time. */
    FLUSH_EVERY_IDS = GPU_WORK_REMEMBERED_IDS / 4,
};

/* What a call's entry tells its exit. */
enum {
    ENTERED = 1 << 0,
    TRACKED = 1 << 1,
    INSIDE_LAUNCH = 1 << 2,
};

/* By is_driver, then id. */
static const struct cuda_call *calls_by_id[2][MAX_CALLBACK_ID];
static CUpti_SubscriberHandle subscriber;
static atomic_bool stopped;
static atomic_bool main_has_ended;
static THREAD_LOCAL bool ignored;
static THREAD_LOCAL CUcontext callback_context;
/* The program asked for it. At exit, cudart ends contexts too, and what is left then has leaked. */
static THREAD_LOCAL bool is_destroying_context;
/* The recorder's open call was entered by a callback. */
static THREAD_LOCAL bool owes_leave;
/* The thread is between the two callbacks of a launch. */
static THREAD_LOCAL bool is_launching;
/* It is in a call that a graph can capture. Instantiating a graph makes nodes too. */
static THREAD_LOCAL bool is_giving_work;
static _Atomic uint32_t last_flushed_id;

static void *context_of_callback(void)
{
    return callback_context;
}

static COLD void start_history(struct thread_state *thread)
{
    static THREAD_LOCAL bool has_tried;
    int saved_errno = errno;

    if (!has_tried && recording_has_flag(RECORDING_GPU_TIMED)) {
        has_tried = true;
        recorder_keep_history(thread, idle_records_add_history());
    }
    errno = saved_errno;
}

/* A record may carry the id of this call or of any inside it. */
static void expect_records(struct thread_state *thread, const struct cuda_call *call,
                           uint32_t correlation)
{
    static THREAD_LOCAL uint32_t last_linked;

    if (UNLIKELY(!thread->history)) {
        start_history(thread);
    }
    /* Any call may fill the GPU's queue or clear memory, but a loop of queries would use up ids. */
    if (call->role != ROLE_QUERY) {
        gpu_work_expect(correlation, capture_is_on() ? recorder_api_call(thread) : GPU_WORK_IGNORED,
                        idle_records_bookmark(thread->history));
    }
    if (trace_is_on() && capture_is_on() && cuda_call_gives_work(call) &&
        correlation != last_linked) {
        int saved_errno = errno;
        trace_add_link(thread, correlation, cupti_library_now_ns());
        errno = saved_errno;
        last_linked = correlation;
    }
}

static void enter_call(struct thread_state *thread, const struct cuda_call *call,
                       const CUpti_CallbackData *data)
{
    struct cuda_arguments arguments = {.parameters = data->functionParams};
    struct operation operation = cuda_call_operation(call, arguments);

    *data->correlationData = 0;
    if (call_parts_enter(thread, &operation, (struct call_origin){0})) {
        *data->correlationData = ENTERED;
        owes_leave = true;
        call_parts_check_capture(thread, call);
    }
    *data->correlationData |= effects_before(thread, call, context_of_callback) ? TRACKED : 0;
    expect_records(thread, call, data->correlationId);
}

static int result_of(const CUpti_CallbackData *data)
{
    return data->functionReturnValue ? *(const int *)data->functionReturnValue : 0;
}

static void leave_call(struct thread_state *thread, const struct cuda_call *call,
                       const CUpti_CallbackData *data)
{
    struct cuda_arguments arguments = {.parameters = data->functionParams};
    int result = result_of(data);

    call_parts_end_call(thread, call);
    if (*data->correlationData & ENTERED) {
        owes_leave = false;
        call_parts_leave(thread, cuda_call_outcome(call, arguments, result));
    }
    if (*data->correlationData & TRACKED) {
        effects_after(call, arguments, result, context_of_callback);
    }
    if (call->role == ROLE_SYNCHRONISE || call->role == ROLE_COPY) {
        flusher_catch_up();
    }
}

static bool destroys_context(bool is_driver, CUpti_CallbackId id)
{
    if (!is_driver) {
        return id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020;
    }
    return id == CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2 ||
           id == CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2 ||
           (id == CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRelease_v2 && !main_has_ended);
}

static bool is_time_to_flush(uint32_t correlation)
{
    uint32_t last = last_flushed_id;

    return (int32_t)(correlation - last) > FLUSH_EVERY_IDS &&
           atomic_compare_exchange_strong(&last_flushed_id, &last, correlation);
}

static __attribute__((noinline)) void on_call(struct thread_state *thread, bool is_driver,
                                              CUpti_CallbackId id, const struct cuda_call *call,
                                              const CUpti_CallbackData *data)
{
    bool entering = data->callbackSite == CUPTI_API_ENTER;
    int saved_errno = errno;

    if (entering && recording_has_flag(RECORDING_GPU_TIMED) &&
        (destroys_context(is_driver, id) || is_time_to_flush(data->correlationId) ||
         flush_request_take())) {
        activity_flush(false);
    }
    if (destroys_context(is_driver, id)) {
        is_destroying_context = entering;
    }
    callback_context = data->context;
    if (call && cuda_call_gives_work(call)) {
        is_giving_work = entering;
    }
    /* A destructor's call may come after the last flush, only to find that CUDA has shut down. */
    if (call && (cuda_call_gives_work(call) || call->role == ROLE_MANAGED) &&
        (entering ? !main_has_ended : result_of(data) == 0)) {
        flusher_expect_records();
    }
    if (call && entering) {
        enter_call(thread, call, data);
    } else if (call) {
        leave_call(thread, call, data);
    }
    errno = saved_errno;
}

/*
 * Launches are the calls that come by the million, and each of the runtime's makes one of the
 * driver's. All that this inner one can add is another correlation id.
 */
static void on_api(bool is_driver, CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const struct cuda_call *call = id < MAX_CALLBACK_ID ? calls_by_id[is_driver][id] : NULL;
    struct thread_state *thread = session_thread();
    bool entering = data->callbackSite == CUPTI_API_ENTER;

    if (!thread) {
        return;
    }
    if (!call || call->role != ROLE_LAUNCH) {
        on_call(thread, is_driver, id, call, data);
    } else if (entering && is_launching) {
        *data->correlationData = INSIDE_LAUNCH;
        expect_records(thread, call, data->correlationId);
    } else if (entering || *data->correlationData != INSIDE_LAUNCH) {
        is_launching = entering;
        on_call(thread, is_driver, id, call, data);
    }
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    /* Not session_thread: the driver's own threads come here too. */
    struct thread_state *thread = session_running ? current_thread : NULL;

    if (thread &&
        (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED || id == CUPTI_CBID_RESOURCE_MODULE_LOADED)) {
        call_parts_mark_startup(thread);
    }
    if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
        if (thread) {
            call_parts_end_driver_start(thread);
        }
        paging_counters_start(false);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED && thread && is_giving_work) {
        graph_nodes_add(data->resourceDescriptor, recorder_api_call(thread));
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
        graph_nodes_clone(data->resourceDescriptor);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        paging_counters_start(true);
        driver_remember_context(data->context);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        driver_forget_context(data->context);
        if (is_destroying_context) {
            allocations_release_context(data->context);
        }
    }
}

/* After a fatal error CUPTI detaches itself, and nothing else would tell. */
static void on_state(CUpti_CallbackId id, const struct state_notification *state)
{
    const char *message =
        state->message ? state->message : cupti_library_result_text(state->result);

    if (id == STATE_FATAL_ERROR) {
        stopped = true;
        activity_abandon();
        note_add("CUPTI stopped in mid-run, so GPU time is n/a, and calls and allocations of a "
                 "statically linked cudart are missed: %s",
                 message);
    } else {
        NOTE_ONCE("CUPTI warns: %s", message);
    }
}

static COLD void on_news(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    int saved_errno = errno;

    if ((int)domain == DOMAIN_STATE) {
        on_state(id, data);
    } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        on_resource(id, data);
    }
    errno = saved_errno;
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    if (stopped || (ignored && (int)domain != DOMAIN_STATE)) {
        return;
    }
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        on_api(domain == CUPTI_CB_DOMAIN_DRIVER_API, id, data);
    } else {
        on_news(domain, id, data);
    }
}

/* The driver calls that metrics make, or that CUPTI makes for them, are not the program's. */
static void tell_metrics(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    int saved_errno = errno;

    if (stopped || ignored) {
        return;
    }
    ignored = true;
    metric_callbacks_handle(domain, id, data);
    ignored = false;
    errno = saved_errno;
}

/* A callback of its own, so that a run without metrics pays nothing for them. */
static void CUPTIAPI on_callback_with_metrics(void *unused, CUpti_CallbackDomain domain,
                                              CUpti_CallbackId id, const void *data)
{
    const CUpti_CallbackData *call = data;

    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && call->callbackSite == CUPTI_API_ENTER) {
        on_callback(unused, domain, id, data);
        tell_metrics(domain, id, data);
    } else {
        tell_metrics(domain, id, data);
        on_callback(unused, domain, id, data);
    }
}

/* An older CUPTI refuses the ids that it does not have, which is no loss. */
static void enable_call(const struct cuda_call *call)
{
    CUpti_CallbackDomain domain =
        call->is_driver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API;

    for (int twin = 0; twin < 2 && call->ids[twin] != 0; twin++) {
        calls_by_id[call->is_driver][call->ids[twin]] = call;
        cupti.EnableCallback(1, subscriber, domain, call->ids[twin]);
    }
}

bool callbacks_start(void)
{
    CUpti_CallbackFunc callback = metrics_are_wanted() ? on_callback_with_metrics : on_callback;

    if (!cupti_library_subscribe(callback, &subscriber)) {
        return false;
    }
    if (metrics_are_wanted()) {
        metrics_start();
        metric_callbacks_enable(subscriber);
    }
    for (size_t i = 0; i < cuda_call_count; i++) {
        enable_call(&cuda_calls[i]);
    }
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                         CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                         CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                         CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRelease_v2);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_MODULE_LOADED);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED);
    cupti.EnableCallback(1, subscriber, (CUpti_CallbackDomain)DOMAIN_STATE, STATE_FATAL_ERROR);
    cupti.EnableCallback(1, subscriber, (CUpti_CallbackDomain)DOMAIN_STATE, STATE_WARNING);
    return true;
}

void callbacks_expect_teardown(void)
{
    main_has_ended = true;
}

void callbacks_stop(void)
{
    stopped = true;
}

void callbacks_end_orphan(struct thread_state *thread)
{
    if (owes_leave && stopped) {
        owes_leave = false;
        call_parts_leave(thread, (struct call_outcome){0});
        effects_abandon();
    }
}

void callbacks_unsubscribe(void)
{
    cupti.Unsubscribe(subscriber);
}

bool callbacks_call_is_ours(const void *caller)
{
    return ignored || cupti_library_holds(caller);
}

void callbacks_ignore_this_thread(void)
{
    ignored = true;
}
