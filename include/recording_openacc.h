/* The recording's records of OpenACC's present table. */
#ifndef PROFSHIM_RECORDING_OPENACC_H
#define PROFSHIM_RECORDING_OPENACC_H

#include "include/recording_gpu.h"

#define RECORD_PRESENT_TABLE ((enum record_type)30)
#define RECORD_DIRECTIVE ((enum record_type)31)
#define RECORD_VARIABLE ((enum record_type)32)
#define RECORD_MAPPING ((enum record_type)33)
#define RECORD_OVERLAP ((enum record_type)34)
#define RECORD_MAPPING_SUM ((enum record_type)35)

enum present_table_flag {
    PRESENT_OBSERVED = 1 << 0,
    /* Some of it is what the clauses would do on a device with memory of its own. */
    PRESENT_MODELLED = 1 << 1,
    /* We ran out of room and stopped following it. */
    PRESENT_LOST = 1 << 2,
};

/* One for the process. It also counts the mappings that have no record. */
struct record_present_table {
    struct record_head head;
    uint32_t flags;
    uint32_t reserved;
    uint64_t made;
    uint64_t ended;
    uint64_t peak_count;
    uint64_t peak_bytes;
};

/* What one record_call's calls copied. */
struct record_directive {
    struct record_head head;
    record_ref call;
    uint32_t reserved;
    uint64_t h2d_bytes;
    uint64_t d2h_bytes;
};

enum variable_place {
    /* `source` is a text. */
    VARIABLE_NAMED = 0,
    /* `source` is a frame, whose address is one of data. */
    VARIABLE_STATIC = 1,
    /* `source` is the frame of the call instruction, at which the offsets hold. */
    VARIABLE_LOCAL = 2,
};

/* Where to find a name. */
struct record_variable {
    struct record_head head;
    record_ref source;
    uint32_t place;
    int64_t from_stack_pointer;
    int64_t from_frame_pointer;
};

enum mapping_flag {
    MAPPING_MODELLED = 1 << 0,
    MAPPING_ON_STACK = 1 << 1,
    /* Its variable is not the data but points to it. */
    MAPPING_POINTED_TO = 1 << 2,
    /* What the compiler maps along with an array. */
    MAPPING_POINTER = 1 << 3,
    MAPPING_DESCRIPTOR = 1 << 4,
    /* It has not outlived the construct that made it. */
    MAPPING_IN_CONSTRUCT = 1 << 5,
    /* Its variable stands for the start of the block that `host` is in, and not for `host`. */
    MAPPING_NAMED_BY_BLOCK = 1 << 6,
};

enum {
    MAPPING_BLOCK_BYTES = 64 << 10
};

struct mapped_range {
    record_ref call;
    record_ref variable;
    uint64_t host;
    uint64_t bytes;
    uint16_t flags;
    uint16_t device_number;
    /* Unlike other references, this may be to a later record. */
    record_ref end_call;
};

struct record_mapping {
    struct record_head head;
    struct mapped_range range;
    /* 0 if it is not known. */
    uint64_t device;
    uint64_t start_ticks;
    /* 0 until it ends. */
    uint64_t end_ticks;
    uint64_t h2d_bytes;
    uint64_t d2h_bytes;
};

/* Mappings that have no record of their own: those of one range, or the rest of one site's. */
struct record_mapping_sum {
    struct record_head head;
    /* For the rest, `host` is 0 and `bytes` the largest. `end_call` is the latest. */
    struct mapped_range range;
    uint64_t count;
    uint64_t bytes;
    uint64_t left_bytes;
    uint64_t h2d_bytes;
    uint64_t d2h_bytes;
    /* For the rest: how many of the site's ranges have a sum of their own. */
    uint64_t ranges_apart;
};

/* A range that lies partly in an older one. It is written before the call, which may not return. */
struct record_overlap {
    struct record_head head;
    struct mapped_range wanted;
    struct mapped_range older;
    uint32_t returned;
    uint32_t reserved;
};

#endif
