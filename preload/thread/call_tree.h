/* A thread's call paths as records, and the records that hang on them. Safe in signal handlers. */
#ifndef PRELOAD_THREAD_CALL_TREE_H
#define PRELOAD_THREAD_CALL_TREE_H

#include "preload/thread/thread_state.h"

/* What is called. Operations with the same id are counted together. */
struct operation {
    const char *name;
    uint64_t id;
    enum call_kind kind;
    /* For CALL_API. */
    const struct runtime *runtime;
    /* The program's own code runs inside it, so other runtimes' calls there are measured. */
    bool is_scope;
    enum call_role role;
    enum copy_direction direction;
    enum call_route route;
    /* Optional: where the runtime says that the call stands. */
    const char *source_file;
    uint32_t source_line;
};

struct call_origin {
    /* A wrapper's return address. Callbacks have none. */
    const void *caller;
    /* If set, the call is charged to this path instead of the stack's. */
    record_ref path;
};

struct call_outcome {
    uint64_t bytes;
    bool failed;
    /* It has a size, but the size cannot be told. */
    bool unsized;
};

/* The innermost frame's record, or 0 when the recording is full. */
record_ref call_tree_add_path(struct thread_state *thread, const struct walk_frame *frames,
                              uint32_t frame_count);
/*
 * The same for the thread's latest walk. Once the thread has many paths, recursion is folded; and
 * then, if that is allowed, the middle of a path is left out.
 */
record_ref call_tree_add_walk(struct thread_state *thread, bool may_shorten);

/* Refs are multiples of 8, which leaves a key's low bits free to tell the kinds of record apart. */
enum key_tag {
    KEY_FRAME = 1,
    KEY_CALL = 2,
    KEY_SAMPLE = 3,
    KEY_NAME_COUNT = 4,
    KEY_BLOCKING = 5,
    KEY_VARIABLE = 7,
};

static inline struct index_key call_tree_call_key(record_ref path, record_ref region, uint64_t id)
{
    return (struct index_key){(uint64_t)path << 32 | region | KEY_CALL, id};
}

static inline struct index_key call_tree_blocking_key(record_ref path, const char *name)
{
    return (struct index_key){(uint64_t)path << 32 | KEY_BLOCKING, (uintptr_t)name};
}

/* The same as call_tree_add_call, if the record exists. */
static inline record_ref call_tree_find_call(const struct thread_state *thread, record_ref path,
                                             record_ref region, const struct operation *operation)
{
    return index_find(&thread->records, call_tree_call_key(path, region, operation->id));
}

/* These return the existing record if there is one, and 0 when the recording is full. */
record_ref call_tree_add_call(struct thread_state *thread, record_ref path, record_ref region,
                              const struct operation *operation);
record_ref call_tree_add_sample(struct thread_state *thread, record_ref path);
record_ref call_tree_add_blocking(struct thread_state *thread, record_ref path, const char *name);

static inline struct record_sample_tail *call_tree_sample_tail(struct record_sample *record)
{
    return (struct record_sample_tail *)(record->events + recording->event_slots);
}

static inline struct record_call_tail *call_tree_tail(struct record_call *record)
{
    return (struct record_call_tail *)(record->events + recording->event_slots);
}

/* A frame without callers, for an instruction anywhere in the process. `known` remembers them. */
record_ref call_tree_add_instruction(struct index *known, uintptr_t pc);

#endif
