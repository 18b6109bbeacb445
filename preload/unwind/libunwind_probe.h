/*
 * Gets frame rules out of libunwind, by having it step a frame of made-up registers and watching
 * what it computes and loads. Used through its remote interface like this, libunwind never takes
 * the loader's lock, reads the real stack or touches a file descriptor. x86-64 only.
 */
#ifndef PRELOAD_UNWIND_LIBUNWIND_PROBE_H
#define PRELOAD_UNWIND_LIBUNWIND_PROBE_H

#include "preload/support/system.h"
#include "preload/unwind/modules.h"
#include "preload/unwind/rules.h"

/* Whether the calling thread is inside libunwind on our behalf. */
extern THREAD_LOCAL bool libunwind_probe_is_running;

/* NULL, or the reason why libunwind cannot be used. */
const char *libunwind_probe_load(void);

/* Leaves rule->kind alone if there is no rule. One thread at a time. */
void libunwind_probe_rule(const struct module *module, uintptr_t pc, struct frame_rule *rule);

#endif
