/* The recording's records of GPU work and GPU memory. Times named _ns are on the GPU's clock. */
#ifndef PROFSHIM_RECORDING_GPU_H
#define PROFSHIM_RECORDING_GPU_H

#include "include/recording_format.h"

/* Stands for a device number where none is known. */
#define RECORDING_NO_DEVICE UINT16_MAX

enum gpu_work_kind {
    GPU_KERNEL = 0,
    GPU_COPY = 1,
    GPU_SET = 2,
    GPU_DECOMPRESS = 3,
};

/* What one GPU did for one record_call: one kernel, one direction of copies, or sets. */
struct record_gpu_work {
    struct record_head head;
    /* None when the call is not known. */
    record_ref call;
    record_ref name;
    uint8_t kind;
    uint8_t direction;
    /* Copies whose host side was not pinned. */
    uint8_t pageable;
    uint8_t reserved;
    uint16_t device;
    uint16_t registers;
    uint64_t count;
    /* Those of `count` that came without timestamps and add nothing to gpu_ns. */
    uint64_t untimed;
    uint64_t bytes;
    uint64_t min_bytes;
    /* UINT64_MAX once a batch has come, whose record has only the sum of its copies. */
    uint64_t max_bytes;
    uint64_t gpu_ns;
    /* Only in recordings without a record_gpu_times: the last end, and the busiest stream's sum. */
    uint64_t last_end_ns;
    uint64_t busy_ns;
    /* The earliest to start: when, for how long, and its size if it is a kernel. */
    uint64_t first_start_ns;
    uint64_t first_ns;
    uint64_t first_blocks;
    uint64_t first_block_threads;
    /* Older recordings end here. For peer copies, the two ends' devices, each plus 1. */
    uint32_t source_device;
    uint32_t destination_device;
    /* For a graph's work, whose `call` launched the graph: the call that was captured, if known. */
    record_ref captured_by;
    uint32_t padding;
};

/* Those of a record_gpu_work's timed kernels that had one size of block, and a similar grid. */
struct record_kernel_shape {
    struct record_head head;
    record_ref work;
    uint32_t block_threads;
    /* A block's, static and dynamic. */
    uint64_t shared_bytes;
    /* Of the largest grid. */
    uint64_t blocks;
    uint64_t count;
    uint64_t gpu_ns;
};

/* Grids are similar if their sizes agree in the three highest bits, and so to within a quarter. */
static inline uint64_t kernel_grid_class(uint64_t blocks)
{
    int low_bits = blocks < 8 ? 0 : 61 - __builtin_clzll(blocks);

    return (uint64_t)low_bits * 4 + (blocks >> low_bits);
}

/* As the driver gives them; 0 where it does not. */
struct record_gpu_properties {
    struct record_head head;
    uint16_t device;
    uint16_t reserved;
    int32_t compute_major;
    int32_t compute_minor;
    int32_t multiprocessors;
    /* What one multiprocessor can hold. */
    int32_t sm_threads;
    int32_t sm_blocks;
    int32_t sm_registers;
    int32_t sm_shared_bytes;
    /* Only in a run with GPU metrics. */
    int32_t clock_khz;
    int32_t memory_clock_khz;
    int32_t memory_bus_bits;
    int32_t floats_per_double;
};

/* Which of the machine's GPUs a process means by a number. The texts are optional. */
struct record_gpu_identity {
    struct record_head head;
    uint16_t device;
    uint16_t reserved[3];
    record_ref uuid;
    record_ref bus_id;
};

#define GPU_TIME_UNKNOWN UINT64_MAX

struct gpu_times {
    /* From the start of a GPU's first work to the end of its last. Migrations are work. */
    uint64_t span_ns;
    /* How long any work, and any kernel, was under way. */
    uint64_t busy_ns;
    uint64_t kernel_busy_ns;
    /* Older recordings end here. The same without NCCL's kernels. */
    uint64_t compute_busy_ns;
    /* From the process's start to the start of the span. */
    uint64_t startup_ns;
};

struct record_gpu_times {
    struct record_head head;
    uint16_t device;
    uint16_t reserved[3];
    struct gpu_times times;
};

enum idle_place {
    /* From the start of the call to its end, or to the start of its work if that ended the gap. */
    IDLE_IN_CALL = 0,
    /* In host code, with no other call between that and the call. */
    IDLE_BEFORE_CALL = 1,
    IDLE_BLOCKED = 2,
    /* No further time, but samples that fell in the IDLE_BEFORE_CALL of the same call and wait. */
    IDLE_SAMPLED = 3,
};

/* A part of one GPU's gaps, by where the thread was whose work ended them. */
struct record_gpu_idle {
    struct record_head head;
    /* None for IDLE_BLOCKED, and where it is not known. */
    record_ref call;
    /* A record_blocking or a record_sample. Brief blocking calls are sampled too. */
    record_ref subject;
    /* The call in which the thread was waiting or copying when the gaps began, if any. */
    record_ref wait;
    uint16_t device;
    uint8_t place;
    uint8_t reserved;
    uint64_t count;
    /* For samples, the time that they stand for. */
    uint64_t ns;
};

/* What came from CUPTI and could not be read. There is at most one. */
struct record_gpu_losses {
    struct record_head head;
    uint64_t unknown_records;
    /* Buffers that could not be walked to their end. */
    uint64_t broken_buffers;
};

/* Parts of one record_call's totals. */
struct record_call_parts {
    struct record_head head;
    record_ref call;
    uint32_t reserved;
    /* Starting the driver, making contexts and loading code. */
    uint64_t startup_ticks;
    /* Waiting because the GPU's queue was full. */
    uint64_t queue_wait_ns;
    /* Calls made while a stream was being captured: their work may have gone into a graph. */
    uint64_t calls_in_capture;
};

enum memory_kind {
    MEMORY_DEVICE = 0,
    MEMORY_MANAGED = 1,
    MEMORY_PINNED = 2,
};

/* All that one record_call allocated of one kind, or one __managed__ variable. */
struct record_allocation {
    struct record_head head;
    record_ref call;
    /* A variable's symbol. */
    record_ref name;
    uint32_t kind;
    uint32_t reserved;
    uint64_t count;
    /* Those of `count` whose size could not be told. */
    uint64_t unsized;
    uint64_t bytes;
    uint64_t live_count;
    uint64_t live_bytes;
    uint64_t peak_bytes;
    /* Those that a call freed, and the shortest such call; a reset's are not among them. */
    uint64_t freed_count;
    uint64_t min_free_ticks;
};

/* One allocation. Only the first RECORDING_MAX_LIFETIMES have one. */
struct record_lifetime {
    struct record_head head;
    record_ref allocation;
    uint32_t reserved;
    uint64_t address;
    uint64_t bytes;
    uint64_t start_ticks;
    /* 0 until it is released. */
    uint64_t end_ticks;
};

enum {
    RECORDING_MAX_LIFETIMES = 10000
};

enum paging_counter {
    PAGING_H2D = 0,
    PAGING_D2H = 1,
    PAGING_D2D = 2,
    PAGING_GPU_FAULT = 3,
    PAGING_CPU_FAULT = 4,
    PAGING_GPU_THRASHING = 5,
    PAGING_CPU_THRASHING = 6,
    PAGING_GPU_THROTTLING = 7,
    PAGING_CPU_THROTTLING = 8,
    PAGING_REMOTE_MAP = 9,
};

/* Why pages migrated. */
enum paging_cause {
    CAUSE_NONE = 0,
    CAUSE_PREFETCH = 1,
    CAUSE_FAULT = 2,
    /* The driver moved them along with pages that had faulted. */
    CAUSE_SPECULATION = 3,
    CAUSE_EVICTION = 4,
    CAUSE_OTHER = 5,
};

struct paging_amounts {
    uint64_t count;
    /* Bytes; for GPU faults, the faults in those groups. */
    uint64_t value;
    uint64_t ns;
};

static inline void paging_amounts_add(struct paging_amounts *sum, struct paging_amounts amounts)
{
    sum->count += amounts.count;
    sum->value += amounts.value;
    sum->ns += amounts.ns;
}

/* Unified memory's events of one sort in one record_allocation's memory. Each is in exactly one. */
struct record_paging {
    struct record_head head;
    /* None when no allocation held the address. */
    record_ref allocation;
    /* CPU faults: the instruction. */
    record_ref frame;
    uint8_t counter;
    uint8_t cause;
    /* How often the page had gone that way before: up to 2 for a migration, 1 for a CPU fault. */
    uint8_t repeats;
    uint8_t reserved;
    uint16_t device;
    uint16_t padding;
    struct paging_amounts amounts;
    uint64_t untimed;
    uint64_t min_value;
    uint64_t max_value;
    /* Older recordings end here. amounts.ns, less where a GPU fault overlapped an earlier one. */
    uint64_t elapsed_ns;
};

/* Where a record_paging's pages held several record_allocations, each has one, its own too. */
struct record_paging_share {
    struct record_head head;
    record_ref paging;
    record_ref allocation;
    /* How much of those pages was this one's, summed over the events. */
    uint64_t bytes;
};

/* The part of a record_paging that is a record_gpu_work's kernel's. Its time is elapsed time. */
struct record_kernel_paging {
    struct record_head head;
    record_ref paging;
    record_ref work;
    /* When the launch started, if it was the earliest known at the time; otherwise 0. */
    uint64_t first_start_ns;
    struct paging_amounts amounts;
};

#endif
