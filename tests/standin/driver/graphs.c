#include "graphs.h"

#include "../common/require.h"
#include "calls.h"
#include "contexts.h"
#include "timeline.h"
#include "work.h"

/* An executable graph is a private copy of its graph, under another handle type. */
struct CUgraph_st {
    uint32_t id;
    uint32_t count;
    struct work *nodes;
};

static CUgraph new_graph(void)
{
    static uint32_t last_id;
    CUgraph graph = require_memory(calloc(1, sizeof(struct CUgraph_st)));
    graph->id = ++last_id;
    return graph;
}

/* A node's handle is its id, which is all that cuptiGetGraphNodeId has to go by. */
static CUgraphNode handle_of(const struct work *node)
{
    return (CUgraphNode)(uintptr_t)((uint64_t)node->graph_id << 32 | node->graph_node);
}

void graph_add(CUgraph graph, const struct work *work)
{
    graph->nodes = require_memory(reallocarray(graph->nodes, graph->count + 1, sizeof *work));
    struct work *node = &graph->nodes[graph->count];
    *node = *work;
    node->graph_id = graph->id;
    node->graph_node = graph->count++;

    CUpti_GraphData made = {.graph = graph, .node = handle_of(node)};
    observer_notify_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, context_current(), &made);
    if (work->graph_id != 0) {
        made.originalNode = handle_of(work);
        observer_notify_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, context_current(), &made);
    }
}

static CUresult begin_capture(CUstream handle)
{
    CUstream stream = timeline_find_stream(handle);
    if (stream == NULL) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (timeline_is_legacy_stream(stream)) {
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    if (stream->capture != NULL) {
        return CUDA_ERROR_ILLEGAL_STATE;
    }
    stream->capture = new_graph();
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
    return CONTEXT_CALL(cuStreamBeginCapture_v2, begin_capture(stream), stream, mode);
}

static CUresult end_capture(CUstream handle, CUgraph *graph)
{
    CUstream stream = timeline_find_stream(handle);
    if (stream == NULL || stream->capture == NULL) {
        return stream == NULL ? CUDA_ERROR_INVALID_HANDLE : CUDA_ERROR_ILLEGAL_STATE;
    }
    CUresult result = ANSWER(graph, stream->capture);
    if (result == CUDA_SUCCESS) {
        stream->capture = NULL;
    }
    return result;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    return CONTEXT_CALL(cuStreamEndCapture, end_capture(stream, graph), stream, graph);
}

static CUresult get_capture_status(CUstream handle, CUstreamCaptureStatus *status)
{
    CUstream stream = timeline_find_stream(handle);
    if (stream == NULL) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    return ANSWER(status, stream->capture == NULL ? CU_STREAM_CAPTURE_STATUS_NONE
                                                  : CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    return CONTEXT_CALL(cuStreamIsCapturing, get_capture_status(stream, status), stream, status);
}

static CUresult instantiate(CUgraphExec *executable, CUgraph graph)
{
    if (executable == NULL || graph == NULL) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    CUgraph copy = new_graph();
    for (uint32_t node = 0; node < graph->count; node++) {
        graph_add(copy, &graph->nodes[node]);
    }
    *executable = (CUgraphExec)copy;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags)
{
    return CONTEXT_CALL(cuGraphInstantiateWithFlags, instantiate(executable, graph), executable,
                        graph, flags);
}

/* A graph is always ready to run, so this only checks. */
static CUresult check_upload(CUgraphExec executable, CUstream stream)
{
    if (executable == NULL) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return timeline_find_stream(stream) == NULL ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream stream)
{
    return CONTEXT_CALL(cuGraphUpload, check_upload(executable, stream), executable, stream);
}

static CUresult replay(CUgraph graph, CUstream stream)
{
    CUresult result = graph == NULL ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    for (uint32_t node = 0; result == CUDA_SUCCESS && node < graph->count; node++) {
        result = work_submit(&graph->nodes[node], stream);
    }
    return result;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    return CONTEXT_CALL(cuGraphLaunch, replay((CUgraph)executable, stream), executable, stream);
}

static CUresult destroy(CUgraph graph)
{
    if (graph == NULL) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    free(graph->nodes);
    free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    return CONTEXT_CALL(cuGraphDestroy, destroy(graph), graph);
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    return CONTEXT_CALL(cuGraphExecDestroy, destroy((CUgraph)executable), executable);
}
