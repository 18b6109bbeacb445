/* What is known of some processes, with names resolved. It needs no binaries to be understood. */
#ifndef TOOLS_PROFILE_PROFILE_H
#define TOOLS_PROFILE_PROFILE_H

#include "tools/support/files.h"
#include "tools/support/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* Numbers are never negative, so this stands for "not known" or "none". A missing text is NULL. */
enum {
    MISSING = -1
};

struct gpu_times;

/* The roles of events that were not asked for by name. */
#define EVENT_ROLE_INPUT "input"
#define EVENT_ROLE_BASIS "basis"
/* The scopes of events that no thread owns. */
#define EVENT_SCOPE_NAME_PROCESS "process"
#define EVENT_SCOPE_NAME_NODE "node"

/*
 * Events that do not fit the counters together are counted in groups, which take turns or get a
 * pass each. Their counts are stored as counted. Each group has a basis: the part of the whole
 * event, usually cycles, that went by while the group was on.
 */
struct profile_event {
    const char *name;
    /* Missing when nothing could count it. */
    const char *source;
    const char *role;
    /* From 1. Anything less means that it was counted throughout. */
    int64_t group;
    bool is_whole;
    /* For a count that another tool scaled up, the share that it counted; otherwise 0. */
    double coverage;
    /* For an imported amount such as 0.45 Joules: what rounding its count to a whole took away. */
    double fraction;
    /* If set, no thread, call or sample has a count of it, and there is only the total. */
    const char *scope;
    int64_t total;
    /* The total of the process that waited for this one includes it. */
    bool is_in_parent;
};

/* What a formula calls a row's elapsed nanoseconds, and its CPU time. */
#define METRIC_DURATION "duration_time"
#define METRIC_CPU_TIME "task-clock"
/* Is shown wherever its events were counted, unless the process defines it. */
#define METRIC_DEFAULT "IPC"

/* Its formula names the process's metrics and events. Without one, it has no value. */
struct profile_metric {
    const char *name;
    const char *formula;
    const char *unit;
    const char *parent;
    /* The others only serve formulas. */
    bool shown;
};

/* One quantity of a time series. */
struct profile_track {
    const char *scope;
    const char *event;
    const char *unit;
};

/* A track's value for the interval that ends at the time. */
struct profile_point {
    int64_t track;
    int64_t time_ns;
    int64_t interval_ns;
    bool counted;
    double value;
    /* For an estimate, the share of the interval that was counted, up to 1; otherwise 0. */
    double coverage;
};

#define UNKNOWN_CALL "[unknown call]"
#define UNKNOWN_CALLERS "[unknown callers]"
#define UNKNOWN_PLACE "[unknown]"
#define OWN_TIME "[profshim]"
#define IN_CUDA_CALLS "[CUDA calls]"
#define IN_OPENACC_CALLS "[OpenACC calls]"
/* Follows a function's name. */
#define IN_OPENMP_WORKERS " (OpenMP workers)"

/* A place in the code. Rows such as "[CUDA calls]" have only a function. */
struct profile_frame {
    const char *function;
    const char *file;
    int64_t line;
    /* Where the function is defined, which tells overloads apart. */
    int64_t function_line;
    /* Once the stacks are reduced to the user's code, only a frame without a file has a module. */
    const char *module;
    /* From the function's start, where there is no line. */
    int64_t offset;
    bool inlined;
    /* The rest is for whole stacks. This is set where only the binary tells whose code it is. */
    const char *owner;
    /* The body of a directive, which stands for the function that it was written in. */
    bool outlined;
    /* Nothing but its address, or a caller's import, names its function. */
    bool unnamed;
    /* Nor does anything tell where that begins, so it is named after its instruction. */
    bool unbounded;
};

/* What identifies a source file as it was at the run. */
struct profile_source {
    /* As the frames have it. */
    const char *file;
    /* Where it was found, if that name is relative. */
    const char *path;
    int64_t bytes;
    int64_t crc32;
    /* It had been saved again since the program was built. */
    bool is_newer;
};

/* Items refer to each other by position in their lists, and within a list only to earlier ones. */
struct profile_path {
    int64_t parent;
    int64_t frame;
};

/* Every `events` array has one number for each of the process's events. */
struct profile_call {
    int64_t path;
    int64_t thread;
    /* The call that is the innermost enclosing region. */
    int64_t region;
    const char *kind;
    const char *api;
    const char *role;
    const char *direction;
    /* The library entry through which the user's code made the call. */
    const char *via;
    /* As told by the launch stub on the stack. */
    const char *kernel;
    int64_t calls;
    int64_t errors;
    /* Calls that had not returned when the recording ended; not among `calls`. */
    int64_t unfinished;
    int64_t bytes;
    /* OpenACC only: what was really copied, where `bytes` is what the clauses name. */
    int64_t h2d_bytes;
    int64_t d2h_bytes;
    int64_t total_ns;
    /* The part of it that API calls and wrapped calls inside these have as well. */
    int64_t nested_ns;
    /* The parts of it that went on starting CUDA or loading code, and on a full GPU queue. */
    int64_t startup_ns;
    int64_t queue_wait_ns;
    /* Those of `calls` whose work may have gone into a graph, to be done any number of times. */
    int64_t calls_in_capture;
    int64_t min_ns;
    int64_t max_ns;
    /* Negative if it is not known. */
    double sum_squared_ns;
    int64_t *events;
};

/* A function that was compiled with -finstrument-functions. Its events are its own, as self_ns. */
struct profile_function {
    int64_t frame;
    int64_t calls;
    int64_t self_ns;
    int64_t total_ns;
    int64_t *events;
};

struct profile_sample {
    int64_t path;
    int64_t thread;
    int64_t samples;
    int64_t cpu_ns;
    /* The part of it that was in the kernel. */
    int64_t system_ns;
    /* Once the stacks are reduced: the library function that the user's line was in, if any. */
    const char *library;
    const char *callee;
    int64_t *events;
};

/* Calls of one libc function in which the thread slept, outside any runtime's call. */
struct profile_blocking {
    int64_t path;
    int64_t thread;
    /* Such as read, also where the user's line called fgets. */
    const char *api;
    /* For read and write: it was a file, and not a pipe, socket or terminal. */
    bool is_on_file;
    /* As a sample's. */
    const char *library;
    const char *callee;
    int64_t count;
    int64_t ns;
};

/* A hot innermost loop with floating-point arithmetic, as its machine code shows it. */
struct profile_loop {
    /* To the loop's own line, from the function that holds its code. */
    int64_t path;
    /* As the debug information names it, which for GCC includes its flags. */
    const char *compiler;
    /* In user mode, without what it calls: over all threads, and in the one that has most. */
    int64_t cpu_ns;
    int64_t busiest_thread_ns;
    /* The widest vectors of the CPU that ran it, and those that its instruction set has. */
    int64_t cpu_vector_bits;
    int64_t compiled_vector_bits;
    /* Of its widest numbers. */
    int64_t float_bytes;
    /* Each time it is entered, if that is known or the samples around it tell. */
    int64_t iterations;
    /* The other counts are of one iteration's code. The two after this are arithmetic. */
    int64_t instructions;
    int64_t scalar_instructions;
    int64_t vector_instructions;
    /* Of the scalar ones: fused multiply-adds; divisions and roots; those in unsampled branches. */
    int64_t fused_instructions;
    int64_t divisions;
    int64_t cold_instructions;
    /* Calls of sqrt that only set errno, and their branches, are not among the others. */
    int64_t errno_calls;
    int64_t calls;
    int64_t branches;
    /* As in struct dependences. */
    int64_t reductions;
    int64_t streams;
    int64_t stored_streams;
    int64_t stream_bytes;
    int64_t sparse_streams;
    int64_t scattered_accesses;
    bool has_recurrence;
    /* Only a counter ends it. */
    bool is_counted;
    bool is_unoptimised;
    /* Such as atomics and integer division, which have no vector form. */
    bool has_serial_instructions;
    /* The compiler made a vector loop of the same line too, and this one does what that leaves. */
    bool has_vector_version;
};

struct profile_gpu_work {
    int64_t call;
    /* For a graph's work, whose `call` launched the graph: the call that put it into the graph. */
    int64_t captured_by;
    const char *kind;
    const char *kernel;
    const char *direction;
    int64_t count;
    int64_t untimed;
    int64_t bytes;
    int64_t gpu_ns;
    int64_t device;
    /* Peer copies only. */
    int64_t source_device;
    int64_t destination_device;
    /* Copies whose host side was not pinned. */
    bool pageable;
    int64_t min_bytes;
    int64_t max_bytes;
    int64_t registers;
    /* Only in stored profiles whose GPUs have no times: the busiest stream's sum, the last end. */
    int64_t busy_ns;
    int64_t last_end_ns;
    /* Points in time are on the GPU's clock. */
    int64_t first_start_ns;
    int64_t first_ns;
    int64_t first_blocks;
    int64_t first_block_threads;
};

/*
 * A part of one GPU's idle time, with what the thread that it was waiting for did meanwhile: a
 * call, a sample's code, or a blocking call. With none of them, the work that ended the gap has no
 * known call. A GPU's items add up to its span less its busy time. See gpu_idle_is_charged.
 */
struct profile_gpu_idle {
    int64_t device;
    int64_t call;
    int64_t sample;
    int64_t blocking;
    /* It was not inside `call`, but in host code before it of which nothing more is known. */
    bool before_call;
    /* The call in which the thread was waiting or copying when the GPU ran out of work, if any. */
    int64_t wait;
    int64_t ns;
};

/* Those of a work's timed kernels that had one size of block, and grids within a quarter. */
struct profile_kernel_shape {
    int64_t work;
    int64_t block_threads;
    /* A block's, static and dynamic. */
    int64_t shared_bytes;
    /* Of the largest grid. */
    int64_t blocks;
    int64_t count;
    int64_t gpu_ns;
};

/* What one thread allocated of one kind by one call, or one __managed__ variable. */
struct profile_allocation {
    /* The call's, or where the variable is declared. */
    int64_t path;
    int64_t call;
    const char *variable;
    const char *kind;
    int64_t count;
    int64_t bytes;
    int64_t peak_bytes;
    /* When the recording ended. */
    int64_t live_count;
    int64_t live_bytes;
    /* Those that a call freed, and the shortest such call. */
    int64_t freed_count;
    int64_t min_free_ns;
};

/* Times count from the process's start. */
struct profile_lifetime {
    int64_t allocation;
    int64_t address;
    int64_t bytes;
    int64_t start_ns;
    int64_t end_ns;
};

/* An entry of OpenACC's present table, from its making to its end. They are in that order. */
struct profile_mapping {
    const char *name;
    /* Where it was made, and ended. */
    int64_t path;
    int64_t end_path;
    int64_t host;
    int64_t device;
    /* The device's number. */
    int64_t gpu;
    int64_t bytes;
    int64_t start_ns;
    /* Missing if it was never unmapped. */
    int64_t end_ns;
    /* Copied while it lasted. */
    int64_t h2d_bytes;
    int64_t d2h_bytes;
    bool on_stack;
    /* It was on the host device. Holds for all, if the process's basis says so. */
    bool modelled;
    /* A pointer that the compiler mapped along with its array. */
    bool is_pointer;
    /* The process ended inside the construct that made it. */
    bool in_open_construct;
};

/* Mappings that came after the history was cut: those of one range, or the rest of one site's. */
struct profile_mapping_sum {
    const char *name;
    int64_t path;
    /* Of the latest. */
    int64_t end_path;
    /* Missing for the rest. */
    int64_t host;
    int64_t gpu;
    int64_t count;
    int64_t bytes;
    int64_t max_bytes;
    int64_t left_bytes;
    int64_t h2d_bytes;
    int64_t d2h_bytes;
};

/* A range that a directive needed, and that an older mapping held only in part. */
struct profile_overlap {
    int64_t path;
    int64_t host;
    int64_t bytes;
    const char *older_name;
    int64_t older_path;
    int64_t older_host;
    int64_t older_bytes;
    /* The runtime aborted, as it does except on the host device. */
    bool fatal;
};

#define MAPPINGS_OBSERVED "observed"
#define MAPPINGS_MODELLED "modelled"
#define MAPPINGS_MIXED "partly modelled"

/* Unified memory's events of one sort in one allocation's memory. Each is in exactly one. */
struct profile_paging {
    int64_t allocation;
    /* CPU faults: the instruction. */
    int64_t path;
    /* A direction, for migrations; otherwise such as "gpu-fault". */
    const char *event;
    /* Migrations only, and missing if an imported file does not tell. */
    const char *cause;
    /* The driver moved them along with pages that had faulted. */
    bool speculative;
    /* How often the pages had gone that way before; 2 is two or more. */
    int64_t repeats;
    int64_t device;
    int64_t count;
    int64_t untimed;
    /* Bytes; for GPU faults, the faults in those groups. */
    int64_t value;
    int64_t min_value;
    int64_t max_value;
    /* Their durations added up, and the same with GPU faults' overlaps counted once. */
    int64_t ns;
    int64_t elapsed_ns;
};

/* Where a profile_paging's pages held several allocations, each has one. They go by `paging`. */
struct profile_paging_share {
    int64_t paging;
    int64_t allocation;
    /* How much of those pages was this one's, summed over the events. */
    int64_t bytes;
};

/* The part of a profile_paging that is a kernel's. Its time is elapsed time. */
struct profile_kernel_paging {
    int64_t paging;
    int64_t work;
    /* It was the work's earliest launch. */
    bool first;
    int64_t count;
    int64_t value;
    int64_t ns;
};

/* A hardware metric that the user asked for, as it is worked out on one chip. */
struct profile_gpu_metric {
    /* Shared by the metrics and measurements of that chip. */
    int64_t set;
    const char *name;
    const char *formula;
    const char *unit;
    bool is_total;
    bool is_approximate;
};

struct profile_gpu_measurement {
    int64_t set;
    int64_t call;
    const char *kernel;
    int64_t launches;
};

/* As a gpu_input_sum. Those of one measurement are neighbours. */
struct profile_gpu_input {
    int64_t measurement;
    const char *name;
    double sum;
    double weight;
};

/* What the trace's entries mean by a key: one of the three. */
struct profile_trace_key {
    int64_t key;
    int64_t call;
    int64_t work;
    int64_t paging;
};

struct profile_thread {
    int64_t tid;
    const char *name;
    int64_t threads;
    bool is_main;
    /* Its calls that sleep were followed, and are in the process's `blocking`. */
    bool has_blocking;
    /* Its life. Threads that share this item have theirs added up. */
    int64_t wall_ns;
    int64_t cpu_ns;
    /* The part of cpu_ns that was in the kernel. */
    int64_t system_ns;
    /* Waiting for a CPU. */
    int64_t runnable_ns;
    /* In a filtered process, what wall_slack_of_threads said of the whole. Not saved. */
    int64_t slack_ns;
    int64_t *events;
};

/* Its position is the process's number for it. */
struct profile_gpu {
    /* Missing for one that an imported file does not name. */
    const char *name;
    const char *uuid;
    const char *bus_id;
    /* As in struct record_gpu_properties. */
    int64_t compute_major;
    int64_t compute_minor;
    int64_t multiprocessors;
    int64_t sm_threads;
    int64_t sm_blocks;
    int64_t sm_registers;
    int64_t sm_shared_bytes;
    int64_t clock_khz;
    int64_t memory_clock_khz;
    int64_t memory_bus_bits;
    int64_t floats_per_double;
    /* As in struct gpu_times, for this process's work. */
    int64_t span_ns;
    int64_t busy_ns;
    int64_t kernel_busy_ns;
    /* The same without NCCL's kernels. */
    int64_t compute_busy_ns;
    /* From the process's start to the start of the span. */
    int64_t startup_ns;
};

struct profile_note {
    const char *text;
    /* The shim has printed it. Not saved. */
    bool shown;
};

struct process {
    const char *program;
    const char *command;
    const char *host;
    /* An importer's name; missing for our own measurements. Outside import/, it is only shown. */
    const char *imported_from;
    /* The CPU's id, or the name of the model that it was taken for. */
    const char *cpu;
    int64_t pid;
    int64_t rank;
    int64_t start_unix_ns;
    int64_t wall_ns;
    int64_t cpu_ns;
    int64_t peak_threads;
    /* The most host memory that it had at once, and a page for each of its minor faults. */
    int64_t peak_resident_bytes;
    int64_t faulted_bytes;
    /* False when the figures are as of the process's last sign of life. */
    bool finished;
    /* As a shell gives it: 128 plus the number of a fatal signal. */
    int64_t exit;
    int64_t signal;
    int64_t sample_hz;
    /* Its paths have every frame. Tables need them reduced to the user's: see own_code.h. */
    bool has_whole_stacks;
    /* If above 0, each group of events was counted in a run of its own. */
    int64_t passes;
    /* "off", "partial" or "complete". */
    const char *gpu_tracing;
    /* Unified memory's counters are known to have worked. */
    bool paging_seen;
    /* The GPU also did work of a kind that has no records. */
    bool has_unseen_gpu_work;
    /* Only the parts that the program marked were measured, and there were several. */
    bool captured;
    bool capture_resumed;
    /* The most device and managed memory that was allocated at once. */
    int64_t peak_gpu_bytes;
    /* Missing where the present table was not followed; the totals then mean nothing. */
    const char *mapping_basis;
    /* Exact, also where `mappings` was cut short. */
    int64_t mappings_made;
    int64_t mappings_ended;
    int64_t peak_mappings;
    int64_t peak_mapped_bytes;
    /* A log without timestamps: its line numbers stand in for the mappings' times. */
    bool times_are_lines;
    /* Where the trace was written, and its clock. */
    const char *trace;
    double trace_ns_per_tick;
    /* The trace of a file that has just been imported, mapped. */
    struct file_content unsaved_trace;
    /* The file that this was read from. Not saved. */
    const char *input;
    /* It holds only a part of what was measured: see profile_filter.h. Not saved. */
    bool is_filtered;
    /* If so, what gpu_idle_is_charged said of the whole. */
    bool had_charged_idle;
    /* And time_outside_gpu_ns. */
    int64_t whole_outside_gpu_ns;
    /* Where its long lists are, if it is spilled: see spill.h. */
    const struct parcel *parcel;
    LIST(struct profile_event) events;
    LIST(struct profile_metric) metrics;
    LIST(struct profile_track) tracks;
    LIST(struct profile_point) points;
    LIST(struct profile_gpu) gpus;
    LIST(struct profile_note) notes;
    LIST(struct profile_thread) threads;
    LIST(struct profile_source) sources;
    LIST(struct profile_frame) frames;
    LIST(struct profile_path) paths;
    LIST(struct profile_call) calls;
    LIST(struct profile_function) functions;
    LIST(struct profile_sample) samples;
    LIST(struct profile_blocking) blocking;
    LIST(struct profile_loop) loops;
    LIST(struct profile_gpu_work) gpu_work;
    LIST(struct profile_kernel_shape) kernel_shapes;
    LIST(struct profile_gpu_idle) gpu_idle;
    LIST(struct profile_allocation) allocations;
    LIST(struct profile_lifetime) lifetimes;
    LIST(struct profile_mapping) mappings;
    LIST(struct profile_mapping_sum) mapping_sums;
    LIST(struct profile_overlap) overlaps;
    LIST(struct profile_paging) paging;
    LIST(struct profile_paging_share) paging_shares;
    LIST(struct profile_kernel_paging) kernel_paging;
    LIST(struct profile_gpu_metric) gpu_metrics;
    LIST(struct profile_gpu_measurement) gpu_measurements;
    LIST(struct profile_gpu_input) gpu_inputs;
    LIST(struct profile_trace_key) trace_keys;
};

/* Zeroed is empty. */
struct profile {
    LIST(struct process) processes;
    /* The paths of the files and folders that should have added processes, but gave an error. */
    LIST(const char *) unread_inputs;
    /* Owns every text and events array. */
    struct pool pool;
    struct spill *spill;
    /* Where else to look for source files. Borrowed, and not saved. */
    LIST(const char *) source_folders;
};

/* What analysis asks of a call. They follow from its kind and its role. */
enum call_trait {
    CALL_IS_MAIN = 1 << 0,
    CALL_IS_REGION = 1 << 1,
    /* Of a library function that PROFSHIM_WRAP names. It has no size, and may hold itself. */
    CALL_IS_WRAPPED = 1 << 2,
    CALL_OF_RUNTIME = 1 << 3,
    /* Its runtime can give a GPU work. */
    CALL_MAY_USE_GPU = 1 << 4,
    /* Its runtime keeps a present table, and decides by itself what to copy. */
    CALL_MAPS_DATA = 1 << 5,
    CALL_ALLOCATES = 1 << 6,
    CALL_COPIES = 1 << 7,
    CALL_LAUNCHES = 1 << 8,
    CALL_LAUNCHES_GRAPH = 1 << 9,
    CALL_GIVES_GPU_WORK = 1 << 10,
    CALL_WAITS_FOR_GPU = 1 << 11,
    /* Its time is API time. */
    CALL_IS_API = CALL_OF_RUNTIME | CALL_IS_WRAPPED,
};

/* Whether it has any of the traits. A kind that is not known here is a runtime's name. */
bool call_has(const struct profile_call *call, unsigned traits);
bool kind_has(const char *kind, unsigned traits);
bool call_was_counted(const struct profile_call *call);
/* A call's time, less that of the API calls inside it. Only these times can be added up. */
int64_t call_own_ns(const struct profile_call *call);

/* One too large to be true is missing. */
int64_t amount_of(uint64_t count);
/* Missing if either is. Stops at the largest number instead of overflowing. */
int64_t amount_sum(int64_t one, int64_t other);
/* These too are missing if either is. A remainder stops at 0. */
int64_t amount_remainder(int64_t total, int64_t part);
int64_t amount_larger(int64_t one, int64_t other);
int64_t amount_smaller(int64_t one, int64_t other);
/* For a part that is left out of a sum if it is not known. */
int64_t amount_or_zero(int64_t amount);

/* A count over a part of the whole, scaled to all of it. Missing if that part is empty. */
int64_t amount_scaled(int64_t count, int64_t part, int64_t whole);
/* A weight's share of an amount. Takes both from what is left, so that rounding loses nothing. */
int64_t amount_take_share(int64_t *amount_left, int64_t *weight_left, int64_t weight);

/* False for NULL, and for the frame that stands in where a file names no call sites. */
bool frame_is_known(const struct profile_frame *frame);
const struct profile_frame *process_frame_of(const struct process *process, int64_t path);
/* NULL for a call, or an allocation, that is missing. */
const struct profile_frame *process_site_of(const struct process *process, int64_t call);
const struct profile_frame *process_allocation_site(const struct process *process,
                                                    int64_t allocation);
/* The call that stands for the work in the source: for a graph's, the captured one if known. */
int64_t gpu_work_origin(const struct profile_gpu_work *work);
/* With nothing known of it, for a device that is missing or not listed. */
const struct profile_gpu *process_gpu(const struct process *process, int64_t device);
/* Lists the device, and any below it, if they are not listed yet. */
struct profile_gpu *process_add_gpu(struct process *process, size_t device);
void profile_gpu_set_times(struct profile_gpu *gpu, const struct gpu_times *times);
/* The time in which it moved data and ran no kernel. */
int64_t profile_gpu_copying_ns(const struct profile_gpu *gpu);
/* NULL if the thread was not inside a call. */
const struct profile_call *process_idle_call(const struct process *process,
                                             const struct profile_gpu_idle *idle);
/* Of its call, sample or blocking call; missing if it has none. */
int64_t process_idle_path(const struct process *process, const struct profile_gpu_idle *idle);
/* Where overlaps are not known, as in a summary, the sum. */
int64_t paging_elapsed_ns(const struct profile_paging *paging);
/* All of a profile_paging, as a part that belongs to no kernel. */
struct profile_kernel_paging process_whole_paging(const struct process *process, size_t paging);
/* The process's mappings, each as a sum of one, and then its sums. False past the last. */
bool process_mapping_sum(const struct process *process, size_t position,
                         struct profile_mapping_sum *sum);
/* How many mappings those hold. */
int64_t process_summed_mappings(const struct process *process);
/*
 * It has the run as seen from inside: every call with its site, and every kind of time. So a call
 * that it does not list was not made, and a time that it lacks was lost.
 */
bool process_has_whole_run(const struct process *process);
/* Its counts and times are a counter's readings, of a command or of CPUs, and not a process's. */
bool process_has_only_readings(const struct process *process);
/* Its start and end are exact enough to tell which other processes it overlapped. */
bool process_has_span(const struct process *process);
/* Its threads' sleep was followed to the calls in which it was. */
bool process_has_blocking(const struct process *process);
/* For each thread, the time in those calls. Free the result. */
int64_t *process_blocked_ns_of_threads(const struct process *process);
bool process_has_managed_memory(const struct process *process);
/* Whether the GPU's records may be missing for a call that gave it work. */
bool gpu_records_may_be_missing(const struct process *process);
/* Its position, or -1. */
int process_find_event(const struct process *process, const char *name);
/* The basis of a group, or with 0 the whole event; -1 if there is none. */
int process_find_basis(const struct process *process, int64_t group);
int64_t process_group_count(const struct process *process);
/* Over all threads, as counted. */
int64_t process_event_total(const struct process *process, size_t event);
/* Among the events that another tool scaled up; 0 if there is none. */
double process_least_coverage(const struct process *process);
/* Missing if it has no such event. */
int64_t process_named_total(const struct process *process, const char *name);

/* The note that names them. NULL if all were read. */
const char *profile_unread_note(const struct profile *profile, struct pool *pool);

void profile_drop_last_process(struct profile *profile);
void profile_free(struct profile *profile);

#endif
