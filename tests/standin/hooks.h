/* Lets a test program show CUPTI's client what the simulated devices would never do. Link with the
 * stand-in's -lcuda. Any thread may call these; without a client they do nothing. */
#ifndef STANDIN_HOOKS_H
#define STANDIN_HOOKS_H

#include <cupti.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One runtime or driver call in progress. It starts zeroed, apart from the first group. */
struct api_call {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    const char *name;
    const void *params;
    const char *kernel_name;
    /* If 0, the entry chooses one. */
    uint32_t correlation_id;
    bool per_thread_stream;

    bool entry_was_seen;
    uint64_t correlation_data;
    struct api_call *outer;
};

/* The entry and exit callbacks of any call. Calls made between the two nest in it. */
void standin_enter(struct api_call *call);
void standin_leave(struct api_call *call, int result);

/* Any other callback. Returns whether the subscriber had enabled it. */
bool standin_play_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);

/* Copies any bytes that start with a kind into the client's buffer, as a record that is incomplete
 * until `complete_ns`. Returns false for a kind that CUPTI has and the client has not enabled. */
bool standin_stage_record(const void *record, size_t bytes, uint64_t complete_ns);

/* The clock of records and of cuptiGetTimestamp. */
uint64_t standin_now_ns(void);
void standin_sleep_until(uint64_t time_ns);
/* Moves that clock on, after which GPU times are no longer bounded by the wall time. A thread that
 * is asleep already sleeps as long as it meant to. */
void standin_skip_ns(uint64_t duration_ns);

/* Replaces whichever of a device's name, bus id and UUID are not null. The number is the one that
 * CUDA_VISIBLE_DEVICES uses. Call it before the driver starts. */
void standin_describe_device(int number, const char *name, const char *bus_id, const CUuuid *uuid);

/* Changes what cuDeviceGetAttribute gives, for every device. */
void standin_set_attribute(CUdevice_attribute attribute, int value);

#ifdef __cplusplus
}
#endif

#endif
