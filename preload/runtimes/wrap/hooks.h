/* A hook takes one module's calls of one imported function. One thread at a time may change them.
 */
#ifndef PRELOAD_RUNTIMES_WRAP_HOOKS_H
#define PRELOAD_RUNTIMES_WRAP_HOOKS_H

#include "preload/runtimes/wrap/special_functions.h"

#include <stdint.h>

struct hook {
    /* Where calls go on to. Under lazy binding, the loader writes it. */
    uintptr_t target;
    /* In the module's own memory. */
    const char *name;
    uint64_t name_hash;
    /* The module's number; 0 while the hook is free. */
    uint16_t owner;
    bool is_measured;
    enum watch watch;
};

void hooks_start(void);
/* Measures what a wrapped call adds to the hardware events. */
void hooks_measure_overhead(void);
/* A hook like the one given, or NULL when all are taken. */
struct hook *hooks_add(struct hook hook);
/* What to call instead of its target. */
uintptr_t hooks_entry(const struct hook *hook);
/* For a module that has been unloaded. */
void hooks_release(uint16_t owner);

#endif
