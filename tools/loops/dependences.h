/*
 * How an innermost loop's iterations depend on each other, and how it moves through memory.
 *
 * A few iterations are run on paper, with every unknown a large made-up number. Integer arithmetic
 * is done for real, and anything else gives a hash of its inputs. An address that grows by the same
 * small step each time then walks along an array, however the compiler works it out. Each value
 * also remembers the earliest iteration that it depends on.
 */
#ifndef TOOLS_LOOPS_DEPENDENCES_H
#define TOOLS_LOOPS_DEPENDENCES_H

#include "tools/loops/flow_graph.h"

struct dependences {
    /* The first branch that leaves the loop, or NULL. */
    const struct instruction *exit;
    /* Every such branch tests a counter. */
    bool is_counted;
    /* 0 unless the code just before the loop fixes it at a small number. */
    int64_t iterations;
    /* Branches that stay inside the loop. */
    int64_t branches;
    /* Floating-point instructions that add to a running sum, minimum or maximum. */
    int64_t reductions;
    /* An iteration needs an earlier one's result in any other way. */
    bool has_recurrence;
    /* Each iteration writes the same variable or element, which `omp simd` would get wrong. */
    bool has_fixed_store;
    /* As in code that was not optimised, no register takes a value to the next iteration. */
    bool carries_only_in_memory;
    /* Runs of neighbouring addresses, those that are written, and the bytes that they advance. */
    int64_t streams;
    int64_t stored_streams;
    int64_t stream_bytes;
    /* Streams that skip some of their bytes, as when they use a few fields of each structure. */
    int64_t sparse_streams;
    /* Loads and stores through an index or a pointer that was itself loaded, or with a long stride.
     */
    int64_t scattered_accesses;
};

/* `blocks` are the loop's, in the graph's order, and so the header comes first. */
struct dependences dependences_of(struct block *const *blocks, size_t count);

#endif
