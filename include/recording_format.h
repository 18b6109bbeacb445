/*
 * The recording: a header, then records, appended and updated in place by the shim.
 *
 * The writer can die at any instruction, so a record gets its size first and its type last, and
 * refers only to records before it. A reader skips types that it does not know.
 */
#ifndef PROFSHIM_RECORDING_FORMAT_H
#define PROFSHIM_RECORDING_FORMAT_H

#include <stdint.h>

#define RECORDING_MAGIC "PSHIMREC"
#define RECORDING_SUFFIX ".rec"

enum {
    RECORDING_MAGIC_BYTES = 8,
    RECORDING_VERSION = 3,
    RECORDING_MAX_EVENTS = 64,
    RECORDING_MAX_BUILD_ID = 32,
    RECORDING_THREAD_NAME_BYTES = 16,
};

/* A record's distance in bytes from the start of the recording; 0 is none. */
typedef uint32_t record_ref;

enum recording_flag {
    /* The process exited, with exit_status. Until then, totals are as of its last sign of life. */
    RECORDING_FINISHED = 1 << 0,
    /* It made a measured call or used enough CPU to deserve a report. */
    RECORDING_SIGNIFICANT = 1 << 1,
    /* GPU activity was being collected, and all of it had been delivered at the end. */
    RECORDING_GPU_TIMED = 1 << 2,
    RECORDING_GPU_FLUSHED = 1 << 3,
    /* CUPTI agreed to report unified memory's migrations and faults. */
    RECORDING_PAGING_COUNTED = 1 << 4,
    /* Only what the program marked for capture counts, and it has begun to mark some. */
    RECORDING_CAPTURE_ASKED = 1 << 5,
    RECORDING_CAPTURE_BEGUN = 1 << 6,
    /* A unified-memory record came, captured or not, which shows that the counters work. */
    RECORDING_PAGING_SEEN = 1 << 7,
    /* CUPTI went in mid-run. Readers drop what came from it, which would pass for the whole. */
    RECORDING_CUPTI_LOST = 1 << 8,
    /* The same for the allocations, since some could be followed only through CUPTI. */
    RECORDING_ALLOCATIONS_LOST = 1 << 9,
    /* The program gave the GPU work of a kind that CUPTI does not report. */
    RECORDING_GPU_WORK_UNSEEN = 1 << 10,
    /* Capture went on more than once, so a gap between GPU records may have had work. */
    RECORDING_CAPTURE_RESUMED = 1 << 11,
    /* A coroutine was suspended inside an instrumented function, so those have no exact times. */
    RECORDING_FUNCTIONS_SUSPENDED = 1 << 12,
    /* The tool has made its report, and has kept the recording only for want of a better place. */
    RECORDING_REPORTED = 1 << 20,
};

struct recording_header {
    char magic[RECORDING_MAGIC_BYTES];
    uint32_t version;
    uint32_t header_bytes;
    uint64_t used_bytes;
    /* Less than used_bytes when the disk filled up and later records stayed in memory. */
    uint64_t file_bytes;
    uint64_t start_ticks;
    uint64_t last_ticks;
    double ns_per_tick;
    uint64_t start_unix_ns;
    uint64_t cpu_ns;
    uint64_t lost_calls;
    uint64_t gpu_dropped_records;
    /* The most device and managed memory that was allocated at once. */
    uint64_t gpu_peak_bytes;
    int32_t pid;
    int32_t rank;
    int32_t exit_status;
    uint32_t flags;
    uint32_t sample_hz;
    /* The length of every `events` array. */
    uint32_t event_slots;
    /* A bit for each slot that some thread failed to count. */
    uint64_t broken_slots;
};

enum record_type {
    RECORD_UNUSED = 0,
    RECORD_TEXT = 1,
    RECORD_EVENT = 2,
    RECORD_MODULE = 3,
    RECORD_FRAME = 4,
    RECORD_CALL = 5,
    RECORD_SAMPLE = 6,
    RECORD_THREAD = 7,
    /* These are in recording_gpu.h. */
    RECORD_GPU_WORK = 8,
    RECORD_ALLOCATION = 9,
    RECORD_LIFETIME = 10,
    RECORD_PAGING = 11,
    RECORD_KERNEL_PAGING = 12,
    RECORD_INTERVAL = 13,
    RECORD_GPU_IDENTITY = 14,
    RECORD_GPU_TIMES = 15,
    RECORD_GPU_LOSSES = 16,
    RECORD_PAGING_SHARE = 17,
    RECORD_CALL_PARTS = 18,
    RECORD_GPU_IDLE = 50,
    RECORD_PROCESS_EVENT = 40,
    RECORD_BLOCKING = 41,
    RECORD_USAGE = 42,
    RECORD_MODULE_PIECE = 45,
    RECORD_GPU_PROPERTIES = 55,
    RECORD_KERNEL_SHAPE = 56,
};

struct record_head {
    uint32_t type;
    /* A multiple of 8, this head included. */
    uint32_t bytes;
};

enum text_role {
    /* Meaningful only through the records that refer to it. */
    TEXT_NAME = 0,
    TEXT_PROGRAM = 1,
    TEXT_COMMAND = 2,
    TEXT_HOST = 3,
    TEXT_PROFILE_PATH = 4,
    TEXT_RECORDING_PATH = 5,
    TEXT_REPORT_DESTINATION = 6,
    TEXT_GPU_NAME = 7,
    TEXT_NOTE = 8,
    /* A note that the user has already been shown. */
    TEXT_WARNING = 9,
    /* Why unified memory is not counted, for the case that the program uses any. */
    TEXT_PAGING_REFUSAL = 10,
    TEXT_TRACE_PATH = 11,
    TEXT_CPU = 12,
    /* JSON, as a profile's `metrics`. */
    TEXT_METRICS = 13,
    TEXT_RESCTRL_GROUP = 14,
    /* The width of the CPU's vectors, as a decimal number. */
    TEXT_VECTOR_BITS = 20,
};

struct record_text {
    struct record_head head;
    uint32_t role;
    char text[];
};

enum event_role {
    EVENT_ASKED = 0,
    /* It is counted for the sake of a metric, or of the groups. */
    EVENT_INPUT = 1,
    /* The part of the whole event that went by while its group was on. */
    EVENT_BASIS = 2,
};

struct record_event {
    struct record_head head;
    record_ref name;
    /* What counts it; none when nothing can. */
    record_ref source;
    /* -1 also when its group is left to another pass, or no thread owns it. */
    int32_t slot;
    uint8_t role;
    /* From 1 for the groups that take turns; 0 is counted throughout. */
    uint8_t group;
    /* The groups' counts are scaled up by it. */
    uint8_t is_whole;
    uint8_t reserved;
};

enum event_scope {
    EVENT_SCOPE_THREAD = 0,
    EVENT_SCOPE_PROCESS = 1,
    EVENT_SCOPE_NODE = 2,
};

#define EVENT_UNAVAILABLE UINT64_MAX

/* The count of an event of the whole process or node. */
struct record_process_event {
    struct record_head head;
    record_ref event;
    uint8_t scope;
    /* The count of the run's first process includes it, if that one waits for this one. */
    uint8_t is_in_parent;
    uint8_t reserved[2];
    /* EVENT_UNAVAILABLE until the process exits. */
    uint64_t total;
};

struct record_module {
    struct record_head head;
    record_ref path;
    uint32_t build_id_bytes;
    uint8_t build_id[RECORDING_MAX_BUILD_ID];
    /* These are 0 if the file was gone already. Older recordings lack them. */
    uint64_t file_bytes;
    uint64_t file_modified_ns;
    uint64_t file_changed_ns;
};

/* All or part of a module's file, for the case that it is gone when names are looked up. */
struct record_module_piece {
    struct record_head head;
    record_ref module;
    uint32_t bytes;
    uint64_t offset;
    uint8_t data[];
};

/* The address of a frame without a module that stands for frames left out of a deep stack. */
enum {
    RECORDING_GAP_ADDRESS = 1
};

/* A node of a thread's tree of call paths. */
struct record_frame {
    struct record_head head;
    record_ref parent;
    /* None for code outside any file. */
    record_ref module;
    /* As in the module's ELF file. For a caller, the last byte of its call instruction. */
    uint64_t address;
};

/*
 * A RECORD_FRAME that is this long is symbolic: it is from a frame source, such as an interpreter,
 * and has no module or address.
 */
struct record_symbolic_frame {
    struct record_frame frame;
    /* Texts. It may have no file. */
    record_ref source;
    record_ref function;
    record_ref file;
    /* 0 if they are not known. */
    uint32_t function_line;
    uint32_t line;
};

enum call_kind {
    CALL_MAIN = 0,
    /* Formats 1 and 2 have these two in place of CALL_API. */
    CALL_CUDA = 1,
    CALL_OPENACC = 2,
    CALL_REGION = 3,
    /* A function that PROFSHIM_WRAP names. */
    CALL_WRAP = 4,
    /* A function that was compiled with -finstrument-functions. */
    CALL_FUNCTION = 5,
    /* A call of the runtime that the record's tail names. */
    CALL_API = 6,
};

enum call_role {
    ROLE_OTHER = 0,
    ROLE_ALLOCATE = 1,
    ROLE_FREE = 2,
    ROLE_COPY = 3,
    ROLE_SET = 4,
    ROLE_MANAGED = 5,
    ROLE_LAUNCH = 6,
    ROLE_GRAPH_LAUNCH = 7,
    ROLE_SYNCHRONISE = 8,
    /* Starts the driver, makes a context or loads code, unless that has been done. */
    ROLE_START_UP = 9,
    /* Asks whether work is done, without waiting. */
    ROLE_QUERY = 10,
    ROLE_DECOMPRESS = 11,
};

enum copy_direction {
    DIRECTION_UNKNOWN = 0,
    DIRECTION_H2D = 1,
    DIRECTION_D2H = 2,
    DIRECTION_D2D = 3,
    DIRECTION_H2H = 4,
    /* From one GPU to another. */
    DIRECTION_PEER = 5,
};

/* How a call came to be seen. */
enum call_route {
    ROUTE_DIRECT = 0,
    /* By a callback from inside cudart, whose entry is thus on the stack, named or not. */
    ROUTE_RUNTIME_CALLBACK = 1,
    ROUTE_DRIVER_CALLBACK = 2,
};

/* One thread's calls of one operation, from one path, inside one chain of regions. */
struct record_call {
    struct record_head head;
    record_ref frame;
    record_ref region;
    record_ref name;
    /* Where the runtime says that the call stands, for programs without debug information. */
    record_ref source_file;
    uint32_t source_line;
    uint8_t kind;
    uint8_t role;
    uint8_t direction;
    uint8_t route;
    uint64_t calls;
    uint64_t errors;
    uint64_t bytes;
    /* Successful calls whose size could not be told, and so is missing from `bytes`. */
    uint64_t unsized_calls;
    uint64_t total_ticks;
    uint64_t min_ticks;
    uint64_t max_ticks;
    double sum_squared_ticks;
    /* A call is under way while the first is later than the second. */
    uint64_t entered_ticks;
    uint64_t left_ticks;
    uint64_t events[];
};

/*
 * Follows a record_call's events, as far as the record goes.
 *
 * A CALL_FUNCTION record stands for all of one thread's calls of the function that starts at its
 * frame. They are counted as they begin; its events leave out the functions that it called, and its
 * total time counts only the outermost call of a recursion.
 */
struct record_call_tail {
    union {
        /* The part of total_ticks that API calls and wrapped calls inside these have as well. */
        uint64_t nested_ticks;
        /* CALL_FUNCTION: the time during which it was the innermost. */
        uint64_t self_ticks;
    };
    /* These two are from format 3 on. The second is a text. */
    record_ref thread;
    record_ref runtime;
};

/* As a sample's count: the thread counted the event, but could not tell where it happened. */
#define SAMPLE_EVENT_UNPLACED ((uint64_t)1 << 63)

/* A sample of page faults adds to `events` alone. */
struct record_sample {
    struct record_head head;
    /* None for time in the shim's own bookkeeping. */
    record_ref frame;
    /* None before format 3. */
    record_ref thread;
    uint64_t samples;
    uint64_t cpu_ns;
    uint64_t events[];
};

/* Follows a record_sample's events, as far as the record goes. */
struct record_sample_tail {
    /* The part of cpu_ns that was in the kernel. */
    uint64_t system_ns;
};

/* One thread's calls of one libc function, from one path, in which the thread slept. */
struct record_blocking {
    struct record_head head;
    record_ref frame;
    record_ref thread;
    record_ref name;
    /* For read and write: the first of them was on a file, and not a pipe, socket or terminal. */
    uint32_t is_on_file;
    uint64_t count;
    /* From falling asleep to running again. */
    uint64_t ns;
};

struct record_thread {
    struct record_head head;
    int32_t tid;
    /* Past a limit, threads share records; this is how many share this one. */
    uint32_t threads;
    char name[RECORDING_THREAD_NAME_BYTES];
    uint64_t cpu_ns;
    uint64_t events[];
};

enum thread_flag {
    THREAD_IS_MAIN = 1 << 0,
    THREAD_HAS_SYSTEM_TIME = 1 << 1,
    THREAD_HAS_RUNNABLE_TIME = 1 << 2,
    /* Its calls that sleep get a record_blocking. */
    THREAD_HAS_BLOCKING = 1 << 3,
};

/* Follows a record_thread's events, as far as the record goes. */
struct record_thread_tail {
    uint32_t flags;
    uint32_t reserved;
    /* How long it had lived when its cpu_ns was last stored. */
    uint64_t life_ticks;
    /* The part of cpu_ns that was in the kernel. */
    uint64_t system_ns;
    /* Waiting for a CPU. */
    uint64_t runnable_ns;
};

/* Written at exit. */
struct record_usage {
    struct record_head head;
    /* The most that ran at once. */
    uint64_t peak_threads;
    uint64_t peak_resident_bytes;
    /* A page for each minor fault. */
    uint64_t faulted_bytes;
};

enum resctrl_value {
    RESCTRL_OCCUPANCY,
    RESCTRL_LOCAL_BYTES,
    RESCTRL_TOTAL_BYTES,
    RESCTRL_VALUE_COUNT,
};

#define RESCTRL_UNAVAILABLE UINT64_MAX

/*
 * The process's running totals at one moment. Only their differences mean anything. The slots are
 * followed by one for each record_process_event, in their order.
 */
struct record_interval {
    struct record_head head;
    uint64_t ticks;
    uint64_t cpu_ns;
    uint64_t resctrl[RESCTRL_VALUE_COUNT];
    uint64_t events[];
};

#endif
