/*
 * Under -fno-plt, LLVM loads a function's address into a register before a loop that calls it. Such
 * a load may be redirected like a call, unless the program also uses the address as a value.
 */
#ifndef PRELOAD_RUNTIMES_WRAP_HOISTED_CALLS_H
#define PRELOAD_RUNTIMES_WRAP_HOISTED_CALLS_H

#include "preload/intercept/loaded_module.h"

/* `load` is the first byte of a 64-bit load from a slot. In doubt, it is false. */
bool hoisted_load_only_feeds_calls(const struct loaded_module *module, const uint8_t *load);

#endif
