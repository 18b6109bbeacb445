#include "preload/unwind/rule_finder.h"

#if defined(__x86_64__)

#include "preload/unwind/libunwind_probe.h"

const char *rule_finder_start(void)
{
    return libunwind_probe_load();
}

void rule_finder_find(const struct module *module, uintptr_t pc, struct frame_rule *rule)
{
    libunwind_probe_rule(module, pc, rule);
}

#endif
