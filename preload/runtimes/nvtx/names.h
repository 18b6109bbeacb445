/* NVTX's three kinds of text, as UTF-8. */
#ifndef PRELOAD_RUNTIMES_NVTX_NAMES_H
#define PRELOAD_RUNTIMES_NVTX_NAMES_H

#include <stddef.h>

enum {
    /* Wide texts, and those with a length, are cut to fit. */
    NVTX_NAME_BYTES = 256
};

struct nvtx_message {
    int type;
    const void *text;
    /* It has at most this many characters; 0 if it is sure to end with a zero. */
    size_t length;
};

/* Never NULL. It may be in the buffer. */
const char *nvtx_name_of(struct nvtx_message message, char buffer[NVTX_NAME_BYTES]);
/* A copy that lasts, the same for equal texts, to serve as a domain or a registered string. */
const char *nvtx_name_handle(struct nvtx_message message);

#endif
