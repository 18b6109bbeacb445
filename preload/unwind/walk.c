#include "preload/unwind/walk.h"

#include "preload/support/system.h"
#include "preload/unwind/detours.h"
#include "preload/unwind/modules.h"
#include "preload/unwind/rules.h"

#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>

enum {
    RING_START = WALK_MAX_FRAMES - WALK_OUTERMOST_FRAMES,
    ALLOWED_STEPS = 2 * WALK_MAX_FRAMES,
    MAX_EXCESS_STEPS = 4 << 20,
    /* More than the library has between a call's entry and its walk. */
    MAX_OWN_FRAMES = 32,
    SMALLEST_PAGE_BYTES = 4096,
};

/*
 * A saved register is read, and becomes a witness, only when a rule uses it. Optimised code keeps
 * data in these registers, which changes from call to call without changing the path.
 */
struct tracked {
    enum {
        LOST,
        KNOWN,
        IN_MEMORY,
        /* It has the value that it had when the library was called. */
        AS_AT_ENTRY,
    } state;
    /* The value, or its address, or the register's number. */
    uintptr_t word;
};

struct walker {
    /* NULL while the library's own frames are passed. */
    struct walk *walk;
    /* NULL unless the walk began at a call of the library. */
    const struct machine_frame *entry;
    uint64_t epoch;
    /* The part of the thread's stack that is in use, and so certain to be readable. */
    struct stack_bounds live;
    uintptr_t readable_page;
    /* The current frame stands at any instruction, and not at a call. */
    bool is_interrupted;
    /* A value was needed that could not be had. */
    bool has_failed;
    /* How many frames the walk has been given, and how many of those are symbolic. */
    uint32_t depth;
    uint32_t symbolic_count;
    struct tracked values[VALUE_COUNT];
};

static COLD bool find_at_entry(const struct walker *walker, uintptr_t number, uintptr_t *value);

static void add_witness(struct walk *walk, const uintptr_t *slot, uintptr_t value)
{
    if (walk->witness_count < WALK_MAX_WITNESSES) {
        walk->witnesses[walk->witness_count++] = (struct walk_witness){slot, value};
    } else {
        walk->repeatable = false;
    }
}

/* Coroutines and signal handlers run on stacks whose extent we do not know. */
static bool is_readable_elsewhere(struct walker *walker, uintptr_t address)
{
    uintptr_t page = address - address % SMALLEST_PAGE_BYTES;

    if (page == 0 || (page != walker->readable_page && !system_is_readable(address))) {
        return false;
    }
    walker->readable_page = page;
    return true;
}

static bool load(struct walker *walker, uintptr_t address, uintptr_t *value)
{
    bool is_live = (address >= walker->live.low && address < walker->live.high) ||
                   (walker->entry && address == (uintptr_t)&walker->entry->caller_frame_pointer);

    if (walker->walk && !is_live) {
        walker->walk->repeatable = false;
    }
    if (address % sizeof(uintptr_t) != 0 || (!is_live && !is_readable_elsewhere(walker, address))) {
        return false;
    }
    *value = *(const uintptr_t *)address;
    if (walker->walk && walker->walk->repeatable) {
        add_witness(walker->walk, (const uintptr_t *)address, *value);
    }
    return true;
}

static void fetch(struct walker *walker, struct tracked *value)
{
    bool is_found = value->state == IN_MEMORY && load(walker, value->word, &value->word);

    if (value->state == AS_AT_ENTRY) {
        /* No word of the stack can witness a register. */
        walker->walk->repeatable = false;
        is_found = find_at_entry(walker, value->word, &value->word);
    }
    walker->has_failed |= !is_found;
    value->state = is_found ? KNOWN : LOST;
}

static inline uintptr_t use(struct walker *walker, uintptr_t number)
{
    struct tracked *value = &walker->values[number];

    if (value->state != KNOWN) {
        fetch(walker, value);
    }
    return value->word;
}

static inline uintptr_t evaluate(struct walker *walker, struct rule_term term)
{
    uintptr_t sum = use(walker, term.base) + (uintptr_t)(intptr_t)term.offset;

    return term.index ? sum + use(walker, term.index) * sizeof sum : sum;
}

/* The context need not be readable. */
static void take_context(struct walker *walker, const ucontext_t *context)
{
    for (unsigned number = 0; number < MACHINE_REGISTER_COUNT; number++) {
        walker->values[number] =
            (struct tracked){IN_MEMORY, (uintptr_t)machine_context_register(context, number)};
    }
    walker->is_interrupted = true;
}

static uintptr_t step_over_signal(struct walker *walker)
{
    uintptr_t context = use(walker, MACHINE_SP) + MACHINE_SIGNAL_CONTEXT_OFFSET;

    take_context(walker, (const ucontext_t *)context);
    uintptr_t pc = use(walker, MACHINE_PC);
    use(walker, MACHINE_SP);
    /* After a call through a null pointer. */
    walker->has_failed |= pc == 0;
    return pc;
}

static void restore_saved(struct walker *walker, const struct frame_rule *rule)
{
    uintptr_t area = 0;

    for (unsigned i = 0; i < MACHINE_CALLEE_SAVED_COUNT; i++) {
        struct tracked *value = &walker->values[rule_saved_registers[i]];
        if (rule->saved[i] > SAVED_LOST) {
            area = area ? area : evaluate(walker, rule->save_area);
            *value = (struct tracked){IN_MEMORY, area + (uintptr_t)rule->saved[i] * sizeof area};
        } else if (rule->saved[i] == SAVED_LOST) {
            value->state = LOST;
        }
    }
}

static uintptr_t step_to_caller(struct walker *walker, const struct frame_rule *rule)
{
    struct tracked *values = walker->values;

    for (unsigned i = 0; i < rule->load_count; i++) {
        values[VALUE_FIRST_LOAD + i] =
            (struct tracked){IN_MEMORY, evaluate(walker, rule->load_addresses[i])};
    }
    uintptr_t pc = machine_code_address(evaluate(walker, rule->pc));
    uintptr_t sp = evaluate(walker, rule->sp);
    struct tracked fp = values[rule->fp.base];
    if (rule->fp.offset != 0 || rule->fp.index != 0) {
        fp = (struct tracked){KNOWN, evaluate(walker, rule->fp)};
    }
    /* Only an interrupted function can have no frame. Our own code switches stacks. */
    uintptr_t least_sp = values[MACHINE_SP].word + !walker->is_interrupted;
    walker->has_failed |= walker->walk && sp < least_sp;
    restore_saved(walker, rule);
    values[MACHINE_SP] = (struct tracked){KNOWN, sp};
    values[MACHINE_FP] = fp;
    values[MACHINE_LINK].state = LOST;
    walker->is_interrupted = false;
    return pc ? pc - 1 : 0;
}

/* In glibc, only the code that starts a program or a coroutine makes calls without unwind data. */
static COLD bool is_in_glibc(const struct module *module)
{
    uintptr_t in_libc = (uintptr_t)gnu_get_libc_version();

    return (in_libc >= module->start && in_libc < module->end) ||
           (module->start != 0 && module->start == getauxval(AT_BASE));
}

/* Returns the next frame's pc, or 0 if there is none or the walker has failed. */
static uintptr_t step(struct walker *walker, const struct frame_rule *rule)
{
    uintptr_t pc = 0;

    if (rule->kind == RULE_CALLER) {
        pc = step_to_caller(walker, rule);
    } else if (rule->kind == RULE_SIGNAL_RETURN) {
        pc = step_over_signal(walker);
    } else if (rule->kind == RULE_UNKNOWN) {
        walker->has_failed = walker->is_interrupted || !is_in_glibc(modules_get(rule->module));
    }
    return walker->has_failed ? 0 : pc;
}

/*
 * A callee-saved register of the library's caller is now in the register still, or in one of our
 * frames. Few walks need one, so it is not saved on entry, but found by walking out to there.
 */
static COLD bool find_at_entry(const struct walker *walker, uintptr_t number, uintptr_t *value)
{
    struct walker own = {.live = {0, UINTPTR_MAX}};
    struct frame_rule rule;
    ucontext_t context;

    getcontext(&context);
    take_context(&own, &context);
    uintptr_t pc = machine_code_address(use(&own, MACHINE_PC)) - 1;
    for (int i = 0; i < MAX_OWN_FRAMES && pc != 0; i++) {
        if (use(&own, MACHINE_SP) == (uintptr_t)walker->entry->stack_arguments) {
            *value = use(&own, number);
            return !own.has_failed;
        }
        pc = rules_find(pc, walker->epoch, false, &rule) ? step(&own, &rule) : 0;
    }
    return false;
}

/* Once the frames are full, the last places form a ring, which ends up with the outermost. */
static void add_frame(struct walker *walker, struct walk_frame frame)
{
    uint32_t depth = walker->depth++;
    uint32_t place =
        depth < RING_START ? depth : RING_START + (depth - RING_START) % WALK_OUTERMOST_FRAMES;

    walker->walk->frames[place] = frame;
}

/* Adds the next symbolic frames, up to and including an entry. */
static void add_symbolic_run(struct walker *walker)
{
    const struct symbolic_stack *stack = &walker->walk->symbolic;
    const struct symbolic_frame *frame;

    do {
        frame = &stack->frames[walker->symbolic_count++];
        add_frame(walker, (struct walk_frame){.pc = symbolic_frame_hash(frame),
                                              .symbolic = (uint16_t)walker->symbolic_count});
    } while (!frame->is_entry && walker->symbolic_count < stack->count);
    if (walker->symbolic_count == SYMBOLIC_MAX_FRAMES) {
        add_frame(walker, (struct walk_frame){.is_gap = true});
    }
}

/* Whether the next symbolic frames run in the native frame that takes up this part of the stack. */
static bool runs_next(const struct walker *walker, struct stack_bounds extent,
                      enum native_role role)
{
    const struct symbolic_stack *stack = &walker->walk->symbolic;
    uint32_t entry = walker->symbolic_count;

    while (entry < stack->count && !stack->frames[entry].is_entry) {
        entry++;
    }
    /* The entry of a very deep stack is among the frames that were lost. */
    if (entry == stack->count) {
        return walker->symbolic_count < stack->count && role != NATIVE_SHOWN;
    }
    uintptr_t address = stack->frames[entry].stack_address;
    return address ? address >= extent.low && address < extent.high : role == NATIVE_EVALUATOR;
}

static void add_with_symbolic_frames(struct walker *walker, struct walk_frame native,
                                     struct stack_bounds extent)
{
    enum native_role role = frame_source->role_of(native.pc);

    if (runs_next(walker, extent, role)) {
        add_symbolic_run(walker);
    }
    if (role == NATIVE_SHOWN) {
        add_frame(walker, native);
    }
}

static void close_ring(struct walk *walk, uint32_t depth)
{
    struct walk_frame ring[WALK_OUTERMOST_FRAMES];

    walk->frame_count = depth < WALK_MAX_FRAMES ? depth : WALK_MAX_FRAMES;
    if (depth <= WALK_MAX_FRAMES) {
        return;
    }
    memcpy(ring, walk->frames + RING_START, sizeof ring);
    for (uint32_t i = 0; i < WALK_OUTERMOST_FRAMES; i++) {
        walk->frames[RING_START + i] = ring[(depth - RING_START + i) % WALK_OUTERMOST_FRAMES];
    }
    walk->frames[RING_START] = (struct walk_frame){.is_gap = true};
}

/* Returns the number of steps. */
static uint32_t run(struct walker *walker, uintptr_t pc, struct stack_bounds stack)
{
    struct walk *walk = walker->walk;
    bool has_interrupted = walker->is_interrupted;
    bool may_go_deep = has_interrupted || walk->excess_steps < MAX_EXCESS_STEPS;
    uint32_t max_steps = may_go_deep ? WALK_MAX_STEPS : WALK_MAX_FRAMES + 1;
    uintptr_t *sp = &walker->values[MACHINE_SP].word;
    struct frame_rule rule;
    uint32_t steps = 0;

    walk->symbolic = frame_source_read(walk->symbolic_frames, has_interrupted ? pc : 0);
    if (*sp >= stack.low + MACHINE_RED_ZONE && *sp < stack.high) {
        walker->live = (struct stack_bounds){*sp - MACHINE_RED_ZONE, stack.high};
    }
    while (pc != 0 && steps < max_steps) {
        if (detours_hold(pc)) {
            pc = detours_step(pc, sp);
        }
        bool has_rule = rules_find(pc, walker->epoch, has_interrupted, &rule);
        /* An address outside all code is no return address, so the last step went astray. */
        if (!has_rule || rule.module == MODULE_NONE) {
            walk->repeatable = false;
            walker->has_failed = true;
            break;
        }
        struct walk_frame frame = {.pc = pc, .module = rule.module};
        uintptr_t inner_sp = *sp;
        pc = step(walker, &rule);
        steps++;
        if (walk->symbolic.count > 0) {
            add_with_symbolic_frames(walker, frame, (struct stack_bounds){inner_sp, *sp});
        } else {
            add_frame(walker, frame);
        }
    }
    /* Their native frames were not reached, or are on another stack. */
    while (walker->symbolic_count < walk->symbolic.count) {
        add_symbolic_run(walker);
    }
    walk->gave_up = pc != 0 && !walker->has_failed;
    walk->repeatable &= !walk->gave_up;
    if (walker->has_failed || walk->gave_up) {
        add_frame(walker, (struct walk_frame){.is_gap = true});
    }
    close_ring(walk, walker->depth);
    if (walk->gave_up && walker->depth > WALK_MAX_FRAMES) {
        /* Up to the gap. The frames after it are not the outermost. */
        walk->frame_count = RING_START + 1;
    }
    return steps;
}

void walk_from_frame(struct walk *walk, const struct machine_frame *frame,
                     struct stack_bounds stack, uint64_t epoch)
{
    struct walker walker = {.walk = walk, .entry = frame, .epoch = epoch};

    for (unsigned i = 0; i < MACHINE_CALLEE_SAVED_COUNT; i++) {
        walker.values[rule_saved_registers[i]] =
            (struct tracked){AS_AT_ENTRY, rule_saved_registers[i]};
    }
    walker.values[MACHINE_SP] = (struct tracked){KNOWN, (uintptr_t)frame->stack_arguments};
    walker.values[MACHINE_FP] =
        (struct tracked){IN_MEMORY, (uintptr_t)&frame->caller_frame_pointer};
    walk->repeatable = true;
    walk->witness_count = 0;
    add_witness(walk, &frame->return_address, frame->return_address);

    uint32_t owed = walk->excess_steps + run(&walker, frame->return_address - 1, stack);
    walk->excess_steps = owed > ALLOWED_STEPS ? owed - ALLOWED_STEPS : 0;
}

void walk_from_registers(struct walk *walk, struct machine_registers registers,
                         struct stack_bounds stack, uint64_t epoch)
{
    struct walker walker = {.walk = walk, .epoch = epoch, .is_interrupted = true};

    for (unsigned number = 0; registers.context && number < MACHINE_REGISTER_COUNT; number++) {
        walker.values[number] =
            (struct tracked){KNOWN, *machine_context_register(registers.context, number)};
    }
    walker.values[MACHINE_SP] = (struct tracked){KNOWN, registers.sp};
    walker.values[MACHINE_FP] = (struct tracked){KNOWN, registers.fp};
    walk->repeatable = false;
    run(&walker, registers.pc, stack);
}
