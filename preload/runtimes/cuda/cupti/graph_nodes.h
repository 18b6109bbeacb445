/* Which call put each node into its CUDA graph. Safe in any thread. */
#ifndef PRELOAD_RUNTIMES_CUDA_CUPTI_GRAPH_NODES_H
#define PRELOAD_RUNTIMES_CUDA_CUPTI_GRAPH_NODES_H

#include "include/recording_format.h"

#include <cupti_callbacks.h>

enum {
    /* A node is remembered until at least this many others have been made or run after it. */
    GRAPH_NODES_REMEMBERED = 1 << 17
};

/* For CUPTI's callbacks. What runs is a clone of the captured node, with an id of its own. */
void graph_nodes_add(const CUpti_GraphData *made, record_ref call);
void graph_nodes_clone(const CUpti_GraphData *cloned);

/* By the id that a record of GPU work has. 0 if the node is not known. */
record_ref graph_nodes_call_of(uint64_t node);

#endif
