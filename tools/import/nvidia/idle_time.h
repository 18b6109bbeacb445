/* Charges the gaps in an imported timeline to its calls, as the library does with its own. */
#ifndef TOOLS_IMPORT_NVIDIA_IDLE_TIME_H
#define TOOLS_IMPORT_NVIDIA_IDLE_TIME_H

#include "preload/gpu/host_history.h"
#include "preload/gpu/timeline.h"
#include "preload/support/index.h"
#include "tools/profile/profile.h"
#include "tools/support/interner.h"

/* Zeroed is empty, but for its process. A file has no ring to run out of, so all calls are kept. */
struct idle_time {
    struct process *process;
    /* The rest is private. */
    struct interner thread_ids;
    LIST(struct host_history) threads;
    /* From a correlation id to its call's thread, and to its position there, each plus 1. */
    struct index thread_of_id;
    struct index position_of_id;
    size_t latest_submitter;
    struct index items;
};

/* `call` is its position in the process. A thread's calls come in order, and before their work. */
void idle_time_add_call(struct idle_time *idle, int64_t thread, int64_t correlation, int64_t call,
                        struct interval time);
/* What the timeline is to know work with this id by. */
uint64_t idle_time_submission(const struct idle_time *idle, int64_t correlation);
/* For a timeline whose context is the struct idle_time. */
void idle_time_charge_gap(void *context, const struct timeline_gap *gap);
/* After the GPUs' times have been set. Also judges their start-up, and frees the rest. */
void idle_time_finish(struct idle_time *idle);

#endif
