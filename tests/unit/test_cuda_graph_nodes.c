#include "tests/support/testing.h"

#include "preload/runtimes/cuda/cupti/graph_nodes.h"
#include "preload/runtimes/cuda/cupti/library.h"

static CUptiResult CUPTIAPI handle_as_id(CUgraphNode node, uint64_t *id)
{
    *id = (uintptr_t)node;
    return CUPTI_SUCCESS;
}

TEST(a_graph_that_runs_outlasts_any_number_that_came_and_went)
{
    enum {
        RUNNING = 1,
        ITS_CLONE = 2,
        FIRST_OTHER = 3,
        CALL = 40
    };

    cupti.GetGraphNodeId = handle_as_id;
    graph_nodes_add(&(CUpti_GraphData){.node = (CUgraphNode)RUNNING}, CALL);
    graph_nodes_clone(
        &(CUpti_GraphData){.node = (CUgraphNode)ITS_CLONE, .originalNode = (CUgraphNode)RUNNING});
    for (uintptr_t node = FIRST_OTHER; node < (uintptr_t)3 * GRAPH_NODES_REMEMBERED; node++) {
        graph_nodes_add(&(CUpti_GraphData){.node = (CUgraphNode)node}, CALL + 1);
        if (node % (GRAPH_NODES_REMEMBERED - 1) == 0) {
            assert_int_equal(graph_nodes_call_of(ITS_CLONE), CALL);
        }
    }
    assert_int_equal(graph_nodes_call_of(ITS_CLONE), CALL);
    assert_int_equal(graph_nodes_call_of(FIRST_OTHER), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_that_runs_outlasts_any_number_that_came_and_went),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
