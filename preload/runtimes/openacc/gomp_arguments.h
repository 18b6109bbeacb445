/* Reads the arguments that GCC passes to libgomp for a directive. */
#ifndef PRELOAD_RUNTIMES_OPENACC_GOMP_ARGUMENTS_H
#define PRELOAD_RUNTIMES_OPENACC_GOMP_ARGUMENTS_H

#include "preload/intercept/interceptor.h"

/* The low byte of a clause's kind. */
enum {
    MAP_KIND_MASK = 0xff,
    MAP_FORCED = 0x80,
    MAP_TO_DEVICE = 0x01,
    MAP_FROM_DEVICE = 0x02,
    MAP_LAST_DATA_KIND = 0x03,
    MAP_POINTER = 0x04,
    MAP_DESCRIPTOR = 0x05,
    MAP_PRESENT = 0x06,
    MAP_DELETE = 0x07,
    MAP_DEVICE_POINTER = 0x08,
    MAP_NO_CREATE = 0x0b,
    MAP_FIRSTPRIVATE = 0x0c,
    MAP_RELEASE = 0x17,
    MAP_ALWAYS_POINTER = 0x1d,
    MAP_ATTACH = 0x50,
};

/* A directive's data clauses are four arguments: count, addresses, sizes and kinds. */
struct gomp_clauses {
    size_t count;
    const uintptr_t *addresses;
    const size_t *sizes;
    const unsigned short *kinds;
};

struct gomp_clauses gomp_clauses_at(const struct arguments *arguments, size_t position);
bool gomp_kind_creates_or_copies(unsigned kind);

/* The size of the data that the clauses create, copy or delete, whether or not it is present. */
uint64_t gomp_clause_bytes(struct gomp_clauses clauses);
/* The part of it that they copy back to the host at the end. */
uint64_t gomp_copy_out_bytes(struct gomp_clauses clauses);
/* Whether a directive's `if` clause is false, or its `self` clause (GCC 14) true. */
bool gomp_stays_on_host(const struct arguments *arguments);

/* How many words a call has in all, when its variable part begins at `position`. */
size_t gomp_words_with_launch_tags(const struct arguments *arguments, size_t position);
size_t gomp_words_with_wait_list(const struct arguments *arguments, size_t position);

#endif
