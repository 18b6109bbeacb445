/*
 * What a thread that gives a GPU work has done lately, and when: a ring of its calls, blocking
 * calls and samples. The GPU's records come late, and are held against this. One thread writes,
 * without a lock or a system call, while any other reads.
 */
#ifndef PRELOAD_GPU_HOST_HISTORY_H
#define PRELOAD_GPU_HOST_HISTORY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define HOST_STILL_IN_CALL UINT64_MAX

enum host_activity_kind {
    HOST_CALL,
    /* A call that may wait for the GPU to finish its work. */
    HOST_WAIT,
    HOST_BLOCKED,
    HOST_SAMPLE,
};

struct host_activity {
    enum host_activity_kind kind;
    /* The writer's number for the call, the blocking call or the sample. Never 0. */
    uint32_t subject;
    uint64_t start_ticks;
    union {
        uint64_t end_ticks;
        /* The time that a sample stands for. */
        uint64_t weight_ns;
    };
};

/* The kind and the subject are one word, so that a reader never takes one for another's. */
struct host_history_entry {
    _Atomic uint64_t kind_and_subject;
    _Atomic uint64_t start_ticks;
    _Atomic uint64_t end_or_weight;
};

struct host_history {
    struct host_history_entry *entries;
    /* A power of 2. */
    uint64_t capacity;
    /* How many were ever added. An activity's position is the count before it. */
    _Atomic uint64_t count;
    /* The owner's number for it. */
    uint32_t number;
    /* These two are the writer's, and are about the latest call. */
    bool is_in_call;
    uint64_t call_position;
};

static inline struct host_history_entry *host_history_entry(const struct host_history *history,
                                                            uint64_t position)
{
    return &history->entries[position & (history->capacity - 1)];
}

static inline struct host_activity host_history_at(const struct host_history *history,
                                                   uint64_t position)
{
    struct host_history_entry *entry = host_history_entry(history, position);
    uint64_t word = atomic_load_explicit(&entry->kind_and_subject, memory_order_relaxed);

    return (struct host_activity){
        .kind = (enum host_activity_kind)(word >> 32),
        .subject = (uint32_t)word,
        .start_ticks = atomic_load_explicit(&entry->start_ticks, memory_order_relaxed),
        .end_ticks = atomic_load_explicit(&entry->end_or_weight, memory_order_relaxed),
    };
}

static inline uint64_t host_history_count(const struct host_history *history)
{
    return atomic_load_explicit(&history->count, memory_order_acquire);
}

/* Leaves out the eighth of the ring that the writer may overwrite while the reader is at work. */
static inline uint64_t host_history_oldest(const struct host_history *history, uint64_t count)
{
    uint64_t kept = history->capacity - history->capacity / 8;

    return count > kept ? count - kept : 0;
}

/* Inside a call, nothing is added: all of that time is the call's. */
static inline void host_history_add(struct host_history *history, struct host_activity activity)
{
    uint64_t position = atomic_load_explicit(&history->count, memory_order_relaxed);
    struct host_history_entry *entry = host_history_entry(history, position);

    if (history->is_in_call) {
        return;
    }
    atomic_store_explicit(&entry->kind_and_subject,
                          (uint64_t)activity.kind << 32 | activity.subject, memory_order_relaxed);
    atomic_store_explicit(&entry->start_ticks, activity.start_ticks, memory_order_relaxed);
    atomic_store_explicit(&entry->end_or_weight, activity.end_ticks, memory_order_relaxed);
    atomic_store_explicit(&history->count, position + 1, memory_order_release);
}

/* A call is added as it begins, because the GPU may report on it before it returns. */
static inline void host_history_begin_call(struct host_history *history, bool may_wait,
                                           uint32_t call, uint64_t ticks)
{
    history->is_in_call = false;
    history->call_position = atomic_load_explicit(&history->count, memory_order_relaxed);
    host_history_add(history, (struct host_activity){.kind = may_wait ? HOST_WAIT : HOST_CALL,
                                                     .subject = call,
                                                     .start_ticks = ticks,
                                                     .end_ticks = HOST_STILL_IN_CALL});
    history->is_in_call = true;
}

/* Lengthens the latest activity instead, if it is the same call and ended within `near_ticks`. */
static inline bool host_history_repeat_call(struct host_history *history, uint32_t call,
                                            uint64_t ticks, uint64_t near_ticks)
{
    struct host_activity latest = host_history_at(history, history->call_position);

    if (history->call_position + 1 != host_history_count(history) || latest.subject != call ||
        ticks - latest.end_ticks > near_ticks) {
        return false;
    }
    history->is_in_call = true;
    return true;
}

static inline void host_history_end_call(struct host_history *history, uint64_t ticks)
{
    if (history->is_in_call) {
        atomic_store_explicit(&host_history_entry(history, history->call_position)->end_or_weight,
                              ticks, memory_order_relaxed);
        history->is_in_call = false;
    }
}

#endif
