/* Checks a recording once, so that its records can then be followed without further checks. */
#ifndef TOOLS_RESOLVE_RECORDING_READER_H
#define TOOLS_RESOLVE_RECORDING_READER_H

#include "include/recording_gpu.h"
#include "include/recording_gpu_metrics.h"
#include "include/recording_openacc.h"
#include "tools/support/files.h"

/* A view of a file's content, which must outlive it. */
struct recording {
    const struct recording_header *header;
    /* Where the records end. Short of used_bytes if the disk filled up. */
    size_t length;
};

bool recording_is_one(struct file_content content);
/* On failure, complains about `name`. May blank out records that were still being written. */
bool recording_open(struct recording *recording, struct file_content content, const char *name);

const void *recording_record(const struct recording *recording, record_ref ref);
/* The next record of the type after `previous`, which may be 0; 0 after the last. */
record_ref recording_next(const struct recording *recording, enum record_type type,
                          record_ref previous);

#define FOR_EACH_RECORD(ref, recording, type)                                                      \
    for (record_ref ref = 0; ((ref) = recording_next(recording, type, ref)) != 0;)

/* NULL for ref 0. */
const char *recording_text(const struct recording *recording, record_ref ref);
/* The last text with the role; NULL if there is none or it is empty. */
const char *recording_property(const struct recording *recording, enum text_role role);

/* NULL for a native frame. */
const struct record_symbolic_frame *recording_symbolic_frame(const struct record_frame *frame);

/* Copies what follows a record's events. What it has no room for is 0, and the result false. */
bool recording_read_tail(const struct recording *recording, const struct record_head *head,
                         const uint64_t *events, void *tail, size_t tail_bytes);
struct record_call_tail recording_call_tail(const struct recording *recording,
                                            const struct record_call *call);

#endif
