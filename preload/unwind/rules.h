/*
 * How to get from a frame to its caller's, for one instruction. A rule is worked out once;
 * after that it is a few additions and loads, with no lock. Safe in signal handlers.
 */
#ifndef PRELOAD_UNWIND_RULES_H
#define PRELOAD_UNWIND_RULES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RULE_MAX_LOADS = 4
};

/* The values that a rule computes with: three registers, then the words that it loads. */
enum rule_value {
    VALUE_SP,
    VALUE_FP,
    /* Known in an interrupted frame only, and 0 in the others. */
    VALUE_LINK,
    VALUE_FIRST_LOAD,
    VALUE_COUNT = VALUE_FIRST_LOAD + RULE_MAX_LOADS,
};

/* values[base] + offset */
struct rule_term {
    int32_t offset;
    uint32_t base;
};

enum rule_kind {
    /* The outermost frame, or code without unwind data. */
    RULE_STOP,
    RULE_CALLER,
    /* The next frame was interrupted by a signal; it did not make a call. The last possible load,
     * if the rule makes it, is of its link register. */
    RULE_INTERRUPTED,
};

struct frame_rule {
    uint16_t module;
    uint8_t kind;
    uint8_t load_count;
    struct rule_term load_addresses[RULE_MAX_LOADS];
    struct rule_term pc;
    struct rule_term sp;
    struct rule_term fp;
};

/*
 * False if it cannot be had just now; a later call may succeed. A caller that has interrupted the
 * program does not wait for another thread's fork.
 */
bool rules_find(uintptr_t pc, uint64_t epoch, bool has_interrupted, struct frame_rule *rule);

/* For all of this folder. */
void rules_before_fork(void);
void rules_after_fork(bool in_child);

#endif
