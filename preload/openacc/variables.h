/* Records where the tool can find a mapped variable's name. */
#ifndef PRELOAD_OPENACC_VARIABLES_H
#define PRELOAD_OPENACC_VARIABLES_H

#include "preload/core/thread_state.h"
#include "preload/support/machine.h"

bool variable_is_on_stack(const struct thread_state *thread, uintptr_t address);
bool variable_is_static(uintptr_t address);

/* These give a record_variable, or 0. `wrapper`, the frame of the program's call, is optional. */
record_ref variable_at(struct thread_state *thread, uintptr_t address,
                       const struct machine_frame *wrapper);
record_ref variable_named(struct thread_state *thread, const char *name);

#endif
