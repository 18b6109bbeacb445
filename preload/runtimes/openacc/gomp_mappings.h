/* Follows libgomp's present table from the wrappers. These keep errno. */
#ifndef PRELOAD_RUNTIMES_OPENACC_GOMP_MAPPINGS_H
#define PRELOAD_RUNTIMES_OPENACC_GOMP_MAPPINGS_H

#include "preload/intercept/interceptor.h"
#include "preload/thread/thread_state.h"

/* What a function does with data. */
enum data_effect {
    NO_EFFECT,
    /* These have clauses. */
    COMPUTES,
    OPENS_DATA,
    ENTERS,
    EXITS,
    ENTERS_OR_EXITS,
    DECLARES,
    UPDATES,
    /* These take a host address and a size. */
    CREATES,
    COPIES_IN,
    COPIES_OUT,
    COPIES_OUT_FINALLY,
    DELETES,
    DELETES_FINALLY,
    UPDATES_DEVICE,
    UPDATES_HOST,
    /* Each of these has arguments of its own. */
    MAPS,
    UNMAPS,
    CLOSES_DATA,
    WRITES_DEVICE,
    READS_DEVICE,
    SHUTS_DOWN,
};

/* Set the first four members. */
struct data_call {
    /* NULL for a call that is not recorded, such as one that libgomp makes itself. */
    struct thread_state *thread;
    record_ref call;
    const struct arguments *arguments;
    enum data_effect effect;
    struct directive *directive;
    /* The type of the devices that it shuts down. */
    int device_type;
    unsigned fork_count;
    /* It is a compute construct whose body runs in this thread. */
    bool runs_on_host;
};

void gomp_mappings_before(struct data_call *call);
void gomp_mappings_after(struct data_call *call);

/* For the child of a fork: the constructs that are open are its parent's. */
void gomp_mappings_forget(void);
void gomp_wrappers_forget(void);

#endif
