#include "preload/runtimes/cuda/cupti/graph_nodes.h"

#include "preload/runtimes/cuda/cupti/library.h"
#include "preload/support/index.h"

#include <pthread.h>

/*
 * A node cannot be forgotten when it is destroyed, since its records may still be on their way.
 * Some programs capture a new graph for every step, so the nodes are kept in two generations: when
 * the newer is full, the older is dropped. A node that runs moves to the newer one.
 */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct index newer;
static struct index older;

static void remember(uint64_t node, record_ref call)
{
    if (newer.count == GRAPH_NODES_REMEMBERED) {
        index_clear(&older);
        older = newer;
        newer = (struct index){0};
    }
    index_insert(&newer, (struct index_key){node, 0}, call);
}

record_ref graph_nodes_call_of(uint64_t node)
{
    struct index_key key = {node, 0};

    pthread_mutex_lock(&mutex);
    record_ref call = index_find(&newer, key);
    if (call == 0 && (call = index_find(&older, key)) != 0) {
        remember(node, call);
    }
    pthread_mutex_unlock(&mutex);
    return call;
}

static bool read_id(CUgraphNode node, uint64_t *id)
{
    return node && cupti.GetGraphNodeId && cupti.GetGraphNodeId(node, id) == CUPTI_SUCCESS;
}

void graph_nodes_add(const CUpti_GraphData *made, record_ref call)
{
    uint64_t node = 0;

    if (call != 0 && read_id(made->node, &node)) {
        pthread_mutex_lock(&mutex);
        remember(node, call);
        pthread_mutex_unlock(&mutex);
    }
}

void graph_nodes_clone(const CUpti_GraphData *cloned)
{
    uint64_t original = 0;

    if (read_id(cloned->originalNode, &original)) {
        graph_nodes_add(cloned, graph_nodes_call_of(original));
    }
}
