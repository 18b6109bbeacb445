/* Makes the trace of an imported process. Its ticks are nanoseconds, on one clock with the GPU. */
#ifndef TOOLS_PROFILE_TRACE_WRITER_H
#define TOOLS_PROFILE_TRACE_WRITER_H

#include "include/trace_format.h"
#include "tools/profile/profile.h"

#include <stdio.h>

/* Zeroed is empty. Entries wait in a nameless file, so their number costs no memory. */
struct trace_writer {
    FILE *stream;
    uint64_t bytes;
    int error;
};

/* The entry begins with a record_head, which this fills in. */
void trace_writer_add(struct trace_writer *writer, enum trace_type type, void *entry, size_t bytes);
/* Gives the process its unsaved trace, if there were entries. Complains on failure. */
bool trace_writer_finish(struct trace_writer *writer, struct process *process);

/* Writes the unsaved traces beside a profile that is about to be saved. Complains on failure. */
bool traces_save(struct profile *profile, const char *profile_path);

#endif
