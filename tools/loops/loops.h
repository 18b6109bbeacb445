/* The innermost loops of a sampled function, and what their code says about vectorising them. */
#ifndef TOOLS_LOOPS_LOOPS_H
#define TOOLS_LOOPS_LOOPS_H

#include "tools/profile/profile.h"
#include "tools/symbols/binary.h"

struct sampled_address {
    uint64_t address;
    /* Any number that tells threads apart. */
    uint64_t thread;
    int64_t samples;
    int64_t cpu_ns;
};

struct addresses {
    LIST(uint64_t) all;
};

struct found_loop {
    /* The branch that ends the loop, and then those before the loop, the nearest first. */
    struct addresses tests;
    /* Its floating-point instructions. */
    struct addresses arithmetic;
    /* All but what needs the debug information or the recording. */
    struct profile_loop facts;
};

struct found_loops {
    LIST(struct found_loop) all;
};

/*
 * Those with floating-point arithmetic, sampled or not. One thread's samples must be neighbours.
 * There are none if some of the function cannot be decoded.
 */
struct found_loops loops_of_function(struct binary *binary, struct binary_function function,
                                     const struct sampled_address *samples, size_t count);
void found_loops_free(struct found_loops *loops);

#endif
