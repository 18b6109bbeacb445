/*
 * How to get from a frame to its caller's, for one instruction. A rule is worked out once;
 * after that it is a few additions and loads, with no lock. Safe in signal handlers.
 */
#ifndef PRELOAD_UNWIND_RULES_H
#define PRELOAD_UNWIND_RULES_H

#include "preload/support/machine.h"

enum {
    RULE_MAX_LOADS = 3,
    /* The values that a rule computes with are the registers, then the words that it loads. */
    VALUE_FIRST_LOAD = MACHINE_REGISTER_COUNT,
    VALUE_COUNT = VALUE_FIRST_LOAD + RULE_MAX_LOADS,
};

/* values[base] + offset */
struct rule_term {
    int32_t offset;
    uint16_t base;
    /* If not 0, a register that holds a number of words to add, as in OpenSSL's big numbers. */
    uint16_t index;
};

enum rule_kind {
    /* Code without unwind data, or with data that no rule can express. */
    RULE_UNKNOWN,
    /* The first function of a thread or a coroutine. */
    RULE_OUTERMOST,
    RULE_CALLER,
    /* What a signal handler returns to. The kernel has saved all of the next frame's registers. */
    RULE_SIGNAL_RETURN,
};

/* In place of the position of a callee-saved register. */
enum {
    SAVED_UNCHANGED = INT8_MIN,
    SAVED_LOST = INT8_MIN + 1,
};

/* The members after `kind` are for RULE_CALLER, and give the caller's registers. */
struct frame_rule {
    uint16_t module;
    uint8_t kind;
    uint8_t load_count;
    struct rule_term load_addresses[RULE_MAX_LOADS];
    struct rule_term pc;
    struct rule_term sp;
    struct rule_term fp;
    /* A function stores registers side by side. Their positions count in words from this. */
    struct rule_term save_area;
    int8_t saved[MACHINE_CALLEE_SAVED_COUNT];
};

static const uint8_t rule_saved_registers[MACHINE_CALLEE_SAVED_COUNT] = {MACHINE_CALLEE_SAVED};

/*
 * False if it cannot be had just now; a later call may succeed. A caller that has interrupted the
 * program does not wait for another thread's fork.
 */
bool rules_find(uintptr_t pc, uint64_t epoch, bool has_interrupted, struct frame_rule *rule);

/* For all of this folder. */
void rules_before_fork(void);
void rules_after_fork(bool in_child);

#endif
