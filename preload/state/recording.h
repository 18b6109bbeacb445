/*
 * The memory that holds the recording. It starts as a draft in private memory, and is moved into
 * a file, at the same address, once the process turns out to deserve one.
 * Safe in any thread and in signal handlers.
 */
#ifndef PRELOAD_STATE_RECORDING_H
#define PRELOAD_STATE_RECORDING_H

#include "include/recording_format.h"

#include <stdbool.h>
#include <stddef.h>

extern struct recording_header *recording;

/* Begins an empty draft. In the child of a fork, this lets go of the parent's recording. */
bool recording_start(void);
/* For a child that is not measured: whatever it still writes goes to memory that nobody reads. */
void recording_abandon(void);

/*
 * Moves the draft into the empty file, which it then owns, or with -1 leaves it in memory for good.
 * Returns 0 or an errno value.
 */
int recording_settle(int descriptor);
bool recording_is_settled(void);

/* A write to a draft must be between these two, or a concurrent move could miss it. */
bool recording_hold(void);
void recording_let_go(bool held);

/* A zeroed record, or NULL when the recording is full. Readers skip it until it is published. */
void *recording_append(size_t bytes);
/* The same, for a record that one thread writes often: it shares no cache line. */
void *recording_append_apart(size_t bytes);
/*
 * The same, for one of very many records that are seldom used again. Their pages are given back to
 * the system from time to time, and return when touched. One thread at a time, for these two.
 */
void *recording_append_history(size_t bytes);
/* Says that this much of the history has been brought into memory. */
void recording_touch_history(size_t bytes);
size_t recording_bytes_besides_history(void);
/* Writes a part of the recording, without bringing all of it into memory. Takes no lock. */
void recording_send(int descriptor, size_t start, size_t end);
/* From then on, histories are cut short, so that calls and samples still find room. */
bool recording_is_half_full(void);
record_ref recording_publish(void *record, enum record_type type);
record_ref recording_add_text(enum text_role role, const char *text);

void recording_set_flag(enum recording_flag flag);
void recording_clear_flag(enum recording_flag flag);
/* Notes that the process is alive, for the case that it is killed. */
void recording_heartbeat(void);

static inline bool recording_has_flag(enum recording_flag flag)
{
    return __atomic_load_n(&recording->flags, __ATOMIC_SEQ_CST) & flag;
}

static inline void *recording_at(record_ref ref)
{
    return (char *)recording + ref;
}

static inline record_ref recording_ref_of(const void *record)
{
    return (record_ref)((const char *)record - (const char *)recording);
}

static inline size_t recording_event_bytes(void)
{
    return recording->event_slots * sizeof(uint64_t);
}

#endif
