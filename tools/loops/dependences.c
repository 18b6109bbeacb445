#include "tools/loops/dependences.h"

#include "preload/support/index.h"

#include <stdlib.h>

enum {
    ITERATIONS = 9,
    LAST = ITERATIONS - 1,
    /* Compilers hand loaded values down a few iterations, so only what is older than that is
     * carried. */
    LAST_OLD_ITERATION = 3,
    /* As a value's `since`: it is the same in every iteration. */
    INVARIANT = ITERATIONS,
    BEFORE_LOOP = -1,
    MAX_KNOWN_ITERATIONS = 1 << 20,
    CACHE_LINE_BYTES = 64,
    /* Of a stream that uses less than one byte in so many, vectors would mostly load waste. */
    MAX_STREAM_SPARSENESS = 4,
    MAX_STREAM_STEP = 1024,
};

struct value {
    uint64_t number;
    /* The earliest iteration that it depends on, other than through a counter. */
    int since;
    /* The iteration that put it where it is. */
    int written;
};

struct registers {
    struct value values[REGISTER_COUNT];
};

/* What one result or address was in the last three iterations, the latest first. */
struct history {
    uint64_t numbers[3];
};

struct effect_history {
    struct history result;
    /* The inputs' addresses, and then the output's. */
    struct history addresses[MAX_INPUTS + 1];
};

struct access {
    uint64_t address;
    uint64_t step;
    uint64_t bytes;
    bool is_store;
};

struct run {
    int iteration;
    struct registers registers;
    LIST(struct value) memory;
    /* From an address to its place in `memory`, plus 1. */
    struct index addresses;
    /* One for each effect, in the order in which they are run. */
    LIST(struct effect_history) histories;
    size_t position;
    /* Those of the last iteration whose address moves evenly. */
    LIST(struct access) accesses;
    /* What the last effect gave. */
    struct history result;
    struct dependences found;
};

static uint64_t mix(uint64_t one, uint64_t other)
{
    uint64_t mixed = (one ^ 0x9e3779b97f4a7c15U) * 0xbf58476d1ce4e5b9U + other;

    mixed = (mixed ^ mixed >> 31) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 29;
}

static uint64_t magnitude(uint64_t number)
{
    return (int64_t)number < 0 ? -number : number;
}

static int earlier(int one, int other)
{
    return one < other ? one : other;
}

static bool is_old(struct value value)
{
    return value.since <= LAST_OLD_ITERATION;
}

static void remember(struct history *history, uint64_t number)
{
    *history = (struct history){{number, history->numbers[0], history->numbers[1]}};
}

static uint64_t step_of(const struct history *history)
{
    return history->numbers[0] - history->numbers[1];
}

static bool is_even(const struct history *history)
{
    return step_of(history) == history->numbers[1] - history->numbers[2];
}

/* The operand's number, which for one in memory is its address. */
static struct value evaluate(struct run *run, const struct operand *operand)
{
    struct value base = run->registers.values[operand->base];
    struct value index = run->registers.values[operand->index];

    if (run->iteration == LAST && (base.written == LAST - 1 || index.written == LAST - 1)) {
        run->found.carries_only_in_memory = false;
    }
    return (struct value){base.number + index.number * operand->scale + operand->constant,
                          earlier(base.since, index.since), run->iteration};
}

/* Returns whether the address moves. */
static bool note_access(struct run *run, struct history *history, struct value address,
                        const struct operand *operand, bool is_store)
{
    remember(history, address.number);
    if (run->iteration == LAST && step_of(history) != 0) {
        if (is_even(history) && magnitude(step_of(history)) <= MAX_STREAM_STEP) {
            *LIST_PUSH(run->accesses) = (struct access){address.number, magnitude(step_of(history)),
                                                        operand->memory_bytes, is_store};
        } else {
            run->found.scattered_accesses++;
        }
        run->found.has_recurrence |= is_old(address);
    }
    return step_of(history) != 0;
}

static struct value load(struct run *run, const struct operand *operand, struct history *history)
{
    struct value address = evaluate(run, operand);

    if (operand->memory_bytes == 0) {
        return address;
    }
    bool moves = note_access(run, history, address, operand, false);
    uint32_t position = index_find(&run->addresses, (struct index_key){address.number, 0});
    if (position == 0) {
        return (struct value){mix(address.number, 0), address.since, run->iteration};
    }
    struct value stored = run->memory.items[position - 1];
    /* As in a[i] = a[i - 1] + b[i]. */
    run->found.has_recurrence |= run->iteration == LAST && moves && stored.written < LAST;
    return stored;
}

static void store(struct run *run, const struct operand *operand, struct history *history,
                  struct value value)
{
    if (operand->memory_bytes == 0) {
        if (operand->base != NO_REGISTER) {
            run->registers.values[operand->base] = value;
        }
        return;
    }
    struct value address = evaluate(run, operand);
    bool moves = note_access(run, history, address, operand, true);
    /* A running sum whose every step is kept is no reduction. */
    run->found.has_recurrence |= run->iteration == LAST && moves && is_old(value);
    run->found.has_fixed_store |= run->iteration == LAST && !moves && !operand->is_on_stack;
    *LIST_PUSH(run->memory) = value;
    index_insert(&run->addresses, (struct index_key){address.number, 0},
                 (uint32_t)run->memory.count);
}

static uint64_t calculate(enum operation operation, const struct value *inputs)
{
    switch (operation) {
    case OPERATION_MOVE:
        return inputs[0].number;
    case OPERATION_ADD:
        return inputs[0].number + inputs[1].number;
    case OPERATION_SUBTRACT:
        return inputs[0].number - inputs[1].number;
    case OPERATION_MULTIPLY:
        return inputs[0].number * inputs[1].number + inputs[2].number;
    default:
        return mix(mix(mix(operation, inputs[0].number), inputs[1].number), inputs[2].number);
    }
}

/* For an operation with an input that has been carried from iteration to iteration. */
static void judge_carried(struct run *run, enum operation operation, const struct value *inputs)
{
    bool accumulates =
        (operation == OPERATION_FLOAT_ADD && is_old(inputs[0]) != is_old(inputs[1])) ||
        (operation == OPERATION_FLOAT_MULTIPLY_ADD && !is_old(inputs[0]) && !is_old(inputs[1]));

    run->found.reductions += accumulates;
    run->found.has_recurrence |= !accumulates && operation != OPERATION_MOVE;
}

static void run_effect(struct run *run, const struct effect *effect)
{
    struct effect_history *history = run->position < run->histories.count
                                         ? &run->histories.items[run->position]
                                         : LIST_PUSH(run->histories);
    struct value inputs[MAX_INPUTS];
    struct value result = {.since = INVARIANT, .written = run->iteration};

    run->position++;
    for (size_t i = 0; i < MAX_INPUTS; i++) {
        inputs[i] = load(run, &effect->inputs[i], &history->addresses[i]);
        result.since = earlier(result.since, inputs[i].since);
    }
    result.number = calculate(effect->operation, inputs);
    remember(&history->result, result.number);
    if (run->iteration < (int)COUNT_OF(history->result.numbers) - 1) {
        result.since =
            run->iteration == BEFORE_LOOP ? INVARIANT : earlier(result.since, run->iteration);
    } else if (is_even(&history->result)) {
        result.since = step_of(&history->result) == 0 ? INVARIANT : run->iteration;
    }
    if (run->iteration == LAST && is_old(result)) {
        judge_carried(run, effect->operation, inputs);
    }
    run->result = history->result;
    store(run, &effect->output, &history->addresses[MAX_INPUTS], result);
}

static void run_block(struct run *run, const struct block *block)
{
    for (const struct instruction *next = block->first; next <= block->last; next++) {
        for (size_t i = 0; i < MAX_EFFECTS && next->effects[i].operation != OPERATION_NONE; i++) {
            run_effect(run, &next->effects[i]);
        }
    }
}

/* The code that always leads to the loop tells its bounds, and which pointers share an array. */
static void run_blocks_before(struct run *run, const struct block *header)
{
    const struct block *before[MAX_BLOCKS_BEFORE];

    for (size_t count = blocks_before_loop(header, before); count > 0;) {
        run_block(run, before[--count]);
    }
}

static bool leads_to(const struct block *block, const struct block *next)
{
    return block->successors[0] == next || block->successors[1] == next;
}

/* Both sides of a branch are run. Where they disagree, the value is one that cannot be foreseen. */
static void merge(struct run *run, const struct registers *other)
{
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        struct value *value = &run->registers.values[i];
        if (value->number != other->values[i].number) {
            value->number = mix(value->number, (uint64_t)run->iteration);
            value->since = earlier(run->iteration, earlier(value->since, other->values[i].since));
        }
    }
}

/* `ends` has the registers as each of the first `count` blocks left them. */
static void enter_block(struct run *run, struct block *const *blocks, const struct registers *ends,
                        size_t count, const struct block *block)
{
    bool is_first = true;

    for (size_t i = 0; i < count; i++) {
        if (leads_to(blocks[i], block) && is_first) {
            run->registers = ends[i];
            is_first = false;
        } else if (leads_to(blocks[i], block)) {
            merge(run, &ends[i]);
        }
    }
}

static void note_branch(struct run *run, const struct block *block)
{
    const struct history *condition = &run->result;
    uint64_t step = step_of(condition);

    if (block->successors[0] && block->successors[0]->loop == block->loop && block->successors[1] &&
        block->successors[1]->loop == block->loop) {
        run->found.branches++;
        return;
    }
    run->found.is_counted =
        (!run->found.exit || run->found.is_counted) && step != 0 && is_even(condition);
    run->found.exit = run->found.exit ? run->found.exit : block->last;
    if (run->found.is_counted) {
        uint64_t left = magnitude(condition->numbers[0] - LAST * step) / magnitude(step);
        run->found.iterations = left < MAX_KNOWN_ITERATIONS ? (int64_t)left + 1 : 0;
    }
}

static int compare_accesses(const void *one_item, const void *other_item)
{
    const struct access *one = one_item;
    const struct access *other = other_item;

    return one->address != other->address ? (one->address > other->address ? 1 : -1)
                                          : one->is_store - other->is_store;
}

static void find_streams(struct run *run)
{
    const struct access *accesses = run->accesses.items;

    LIST_SORT(run->accesses, compare_accesses);
    for (size_t first = 0, next = 0; first < run->accesses.count; first = next) {
        uint64_t step = accesses[first].step;
        uint64_t used_bytes = 0;
        bool is_stored = false;
        for (; next < run->accesses.count &&
               accesses[next].address - accesses[first].address < step + CACHE_LINE_BYTES;
             next++) {
            bool is_new = next == first || accesses[next].address != accesses[next - 1].address;
            used_bytes += is_new ? accesses[next].bytes : 0;
            is_stored |= accesses[next].is_store;
        }
        if (used_bytes * MAX_STREAM_SPARSENESS < step) {
            run->found.scattered_accesses += (int64_t)(next - first);
        } else {
            run->found.streams++;
            run->found.stored_streams += is_stored;
            run->found.sparse_streams += used_bytes < step;
            run->found.stream_bytes += (int64_t)step;
        }
    }
}

struct dependences dependences_of(struct block *const *blocks, size_t count)
{
    struct run run = {.iteration = BEFORE_LOOP, .found.carries_only_in_memory = true};
    struct registers *ends = memory_allocate(count, sizeof *ends);

    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        run.registers.values[i] =
            (struct value){i == NO_REGISTER ? 0 : mix(i, 1), INVARIANT, BEFORE_LOOP};
    }
    run_blocks_before(&run, blocks[0]);
    size_t first_position = run.position;
    for (run.iteration = 0; run.iteration < ITERATIONS; run.iteration++) {
        run.position = first_position;
        for (size_t i = 0; i < count; i++) {
            enter_block(&run, blocks, ends, i == 0 && run.iteration > 0 ? count : i, blocks[i]);
            run_block(&run, blocks[i]);
            ends[i] = run.registers;
            if (run.iteration == LAST && blocks[i]->last->flow == FLOW_BRANCH) {
                note_branch(&run, blocks[i]);
            }
        }
    }
    find_streams(&run);
    free(ends);
    free(run.memory.items);
    free(run.histories.items);
    free(run.accesses.items);
    index_clear(&run.addresses);
    return run.found;
}
