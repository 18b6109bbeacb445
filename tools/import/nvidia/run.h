/* Adds up one process's events, from any of NVIDIA's files, as the shim would have. */
#ifndef TOOLS_IMPORT_NVIDIA_RUN_H
#define TOOLS_IMPORT_NVIDIA_RUN_H

#include "preload/gpu/timeline.h"
#include "preload/support/index.h"
#include "tools/import/common/importer.h"
#include "tools/import/nvidia/idle_time.h"
#include "tools/profile/trace_writer.h"
#include "tools/support/interner.h"

/* nvprof does not say on which side these happened. */
#define PAGE_THRASHING "page-thrashing"
#define PAGE_THROTTLING "page-throttling"

#define NVIDIA_NO_KERNELS "kernel times are n/a: the file has launches, but no kernels"

/* Whatever the file does not say is missing. Names are as the file has them; other texts last. */
struct nvidia_event {
    /* "call", "paging", "queue-wait", or a kind of GPU work. */
    const char *kind;
    /* A kernel's or a call's. */
    const char *name;
    /* A copy's direction, or what profile_paging calls the event. */
    const char *way;
    const char *cause;
    bool speculative;
    int64_t start_ns;
    int64_t ns;
    /* Bytes; for a GPU fault group its faults; for a CPU fault the instruction; for a call its
     * result. */
    int64_t value;
    /* For a batch of copies, their number. */
    int64_t count;
    int64_t address;
    int64_t device;
    /* Peer copies only. */
    int64_t source_device;
    int64_t destination_device;
    int64_t context;
    int64_t stream;
    int64_t thread;
    int64_t correlation;
    int64_t registers;
    int64_t grid[3];
    int64_t block[3];
    int64_t static_shared_bytes;
    int64_t dynamic_shared_bytes;
    enum trace_memory source;
    enum trace_memory destination;
};

struct nvidia_run {
    struct import *import;
    struct process *process;
    /* Some of the GPU's records are known to be missing. */
    bool is_partial;
    /* The rest is private. */
    struct interner call_keys;
    struct interner work_keys;
    struct interner shape_keys;
    struct interner paging_keys;
    struct interner part_keys;
    /* From a correlation id to its call's position, plus 1. Kept only for calls with a result. */
    struct index correlations;
    /* NULL until the GPU's first timed event. */
    struct timeline *timeline;
    struct idle_time idle;
    struct trace_writer trace;
};

struct nvidia_event nvidia_event_of(const char *kind);

/* Adds a process. Add no other until this run is finished. */
void nvidia_run_start(struct nvidia_run *run, struct import *import, const char *command,
                      int64_t pid);
/* Calls come before their work. */
void nvidia_run_add(struct nvidia_run *run, const struct nvidia_event *event);
/* Frees the run. Complains on failure. */
bool nvidia_run_finish(struct nvidia_run *run);

/* These give the totals for the event's sort, empty at first, and valid until the next call. */
struct profile_call *nvidia_run_call(struct nvidia_run *run, const char *kind, const char *name);
struct profile_gpu_work *nvidia_run_work(struct nvidia_run *run, const struct nvidia_event *event);
struct profile_paging *nvidia_run_paging(struct nvidia_run *run, const struct nvidia_event *event);

/* Made at its first use. */
struct timeline *nvidia_run_timeline(struct nvidia_run *run);

/* Makes a range take in another, or with the first become it. */
void nvidia_widen(int64_t *min, int64_t *max, bool is_first, int64_t low, int64_t high);
/* NULL for a number that no GPU has. */
struct profile_gpu *nvidia_run_gpu(struct nvidia_run *run, int64_t device);
void nvidia_run_name_gpu(struct nvidia_run *run, int64_t device, const char *name);
void nvidia_run_note(struct nvidia_run *run, const char *text);

#endif
