/* Leads one module's calls of the selected and the watched functions to hooks. */
#ifndef PRELOAD_RUNTIMES_WRAP_BINDING_H
#define PRELOAD_RUNTIMES_WRAP_BINDING_H

#include "preload/runtimes/wrap/call_rewriting.h"

/* The module must be relocated, and is left unlocked. Free the result once it is unloaded. */
struct near_slots binding_hook_imports(struct loaded_module *module, uint16_t number);
void binding_explain_failure(const struct loaded_module *module);

#endif
