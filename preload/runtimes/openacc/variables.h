/* Records where the tool can find a mapped variable's name. */
#ifndef PRELOAD_RUNTIMES_OPENACC_VARIABLES_H
#define PRELOAD_RUNTIMES_OPENACC_VARIABLES_H

#include "include/recording_openacc.h"
#include "preload/support/machine.h"
#include "preload/thread/thread_state.h"

bool variable_is_on_stack(const struct thread_state *thread, uintptr_t address);
bool variable_is_static(uintptr_t address);

/*
 * Gives the range its variable, which lies at `address`. `wrapper`, the frame of the program's
 * call, is optional.
 */
void variable_place(struct thread_state *thread, struct mapped_range *range, uintptr_t address,
                    const struct machine_frame *wrapper);
/* A record_variable, or 0. */
record_ref variable_named(struct thread_state *thread, const char *name);

#endif
