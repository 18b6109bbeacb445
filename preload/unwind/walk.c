#include "preload/unwind/walk.h"

#include "preload/support/system.h"
#include "preload/unwind/detours.h"
#include "preload/unwind/modules.h"
#include "preload/unwind/rules.h"

#include <string.h>

enum {
    RING_START = WALK_MAX_FRAMES - WALK_OUTERMOST_FRAMES,
    ALLOWED_STEPS = 2 * WALK_MAX_FRAMES,
    MAX_EXCESS_STEPS = 4 << 20,
};

/*
 * A word becomes a witness only when it is used. Optimised code keeps data in the frame pointer's
 * register, and those saved values change from call to call without changing the path.
 */
struct tracked {
    uintptr_t value;
    const uintptr_t *unused_slot;
};

struct walker {
    struct walk *walk;
    /* The part of the thread's stack that is in use, and so certain to be readable. */
    struct stack_bounds live;
    struct tracked values[VALUE_COUNT];
};

static uintptr_t use(struct walk *walk, struct tracked *word)
{
    if (word->unused_slot) {
        if (walk->witness_count < WALK_MAX_WITNESSES) {
            walk->witnesses[walk->witness_count++] =
                (struct walk_witness){word->unused_slot, word->value};
        } else {
            walk->repeatable = false;
        }
        word->unused_slot = NULL;
    }
    return word->value;
}

static uintptr_t evaluate(struct walker *walker, struct rule_term term)
{
    return use(walker->walk, &walker->values[term.base]) + (uintptr_t)(intptr_t)term.offset;
}

static bool load(struct walker *walker, uintptr_t address, struct tracked *word)
{
    if (address % sizeof(uintptr_t) != 0) {
        return false;
    }
    /* Coroutines and signal handlers run on stacks whose extent we do not know. */
    if (address < walker->live.low || address >= walker->live.high) {
        walker->walk->repeatable = false;
        if (!system_is_readable(address)) {
            return false;
        }
    }
    word->unused_slot = (const uintptr_t *)address;
    word->value = *word->unused_slot;
    return true;
}

/* Returns the next frame's pc, or 0. */
static uintptr_t step(struct walker *walker, const struct frame_rule *rule, bool is_innermost)
{
    for (unsigned i = 0; i < rule->load_count; i++) {
        uintptr_t address = evaluate(walker, rule->load_addresses[i]);
        if (!load(walker, address, &walker->values[VALUE_FIRST_LOAD + i])) {
            return 0;
        }
    }
    uintptr_t pc = machine_code_address(evaluate(walker, rule->pc));
    uintptr_t sp = evaluate(walker, rule->sp);
    struct tracked fp = walker->values[rule->fp.base];
    if (rule->fp.offset != 0) {
        fp = (struct tracked){.value = evaluate(walker, rule->fp)};
    }
    /* Only an interrupted function can have taken its return address off the stack. */
    uintptr_t least_sp =
        walker->values[VALUE_SP].value + !(is_innermost || rule->pc.base == VALUE_LINK);
    if (pc == 0 || (rule->kind == RULE_CALLER && sp < least_sp)) {
        return 0;
    }
    walker->values[VALUE_SP] = (struct tracked){.value = sp};
    walker->values[VALUE_FP] = fp;
    bool has_link = rule->kind == RULE_INTERRUPTED && rule->load_count == RULE_MAX_LOADS;
    walker->values[VALUE_LINK] = has_link ? walker->values[VALUE_COUNT - 1] : (struct tracked){0};
    return rule->kind == RULE_CALLER ? pc - 1 : pc;
}

/* Once the frames are full, the last places form a ring, which ends up with the outermost. */
static void add_frame(struct walk *walk, uint32_t depth, struct walk_frame frame)
{
    walk->frames[depth < RING_START ? depth
                                    : RING_START + (depth - RING_START) % WALK_OUTERMOST_FRAMES] =
        frame;
}

static void close_ring(struct walk *walk, uint32_t depth, uint32_t max_steps)
{
    struct walk_frame ring[WALK_OUTERMOST_FRAMES];

    walk->frame_count = depth < WALK_MAX_FRAMES ? depth : WALK_MAX_FRAMES;
    walk->gave_up = depth == max_steps;
    if (depth <= WALK_MAX_FRAMES) {
        return;
    }
    memcpy(ring, walk->frames + RING_START, sizeof ring);
    for (uint32_t i = 0; i < WALK_OUTERMOST_FRAMES; i++) {
        walk->frames[RING_START + i] = ring[(depth - RING_START + i) % WALK_OUTERMOST_FRAMES];
    }
    walk->frames[RING_START] = (struct walk_frame){.is_gap = true};
    if (walk->gave_up) {
        walk->frame_count = RING_START + 1;
    }
}

/* Returns the number of steps. */
static uint32_t run(struct walk *walk, uintptr_t pc, uintptr_t sp, struct tracked fp,
                    uintptr_t link, struct stack_bounds stack, uint64_t epoch, bool has_interrupted)
{
    bool may_go_deep = has_interrupted || walk->excess_steps < MAX_EXCESS_STEPS;
    uint32_t max_steps = may_go_deep ? WALK_MAX_STEPS : WALK_MAX_FRAMES + 1;
    struct walker walker = {
        .walk = walk,
        .values = {[VALUE_SP] = {sp, NULL}, [VALUE_FP] = fp, [VALUE_LINK] = {link, NULL}}};
    struct frame_rule rule;

    if (sp >= stack.low + MACHINE_RED_ZONE && sp < stack.high) {
        walker.live = (struct stack_bounds){sp - MACHINE_RED_ZONE, stack.high};
    }
    uint32_t depth = 0;
    walk->witness_count = 0;
    walk->repeatable = true;
    while (pc != 0 && depth < max_steps) {
        if (detours_hold(pc)) {
            pc = detours_step(pc, &walker.values[VALUE_SP].value);
        }
        if (!rules_find(pc, epoch, has_interrupted, &rule)) {
            walk->repeatable = false;
            break;
        }
        walk->repeatable &= rule.module != MODULE_NONE;
        add_frame(walk, depth++, (struct walk_frame){.pc = pc, .module = rule.module});
        pc = rule.kind == RULE_STOP ? 0 : step(&walker, &rule, depth == 1);
    }
    close_ring(walk, depth, max_steps);
    return depth;
}

void walk_from_frame(struct walk *walk, const struct machine_frame *frame,
                     struct stack_bounds stack, uint64_t epoch)
{
    struct tracked fp = {frame->caller_frame_pointer, &frame->caller_frame_pointer};
    uint32_t steps = run(walk, frame->return_address - 1, (uintptr_t)frame->stack_arguments, fp, 0,
                         stack, epoch, false);
    uint32_t owed = walk->excess_steps + steps;

    walk->excess_steps = owed > ALLOWED_STEPS ? owed - ALLOWED_STEPS : 0;
}

void walk_from_registers(struct walk *walk, struct machine_registers registers,
                         struct stack_bounds stack, uint64_t epoch)
{
    run(walk, registers.pc, registers.sp, (struct tracked){.value = registers.fp}, registers.link,
        stack, epoch, true);
    walk->repeatable = false;
}
