/* What one process of a real run did. Times are the export's, in ns. Nothing here is ever freed. */
#ifndef STANDIN_REPLAY_RUN_H
#define STANDIN_REPLAY_RUN_H

#include "../cupti/records.h"

struct real_record {
    int64_t start_ns;
    int64_t end_ns;
    /* 0 for one that no call caused, such as a migration. */
    uint32_t correlation_id;
    /* -1 for an overhead or a CPU fault. */
    int device;
    size_t bytes;
    /* Without its times. */
    union record record;
};

struct real_call {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t thread;
    uint32_t correlation_id;
    int result;
    /* As CUPTI's header has it, less the version. */
    const char *name;
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;

    /* plan.c fills in the rest. These are its own records, after those of calls that the export
     * lacks and that came just before it. */
    const struct real_record *records;
    size_t record_count;
    /* The first of its own that is no overhead, or null. */
    const struct real_record *work;
    /* What it allocates or frees. */
    uintptr_t address;
    size_t bytes;
};

/* A column of TARGET_INFO_GPU, times a factor, is what the driver gives for an attribute. */
struct gpu_attribute {
    CUdevice_attribute attribute;
    int factor;
    const char *column;
};

#define GPU_ATTRIBUTE_COUNT 7
extern const struct gpu_attribute gpu_attributes[GPU_ATTRIBUTE_COUNT];

struct real_gpu {
    /* The same for every process. */
    int number;
    /* Each is null if the export lacks it. */
    const char *name;
    const char *bus_id;
    const char *uuid;
    /* Each is 0 if the export lacks it. */
    int attributes[GPU_ATTRIBUTE_COUNT];
};

struct real_process {
    uint32_t pid;
    /* In order of their starts. */
    struct real_call *calls;
    size_t call_count;
    struct real_record *records;
    size_t record_count;
    /* After planning, so many leading records belong to no call. */
    size_t uncalled_count;
    /* By ordinal. */
    struct real_gpu gpus[MAX_DEVICES];
    int gpu_count;
    struct real_process *next;
};

/* Reads an SQLite export of Nsight Systems. Exits with a message if that is not what it is. */
struct real_process *export_read(const char *path);

/* Gives each call its records, and invents the allocations, which an export does not describe. */
void plan_process(struct real_process *process);

#endif
