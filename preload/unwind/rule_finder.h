/* Works out frame rules. Each kind of processor has its own file. */
#ifndef PRELOAD_UNWIND_RULE_FINDER_H
#define PRELOAD_UNWIND_RULE_FINDER_H

#include "preload/unwind/modules.h"
#include "preload/unwind/rules.h"

/* NULL, or the reason why there will be no rules. */
const char *rule_finder_start(void);

/* Leaves rule->kind alone if there is no rule. One thread at a time; safe in signal handlers. */
void rule_finder_find(const struct module *module, uintptr_t pc, struct frame_rule *rule);

#endif
