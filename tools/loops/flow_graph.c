#include "tools/loops/flow_graph.h"

#include <stdlib.h>

/* NULL unless a jump or branch leads to the start of one of the instructions. */
static const struct instruction *target_of(const struct instructions *instructions,
                                           const struct instruction *jump)
{
    const struct instruction *target =
        ranges_find(instructions->all.items, instructions->all.count, sizeof *jump, jump->target);

    return (jump->flow == FLOW_JUMP || jump->flow == FLOW_BRANCH) && target &&
                   target->range.start == jump->target
               ? target
               : NULL;
}

static bool ends_block(const struct instruction *instruction)
{
    return instruction->flow != FLOW_ONWARD && instruction->flow != FLOW_CALL;
}

static void find_blocks(struct flow_graph *graph, const struct instructions *instructions)
{
    const struct instruction *all = instructions->all.items;
    size_t count = instructions->all.count;
    /* At first, only whether a jump leads to the instruction. */
    size_t *block_at = memory_allocate(count, sizeof *block_at);

    for (size_t i = 0; i < count; i++) {
        const struct instruction *target = target_of(instructions, &all[i]);
        if (target) {
            block_at[target - all] = true;
        }
    }
    struct block *block = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!block || block_at[i] || ends_block(block->last)) {
            block = LIST_PUSH(graph->blocks);
            block->first = &all[i];
        }
        block->last = &all[i];
        block_at[i] = graph->blocks.count - 1;
    }
    for (size_t i = 0; i < graph->blocks.count; i++) {
        block = &graph->blocks.items[i];
        const struct instruction *target = target_of(instructions, block->last);
        bool goes_on = block->last->flow != FLOW_JUMP && block->last->flow != FLOW_END;
        block->successors[0] = goes_on && i + 1 < graph->blocks.count ? block + 1 : NULL;
        block->successors[1] = target ? &graph->blocks.items[block_at[target - all]] : NULL;
    }
    free(block_at);
}

/* Padding after a jump is never run, and must not count as a way into the block that follows it. */
static bool is_padding(const struct block *block)
{
    for (const struct instruction *next = block->first; next <= block->last; next++) {
        if (next->flow != FLOW_ONWARD || next->effects[0].operation != OPERATION_NONE) {
            return false;
        }
    }
    return true;
}

/* A depth-first search, which starts again at what only a jump table or an exception reaches. */
static void order_blocks(struct flow_graph *graph)
{
    size_t count = graph->blocks.count;
    struct block **path = memory_allocate(count, sizeof(struct block *));
    /* For each block: 0 before it is reached, and then 1 plus the successors that were tried. */
    uint8_t *progress = memory_allocate(count, sizeof *progress);
    size_t unranked = count;

    graph->ordered = memory_allocate(count, sizeof(struct block *));
    for (size_t root = 0; root < count; root++) {
        size_t depth = 0;
        if (progress[root] == 0) {
            struct block *block = &graph->blocks.items[root];
            block->successors[0] = root > 0 && is_padding(block) ? NULL : block->successors[0];
            path[depth++] = block;
            progress[root] = 1;
        }
        while (depth > 0) {
            struct block *block = path[depth - 1];
            size_t tried = progress[block - graph->blocks.items]++ - 1U;
            if (tried == COUNT_OF(block->successors)) {
                block->rank = --unranked;
                graph->ordered[block->rank] = block;
                depth--;
            } else if (block->successors[tried]) {
                struct block *next = block->successors[tried];
                *LIST_PUSH(next->predecessors) = block;
                if (progress[next - graph->blocks.items] == 0) {
                    progress[next - graph->blocks.items] = 1;
                    path[depth++] = next;
                }
            }
        }
    }
    free(progress);
    free(path);
}

/* A loop is what reaches a jump back to the header without passing the header. */
static void mark_loop(struct block *header)
{
    LIST(struct block *) pending = {0};

    for (size_t i = 0; i < header->predecessors.count; i++) {
        if (header->predecessors.items[i]->rank >= header->rank) {
            *LIST_PUSH(pending) = header->predecessors.items[i];
        }
    }
    if (pending.count > 0) {
        header->outer_loop = header->loop;
        header->loop = header;
        if (header->outer_loop) {
            header->outer_loop->has_inner_loops = true;
        }
    }
    while (pending.count > 0) {
        struct block *block = pending.items[--pending.count];
        if (block->loop != header && block->rank > header->rank) {
            block->loop = header;
            for (size_t i = 0; i < block->predecessors.count; i++) {
                *LIST_PUSH(pending) = block->predecessors.items[i];
            }
        }
    }
    free(pending.items);
}

struct flow_graph flow_graph_of(const struct instructions *instructions)
{
    struct flow_graph graph = {0};

    find_blocks(&graph, instructions);
    order_blocks(&graph);
    /* Outer loops come first, and so the innermost has the last word. */
    for (size_t i = 0; i < graph.blocks.count; i++) {
        mark_loop(graph.ordered[i]);
    }
    return graph;
}

void flow_graph_free(struct flow_graph *graph)
{
    for (size_t i = 0; i < graph->blocks.count; i++) {
        free(graph->blocks.items[i].predecessors.items);
    }
    free(graph->blocks.items);
    free(graph->ordered);
}

/* The only block that leads to this one, other than by closing a loop; or NULL. */
static const struct block *block_before(const struct block *block)
{
    const struct block *found = NULL;

    for (size_t i = 0; i < block->predecessors.count; i++) {
        if (block->predecessors.items[i]->rank < block->rank) {
            if (found) {
                return NULL;
            }
            found = block->predecessors.items[i];
        }
    }
    return found;
}

size_t blocks_before_loop(const struct block *header, const struct block *before[MAX_BLOCKS_BEFORE])
{
    size_t count = 0;

    for (const struct block *block = block_before(header);
         block && block->loop == header->outer_loop && count < MAX_BLOCKS_BEFORE;
         block = block_before(block)) {
        before[count++] = block;
    }
    return count;
}
