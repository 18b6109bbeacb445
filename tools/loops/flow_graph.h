/* A function's basic blocks, and its natural loops. */
#ifndef TOOLS_LOOPS_FLOW_GRAPH_H
#define TOOLS_LOOPS_FLOW_GRAPH_H

#include "tools/loops/instructions.h"

enum {
    MAX_BLOCKS_BEFORE = 8
};

struct block {
    const struct instruction *first;
    const struct instruction *last;
    /* Either may be NULL, also for a jump out of the function. */
    struct block *successors[2];
    LIST(struct block *) predecessors;
    /* The header of the innermost loop that holds it, or NULL. */
    struct block *loop;
    /* For a header: that of the loop around its own, and whether there are loops inside. */
    struct block *outer_loop;
    bool has_inner_loops;
    /* Its position in `ordered`. */
    size_t rank;
};

struct flow_graph {
    /* By address. */
    LIST(struct block) blocks;
    /* In reverse postorder: but for the jumps that close loops, a block follows its predecessors.
     */
    struct block **ordered;
};

/* There must be an instruction, and they must outlive the graph. */
struct flow_graph flow_graph_of(const struct instructions *instructions);
void flow_graph_free(struct flow_graph *graph);

/* The blocks that run in a row whenever the loop is entered, the nearest first. Returns how many.
 */
size_t blocks_before_loop(const struct block *header,
                          const struct block *before[MAX_BLOCKS_BEFORE]);

#endif
