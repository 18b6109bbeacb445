#include "preload/runtimes/cuda/metrics/notes.h"

#include "preload/support/index.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    TEXT_BYTES = 1024
};

/* By number, since older headers lack some of CUptiResult's names. */
static const struct {
    int result;
    const char *explanation;
} explanations[] = {
    {8, "CUPTI ran out of memory; ask for fewer, since replay keeps a copy of the GPU's memory"},
    {26, "the GPU's counters are in use; stop other profilers, and pause DCGM"},
    {27, "CUPTI does not support them on this GPU or in this context; they need Turing or later, "
         "without MPS"},
    {33, "this virtual GPU has no counters; run on a physical one"},
    {35, "the driver keeps its counters for administrators; run as root, or load the nvidia module "
         "with NVreg_RestrictProfilingToAdminUsers=0"},
    {40, "profiling is turned off for this virtual GPU; have it turned on at the host"},
    {41, "confidential computing hides the counters; run without it"},
    {42, "mining GPUs have no counters; run on another"},
    {43, "CUPTI does not support this MIG instance; run on a whole GPU"},
    {44, "CUPTI does not support SLI; turn it off"},
    {45, "CUPTI does not support this WSL; update Windows and its driver"},
    {46, "this CUPTI does not know the chip; set PROFSHIM_CUPTI_LIB to a newer one"},
};

static bool is_new(const char *text)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct index said;
    struct index_key key = {index_hash_text(text), 0};

    pthread_mutex_lock(&mutex);
    bool unsaid = index_find(&said, key) == 0;
    index_insert(&said, key, 1);
    pthread_mutex_unlock(&mutex);
    return unsaid;
}

void metric_warn(const char *format, ...)
{
    char text[TEXT_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (is_new(text)) {
        note_warn("%s", text);
    }
}

void metric_warn_of_result(const char *step, int result)
{
    for (size_t i = 0; i < sizeof explanations / sizeof explanations[0]; i++) {
        if (explanations[i].result == result) {
            metric_warn(METRICS_ARE_OFF "%s", explanations[i].explanation);
            return;
        }
    }
    metric_warn(METRICS_ARE_OFF "CUPTI's %s failed with error %d; check that no kernel has failed, "
                                "that no other profiler or DCGM is running, and that CUPTI is no "
                                "newer than the driver",
                step, result);
}

void metric_note_passes(size_t passes)
{
    char text[TEXT_BYTES];

    if (passes == 1) {
        NOTE_ONCE("kernels were serialised to collect GPU metrics, so launches include their "
                  "kernel's time; take timings from a run without PROFSHIM_GPU_METRICS");
        return;
    }
    snprintf(text, sizeof text,
             "kernels were replayed in %zu passes to collect GPU metrics, which distorts times and "
             "page faults; take those from a run without PROFSHIM_GPU_METRICS",
             passes);
    if (is_new(text)) {
        note_add("%s", text);
    }
}
