/* The trace's file. Entries go straight into mapped chunks of it, so a kill loses none. */
#ifndef PRELOAD_OUTPUT_TRACE_FILE_H
#define PRELOAD_OUTPUT_TRACE_FILE_H

#include "include/trace_format.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* One writer's place. Zeroed is new. */
struct trace_stream {
    char *chunk;
    size_t free_bytes;
};

extern atomic_bool trace_wanted;

static inline bool trace_is_on(void)
{
    return atomic_load_explicit(&trace_wanted, memory_order_relaxed);
}

/* Also for the child of a fork. The file is made when the first entry comes. */
void trace_file_start(bool wanted);

/* Moves to a new chunk. On failure, ends tracing and says why. */
bool trace_file_extend(struct trace_stream *stream);
/* The entry begins with its head, which is filled in. It is dropped if there is no room. */
void trace_file_append(struct trace_stream *stream, enum trace_type type, void *entry,
                       size_t bytes);

#endif
