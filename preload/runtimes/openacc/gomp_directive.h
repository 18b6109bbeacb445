/* One call to libgomp, and what it does to the present table. All on the calling thread. */
#ifndef PRELOAD_RUNTIMES_OPENACC_GOMP_DIRECTIVE_H
#define PRELOAD_RUNTIMES_OPENACC_GOMP_DIRECTIVE_H

#include "preload/runtimes/openacc/gomp_items.h"
#include "preload/runtimes/openacc/gomp_queries.h"

struct directive {
    struct thread_state *thread;
    const struct machine_frame *wrapper;
    record_ref call;
    struct gomp_queries queries;
    struct acc_device device;
    /* It holds its data until the construct ends. */
    bool is_structured;
    bool is_update;
    uint64_t start_ticks;
    /* Entries from this one on were made after we last asked libgomp. */
    uint64_t serial;
    struct record_overlap *overlap;
    size_t item_count;
    struct item items[];
};

/* Before the call: notes what is present, and what is so only in part. */
void directive_prepare(struct directive *directive);
/* Once the data is mapped. With `can_ask` false, it may be gone again. */
void directive_enter(struct directive *directive, bool can_ask);
/* These two come after the call. */
void directive_exit(struct directive *directive);
void directive_update(struct directive *directive);
/* The runtime has let the call pass. */
void directive_survived(struct directive *directive);

static inline bool directive_is_modelled(const struct directive *directive)
{
    return directive->device.number < 0;
}

#endif
