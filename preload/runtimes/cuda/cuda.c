/*
 * CUDA as a runtime: when CUPTI is started and drained. The driver calls us from cuInit, so a
 * program that never starts a GPU never loads CUPTI.
 */
#include "preload/intercept/interceptor.h"
#include "preload/output/reporter.h"
#include "preload/runtimes/cuda/activity.h"
#include "preload/runtimes/cuda/api/call_parts.h"
#include "preload/runtimes/cuda/api/calls.h"
#include "preload/runtimes/cuda/callbacks.h"
#include "preload/runtimes/cuda/cupti/driver.h"
#include "preload/runtimes/cuda/flusher.h"
#include "preload/runtimes/cuda/memory/allocations.h"
#include "preload/runtimes/cuda/memory/paging.h"
#include "preload/runtimes/cuda/metrics/metrics.h"
#include "preload/runtimes/cuda/metrics/notes.h"
#include "preload/session/session.h"
#include "preload/state/notes.h"
#include "preload/support/libc.h"
#include "preload/support/loader_error.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

enum {
    PATIENCE_SECONDS = 4,
    CUPTI_ARGUMENT_WORDS = 4,
};

static atomic_bool injected;
static bool subscribed;
static bool tracing;
/* The parent had started CUDA; neither the driver nor CUPTI survives a fork. */
static bool inherited;
static atomic_bool program_uses_cupti;

static void *synchronise(void *unused)
{
    callbacks_ignore_this_thread();
    driver_synchronise_contexts();
    return unused;
}

static void *flush(void *unused)
{
    callbacks_ignore_this_thread();
    flusher_flush_all();
    return unused;
}

static void *finish_metrics(void *unused)
{
    callbacks_ignore_this_thread();
    metrics_finish();
    return unused;
}

/* A kernel that never ends, or a stuck CUPTI, must not keep the program from exiting. */
static bool run_with_patience(void *(*task)(void *))
{
    struct timespec deadline;
    pthread_t helper;
    int cancel_state = 0;
    int error = libc_start_own_thread(&helper, NULL, task);

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    error = error != 0 ? error : pthread_timedjoin_np(helper, NULL, &deadline);
    pthread_setcancelstate(cancel_state, NULL);
    return error == 0;
}

static void drain(void)
{
    /* The thread must be out of CUPTI before the exit handlers take that down. */
    if (flusher_stop()) {
        recording_clear_flag(RECORDING_GPU_FLUSHED);
    }
    if (!tracing || inherited || recording_has_flag(RECORDING_GPU_FLUSHED | RECORDING_CUPTI_LOST)) {
        return;
    }
    if (!run_with_patience(synchronise)) {
        note_add("the GPU was still busy %d s after the program's end; synchronise before exit to "
                 "have that work timed",
                 PATIENCE_SECONDS);
        /* The exit handler would only wait as long again. */
        tracing = false;
    }
    tracing &= run_with_patience(flush);
}

static void explain_missing_injection(void)
{
    const char *path = libc()->getenv(INJECTION_VARIABLE);

    if (path && strcmp(path, reporter_library_path()) != 0) {
        note_add("GPU time is n/a: " INJECTION_VARIABLE " names another tool; unset it");
    } else {
        note_add("GPU time is n/a: the driver was started without " INJECTION_VARIABLE
                 "; export it as %s",
                 reporter_library_path());
    }
}

static void end_metrics(bool used_gpu)
{
    if (subscribed && !recording_has_flag(RECORDING_CUPTI_LOST)) {
        run_with_patience(finish_metrics);
    } else if (used_gpu) {
        note_add(METRICS_ARE_OFF "they come from CUPTI, like GPU time, and have the same remedy");
    }
}

static void on_main_end(void)
{
    bool used_gpu = !inherited && driver_record_gpus();

    callbacks_expect_teardown();
    if (used_gpu && !injected) {
        explain_missing_injection();
    }
    if (!inherited && metrics_are_wanted()) {
        end_metrics(used_gpu);
    }
    drain();
}

static void after_fork_in_child(void)
{
    inherited = injected;
    allocations_forget();
    call_parts_forget();
    flusher_forget();
    paging_forget();
    if (inherited) {
        callbacks_stop();
    }
}

/* CUPTI serves one client, and the program would not have had to share it. */
static void give_way_to_program(void)
{
    int saved_errno = errno;

    note_add("the program uses CUPTI itself, so GPU time is n/a, and calls and allocations of a "
             "statically linked cudart are missed; switch its own profiler off");
    if (subscribed && !inherited && !recording_has_flag(RECORDING_CUPTI_LOST)) {
        flusher_stop();
        if (metrics_are_wanted()) {
            run_with_patience(finish_metrics);
        }
        /* In this thread, which may be in a constructor and hold the loader's lock. */
        callbacks_stop();
        activity_stop();
        activity_abandon();
        callbacks_unsubscribe();
        subscribed = false;
        tracing = false;
    }
    errno = saved_errno;
}

/* Another library's constructor may claim CUPTI before ours has run. */
static void give_way_if_claimed(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (program_uses_cupti && cuda_runtime.has_started) {
        pthread_once(&once, give_way_to_program);
    }
}

static uintptr_t claim(const struct arguments *arguments, size_t word_count)
{
    if (!interceptor_is_in_library(interceptor_caller(arguments), "libcupti")) {
        program_uses_cupti = true;
        give_way_if_claimed();
    }
    return interceptor_forward(arguments, word_count);
}

/* Our own calls go straight to the library that we opened. */
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiActivityEnable, NULL, claim, CUPTI_ARGUMENT_WORDS)
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiActivityRegisterCallbacks, NULL, claim, CUPTI_ARGUMENT_WORDS)
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiSubscribe, NULL, claim, CUPTI_ARGUMENT_WORDS)
DEFINE_INTERCEPTOR(&cuda_runtime, cuptiSubscribe_v2, NULL, claim, CUPTI_ARGUMENT_WORDS)

static void start_cupti(void)
{
    if (!callbacks_start()) {
        return;
    }
    subscribed = true;
    tracing = activity_start();
    if (tracing) {
        flusher_start(callbacks_ignore_this_thread);
    }
    /* Runs before cudart's own handlers, and catches work from handlers registered later. */
    atexit(drain);
    if (session_thread()) {
        call_parts_begin_driver_start(session_thread());
    }
}

EXPORTED int InitializeInjection(void);

int InitializeInjection(void)
{
    int saved_errno = errno;

    if (session_start_runtime(&cuda_runtime) && !atomic_exchange(&injected, true) &&
        !program_uses_cupti) {
        struct loader_error *error = loader_error_set_aside();
        start_cupti();
        loader_error_put_back(error);
    }
    errno = saved_errno;
    return 1;
}

static void start(void)
{
    libc()->setenv(INJECTION_VARIABLE, reporter_library_path(), false);
    give_way_if_claimed();
}

DEFINE_RUNTIME(cuda_runtime, .name = "cuda", .variable = INJECTION_VARIABLE, .start = start,
               .after_fork = after_fork_in_child, .end_main = on_main_end,
               .finish = flusher_finish);
