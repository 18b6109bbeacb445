/*
 * The trace: chunks of TRACE_CHUNK_BYTES, each filled by one thread with entries, in any order.
 * An entry of no type ends a chunk. Entries name things by their place in the recording, for which
 * the profile keeps a key. A reader skips types that it does not know.
 */
#ifndef PROFSHIM_TRACE_FORMAT_H
#define PROFSHIM_TRACE_FORMAT_H

#include "include/recording_format.h"

#define TRACE_MAGIC "PSHIMTRC"
#define TRACE_SUFFIX ".trace"
/* In an imported trace, for what the file does not say. A wider field has all its bits set too. */
#define TRACE_UNKNOWN UINT32_MAX

enum {
    TRACE_VERSION = 1,
    TRACE_CHUNK_BYTES = 64 << 10,
};

/* Has the first chunk to itself. */
struct trace_header {
    char magic[RECORDING_MAGIC_BYTES];
    uint32_t version;
    int32_t pid;
    /* As in the recording. */
    uint64_t start_unix_ns;
    uint64_t start_ticks;
    /* The chunks that were written whole, this one included. A shorter file has been cut. */
    uint64_t file_bytes;
    /* It could not grow, so later events are missing. */
    uint32_t ended_early;
    uint32_t reserved;
};

enum trace_type {
    TRACE_END = 0,
    TRACE_CALL = 1,
    TRACE_LINK = 2,
    TRACE_GPU_WORK = 3,
    TRACE_PAGING = 4,
};

struct trace_call {
    struct record_head head;
    record_ref call;
    int32_t tid;
    uint64_t start_ticks;
    uint64_t end_ticks;
    uint64_t bytes;
};

/* A moment inside a call, on both clocks, and the id that the call's GPU work will carry. */
struct trace_link {
    struct record_head head;
    /* 0 if it only compares the clocks. */
    uint32_t correlation;
    int32_t tid;
    uint64_t ticks;
    uint64_t gpu_ns;
};

enum trace_memory {
    TRACE_MEMORY_UNKNOWN = 0,
    TRACE_MEMORY_PAGEABLE = 1,
    TRACE_MEMORY_PINNED = 2,
    TRACE_MEMORY_DEVICE = 3,
    TRACE_MEMORY_ARRAY = 4,
    TRACE_MEMORY_MANAGED = 5,
};

struct gpu_launch_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t static_shared_bytes;
    uint32_t dynamic_shared_bytes;
};

struct trace_gpu_work {
    struct record_head head;
    record_ref work;
    uint32_t correlation;
    uint32_t context;
    uint32_t stream;
    uint32_t source_memory;
    uint32_t destination_memory;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t bytes;
    struct gpu_launch_shape shape;
};

struct trace_paging {
    struct record_head head;
    record_ref paging;
    uint32_t reserved;
    uint64_t start_ns;
    /* start_ns for an event without duration. */
    uint64_t end_ns;
    /* For a CPU fault, the program counter. */
    uint64_t value;
    uint64_t address;
};

#endif
