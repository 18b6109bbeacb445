#include "tools/loops/loops.h"

#include "tools/loops/dependences.h"
#include "tools/support/text.h"
#include "tools/symbols/instruction_set.h"

#include <stdlib.h>

enum {
    MAX_LOOP_BLOCKS = 256,
    /* Fewer may have fallen round a long loop by chance. */
    MIN_OUTER_SAMPLES = 3,
};

struct function {
    struct binary *binary;
    struct instructions instructions;
    struct flow_graph graph;
    const struct sampled_address *samples;
    size_t sample_count;
    /* The block of each sample, and the time of each block by its rank. */
    const struct block **sampled_blocks;
    int64_t *block_ns;
};

static int64_t length_of(const struct block *block)
{
    return block->last - block->first + 1;
}

static int compare_with_block(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct block *block = item;

    return (address >= block->last->range.end) - (address < block->first->range.start);
}

static void place_samples(struct function *function)
{
    const struct flow_graph *graph = &function->graph;

    function->sampled_blocks = memory_allocate(function->sample_count, sizeof(struct block *));
    function->block_ns = memory_allocate(graph->blocks.count, sizeof *function->block_ns);
    for (size_t i = 0; i < function->sample_count; i++) {
        const struct block *block = bsearch(&function->samples[i].address, graph->blocks.items,
                                            graph->blocks.count, sizeof *block, compare_with_block);
        function->sampled_blocks[i] = block;
        if (block) {
            int64_t *ns = &function->block_ns[block->rank];
            *ns = amount_sum(*ns, function->samples[i].cpu_ns);
        }
    }
}

static void add_times(const struct function *function, const struct block *header,
                      struct profile_loop *loop)
{
    int64_t thread_ns = 0;

    for (size_t i = 0; i < function->sample_count; i++) {
        const struct sampled_address *sample = &function->samples[i];
        if (i > 0 && sample->thread != sample[-1].thread) {
            thread_ns = 0;
        }
        if (function->sampled_blocks[i] && function->sampled_blocks[i]->loop == header) {
            thread_ns = amount_sum(thread_ns, sample->cpu_ns);
            loop->cpu_ns = amount_sum(loop->cpu_ns, sample->cpu_ns);
            loop->busiest_thread_ns = amount_larger(loop->busiest_thread_ns, thread_ns);
        }
    }
}

/* The code round a loop runs once for all its iterations, so their times per instruction tell. */
static int64_t estimate_iterations(const struct function *function, const struct block *header,
                                   const struct profile_loop *loop)
{
    double outer_ns = 0;
    double outer_instructions = 0;
    int64_t outer_samples = 0;

    for (size_t i = 0; i < function->sample_count; i++) {
        if (function->sampled_blocks[i] &&
            function->sampled_blocks[i]->loop == header->outer_loop) {
            outer_samples = amount_sum(outer_samples, function->samples[i].samples);
        }
    }
    for (size_t i = 0; i < function->graph.blocks.count; i++) {
        const struct block *block = function->graph.ordered[i];
        if (block->loop == header->outer_loop && function->block_ns[i] > 0) {
            outer_ns += (double)function->block_ns[i];
            outer_instructions += (double)length_of(block);
        }
    }
    if (outer_samples < MIN_OUTER_SAMPLES || outer_ns == 0) {
        return MISSING;
    }
    double iterations =
        (double)loop->cpu_ns / (double)loop->instructions * outer_instructions / outer_ns;
    return iterations < INT32_MAX ? (int64_t)iterations : MISSING;
}

static bool calls_sqrt(struct binary *binary, const struct instruction *call)
{
    const char *name = import_of_branch(
        binary, (struct branch){.target = call->target, .through_slot = call->through_slot});
    struct binary_function callee;

    if (!name && binary_find_function(binary, call->target, &callee)) {
        name = callee.symbol;
    }
    return text_equals(name, "sqrt") || text_equals(name, "sqrtf");
}

static void count_arithmetic(const struct instruction *instruction, bool is_cold,
                             struct profile_loop *loop)
{
    enum operation operation = instruction->effects[0].operation;

    loop->float_bytes = amount_larger(loop->float_bytes, instruction->float_bytes);
    loop->compiled_vector_bits =
        amount_larger(loop->compiled_vector_bits, instruction->allowed_bits);
    if (instruction->is_vector) {
        loop->vector_instructions++;
        return;
    }
    loop->scalar_instructions++;
    loop->cold_instructions += is_cold;
    loop->fused_instructions += operation == OPERATION_FLOAT_MULTIPLY_ADD;
    loop->divisions += operation == OPERATION_FLOAT_DIVIDE || operation == OPERATION_FLOAT_ROOT;
}

/* Compilers use the instruction for a square root, and call sqrt only to have it set errno. */
static bool only_sets_errno(const struct function *function, const struct block *block)
{
    bool has_call = false;

    for (const struct instruction *next = block->first; next <= block->last; next++) {
        has_call |= next->flow == FLOW_CALL && calls_sqrt(function->binary, next);
    }
    return has_call && block != block->loop && function->block_ns[block->rank] == 0;
}

static void count_instructions(const struct function *function, const struct block *block,
                               struct found_loop *found)
{
    struct profile_loop *loop = &found->facts;

    for (const struct instruction *next = block->first; next <= block->last; next++) {
        if (next->float_bytes > 0) {
            *LIST_PUSH(found->arithmetic.all) = next->range.start;
            count_arithmetic(next, function->block_ns[block->rank] == 0, loop);
        }
        loop->instructions++;
        loop->calls += next->flow == FLOW_CALL;
        loop->has_serial_instructions |= next->is_serial;
    }
}

static void add_tests(const struct block *header, const struct instruction *exit,
                      struct found_loop *found)
{
    const struct block *before[MAX_BLOCKS_BEFORE];
    size_t count = blocks_before_loop(header, before);

    *LIST_PUSH(found->tests.all) = exit->range.start;
    for (size_t i = 0; i < count; i++) {
        if (before[i]->last->flow == FLOW_BRANCH) {
            *LIST_PUSH(found->tests.all) = before[i]->last->range.start;
        }
    }
}

static void add_dependences(struct block *const *blocks, size_t count, struct found_loop *found)
{
    struct dependences dependences = dependences_of(blocks, count);
    struct profile_loop *loop = &found->facts;

    add_tests(blocks[0], dependences.exit ? dependences.exit : blocks[0]->last, found);
    loop->iterations = dependences.iterations > 0 ? dependences.iterations : loop->iterations;
    loop->branches = amount_remainder(dependences.branches, loop->errno_calls);
    loop->reductions = dependences.reductions;
    loop->streams = dependences.streams;
    loop->stored_streams = dependences.stored_streams;
    loop->stream_bytes = dependences.stream_bytes;
    loop->sparse_streams = dependences.sparse_streams;
    loop->scattered_accesses = dependences.scattered_accesses;
    loop->has_recurrence = dependences.has_recurrence;
    loop->has_serial_instructions |= dependences.has_fixed_store;
    loop->is_counted = dependences.is_counted;
    loop->is_unoptimised = dependences.carries_only_in_memory;
}

static void add_loop(const struct function *function, const struct block *header,
                     struct found_loops *loops)
{
    struct found_loop found = {0};
    struct profile_loop *loop = &found.facts;
    LIST(struct block *) blocks = {0};

    for (size_t i = header->rank; i < function->graph.blocks.count; i++) {
        struct block *block = function->graph.ordered[i];
        if (block->loop == header && only_sets_errno(function, block)) {
            loop->errno_calls++;
        } else if (block->loop == header) {
            *LIST_PUSH(blocks) = block;
            count_instructions(function, block, &found);
        }
    }
    if (loop->float_bytes > 0 && blocks.count <= MAX_LOOP_BLOCKS) {
        add_times(function, header, loop);
        loop->iterations = estimate_iterations(function, header, loop);
        add_dependences(blocks.items, blocks.count, &found);
        *LIST_PUSH(loops->all) = found;
    } else {
        free(found.arithmetic.all.items);
    }
    free(blocks.items);
}

struct found_loops loops_of_function(struct binary *binary, struct binary_function function,
                                     const struct sampled_address *samples, size_t count)
{
    struct found_loops loops = {0};
    struct function decoded = {.binary = binary, .samples = samples, .sample_count = count};
    const uint8_t *code = binary_bytes(binary, function.start, function.end - function.start);

    if (code) {
        decoded.instructions = instructions_decode(binary_machine(binary), code,
                                                   (struct range){function.start, function.end});
    }
    if (decoded.instructions.all.count > 0) {
        decoded.graph = flow_graph_of(&decoded.instructions);
        place_samples(&decoded);
    }
    for (size_t i = 0; i < decoded.graph.blocks.count; i++) {
        const struct block *block = &decoded.graph.blocks.items[i];
        if (block->loop == block && !block->has_inner_loops) {
            add_loop(&decoded, block, &loops);
        }
    }
    free(decoded.sampled_blocks);
    free(decoded.block_ns);
    flow_graph_free(&decoded.graph);
    free(decoded.instructions.all.items);
    return loops;
}

void found_loops_free(struct found_loops *loops)
{
    for (size_t i = 0; i < loops->all.count; i++) {
        free(loops->all.items[i].tests.all.items);
        free(loops->all.items[i].arithmetic.all.items);
    }
    free(loops->all.items);
}
