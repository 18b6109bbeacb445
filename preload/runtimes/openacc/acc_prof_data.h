/* The present table of a runtime that announces its entries through the profiling interface. */
#ifndef PRELOAD_RUNTIMES_OPENACC_ACC_PROF_DATA_H
#define PRELOAD_RUNTIMES_OPENACC_ACC_PROF_DATA_H

#include "preload/runtimes/openacc/present_table.h"
#include "preload/thread/thread_state.h"

enum data_event_kind {
    DATA_CREATED,
    DATA_DELETED,
    DATA_UPLOADED,
    DATA_DOWNLOADED,
};

struct data_event {
    enum data_event_kind kind;
    struct acc_device device;
    /* Any of these may be NULL or 0. */
    const char *variable;
    uintptr_t host;
    uintptr_t device_address;
    size_t bytes;
};

/* Call it inside a recorded call. Keeps errno. */
void acc_prof_data_apply(struct thread_state *thread, const struct data_event *event);

#endif
