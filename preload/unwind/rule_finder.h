/* Works out frame rules. Each kind of processor has its own file. */
#ifndef PRELOAD_UNWIND_RULE_FINDER_H
#define PRELOAD_UNWIND_RULE_FINDER_H

#include "preload/unwind/modules.h"
#include "preload/unwind/rules.h"

/* NULL, or the reason why there will be no rules. */
const char *rule_finder_start(void);

/* Leaves rule->kind alone if there is no rule. One thread at a time; safe in signal handlers. */
void rule_finder_find(const struct module *module, uintptr_t pc, struct frame_rule *rule);

/* For the finders: sets rule->saved[which], once the earlier ones are set. */
static inline void rule_set_saved(struct frame_rule *rule, unsigned which, struct rule_term address)
{
    const int64_t word_bytes = sizeof(uintptr_t);
    bool is_first = true;

    for (unsigned i = 0; i < which; i++) {
        is_first &= rule->saved[i] <= SAVED_LOST;
    }
    if (is_first) {
        rule->save_area = address;
    }
    int64_t bytes = (int64_t)address.offset - rule->save_area.offset;
    bool is_near = address.base == rule->save_area.base && address.index == rule->save_area.index &&
                   bytes % word_bytes == 0 && bytes / word_bytes > SAVED_LOST &&
                   bytes / word_bytes <= INT8_MAX;
    rule->saved[which] = (int8_t)(is_near ? bytes / word_bytes : SAVED_LOST);
}

#endif
