/* Sets apart what a call's totals hold besides the call's own work. Safe in any thread. */
#ifndef PRELOAD_RUNTIMES_CUDA_API_CALL_PARTS_H
#define PRELOAD_RUNTIMES_CUDA_API_CALL_PARTS_H

#include "preload/output/trace_file.h"
#include "preload/runtimes/cuda/api/calls.h"

/* As recorder_enter, for a call that is no reason for a report. */
bool call_parts_enter_incidental(struct thread_state *thread, const struct operation *operation,
                                 struct call_origin origin);

/*
 * A child that only asks about the GPUs starts CUDA too, and must not print a report into its
 * parent's output. A trace would lack the call, though, since it begins with the report's file.
 */
static inline bool call_parts_enter(struct thread_state *thread, const struct operation *operation,
                                    struct call_origin origin)
{
    return operation->role == ROLE_START_UP && !recording_is_settled() && !trace_is_on()
               ? call_parts_enter_incidental(thread, operation, origin)
               : recorder_enter(thread, operation, origin);
}

/* After an incidental call, the recording may still be a draft. */
static inline void call_parts_leave(struct thread_state *thread, struct call_outcome outcome)
{
    bool held = recording_hold();

    recorder_leave(thread, &cuda_runtime, outcome);
    recording_let_go(held);
}

/* The thread's API call has so far been starting the driver, making a context or loading code. */
void call_parts_mark_startup(struct thread_state *thread);
/* Before a call is left, also one that is inside another. Keeps errno. */
void call_parts_end_call(struct thread_state *thread, const struct cuda_call *call);

/* The driver is starting in this thread, and has started. No callback tells of that call. */
void call_parts_begin_driver_start(struct thread_state *thread);
void call_parts_end_driver_start(struct thread_state *thread);

void call_parts_add_queue_wait(record_ref call, uint64_t ns);

/* A stream's capture into a graph has begun or ended. */
void call_parts_count_capture(bool begins);
/* For a call that has just been entered, and is not inside another. Keeps errno. */
void call_parts_check_capture(const struct thread_state *thread, const struct cuda_call *call);

/* For the child of a fork. */
void call_parts_forget(void);

#endif
